// What the Operator Lifecycle Manager installs: ClusterServiceVersions in v0, ClusterExtensions in v1.
import * as z from "zod";
import { list, struct, text } from "../fields.ts";
import { conditions, metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

export const propertiesAnnotation = "operatorframework.io/properties";
export const copiedLabel = "olm.copiedFrom";

const serviceVersion = z.object({
  metadata: metadata([propertiesAnnotation]),
  spec: struct({ replaces: text }),
  status: struct({
    phase: text,
    reason: text,
    message: text,
    conditions: list(z.object({ phase: text, lastTransitionTime: text })),
  }),
});
export type ServiceVersion = z.output<typeof serviceVersion>;

const subscription = z.object({
  metadata: metadata(),
  spec: struct({ channel: text }),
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
};
