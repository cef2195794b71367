// What the Operator Lifecycle Manager installs: ClusterServiceVersions in v0, ClusterExtensions in v1.
import * as z from "zod";
import { list, struct, text, textMap } from "../fields.ts";
import { conditions, metadata, ownedMetadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

export const propertiesAnnotation = "operatorframework.io/properties";
/** What the author wrote on the CSV. OLM adds the bundle's and the catalog's to make the one above. */
export const authorProperties = "olm.properties";
export const skipRange = "olm.skipRange";
export const imageTemplate = "olm.catalogImageTemplate";
export const copiedLabel = "olm.copiedFrom";

const serviceVersion = z.object({
  metadata: metadata([propertiesAnnotation, authorProperties]),
  spec: struct({ replaces: text, version: text }),
  status: struct({
    phase: text,
    reason: text,
    message: text,
    conditions: list(z.object({ phase: text, lastTransitionTime: text })),
  }),
});
export type ServiceVersion = z.output<typeof serviceVersion>;

const subscription = z.object({
  metadata: ownedMetadata(),
  spec: struct({ channel: text, name: text, source: text, sourceNamespace: text }),
  status: struct({ installedCSV: text, installPlanRef: struct({ name: text }), conditions }),
});
export type Subscription = z.output<typeof subscription>;

const installPlan = z.object({
  metadata: metadata(),
  status: struct({
    phase: text,
    bundleLookups: list(z.object({ identifier: text, replaces: text, properties: text })),
  }),
});
export type InstallPlan = z.output<typeof installPlan>;

const extension = z.object({ metadata: metadata(), status: struct({ conditions }) });
export type Extension = z.output<typeof extension>;

const channel = z.object({
  name: text,
  currentCSV: text,
  currentCSVDesc: struct({ version: text, minKubeVersion: text, annotations: textMap([authorProperties, skipRange]) }),
  entries: list(z.object({ name: text })),
});

const packageManifest = z.object({
  metadata: metadata(),
  status: struct({ catalogSource: text, catalogSourceNamespace: text, defaultChannel: text, channels: list(channel) }),
});
export type PackageManifest = z.output<typeof packageManifest>;

export const olmResources = {
  serviceVersions: defineResource("operators.coreos.com/v1alpha1", "ClusterServiceVersion", {
    namespaced: true,
    // An operator that watches every namespace has a copy in each.
    labelSelector: `!${copiedLabel}`,
    schema: serviceVersion,
  }),
  subscriptions: defineResource("operators.coreos.com/v1alpha1", "Subscription", {
    namespaced: true,
    schema: subscription,
  }),
  installPlans: defineResource("operators.coreos.com/v1alpha1", "InstallPlan", {
    namespaced: true,
    schema: installPlan,
  }),
  extensions: defineResource("olm.operatorframework.io/v1", "ClusterExtension", { schema: extension }),
  packageManifests: defineResource("packages.operators.coreos.com/v1", "PackageManifest", {
    namespaced: true,
    onlyBySelector: true,
    schema: packageManifest,
  }),
  catalogSources: defineResource("operators.coreos.com/v1alpha1", "CatalogSource", {
    namespaced: true,
    schema: z.object({ metadata: metadata([imageTemplate]), spec: struct({ image: text }) }),
  }),
  clusterCatalogs: defineResource("olm.operatorframework.io/v1", "ClusterCatalog", {
    schema: z.object({ metadata: metadata(), spec: struct({ source: struct({ image: struct({ ref: text }) }) }) }),
  }),
};
