import * as z from "zod";
import { flag, list, struct, text, words } from "../fields.ts";
import { type KubeObject, metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

const versions = list(z.object({ name: text, storage: flag }));

export const gatewayAnnotations = {
  version: "gateway.networking.k8s.io/bundle-version",
  channel: "gateway.networking.k8s.io/channel",
};

export function isFromRelease({ metadata }: KubeObject): boolean {
  return Object.keys(metadata.annotations).some((key) => key.startsWith("include.release.openshift.io/"));
}

export const crds = defineResource("apiextensions.k8s.io/v1", "CustomResourceDefinition", {
  // The API cannot give a status without the schemas, which are huge. A target may also take over one of these groups.
  wholeIf: (crd) => isFromRelease(crd) || /(openshift|k8s)\.io$/.test(crd.metadata.name),
  schema: z.object({
    metadata: metadata(["include.release.openshift.io/*", ...Object.values(gatewayAnnotations)]),
    spec: struct({ versions }),
    status: struct({ storedVersions: words }),
  }),
});
export type Crd = z.output<typeof crds.schema>;

/** A CRD among a release's manifests. Its annotations say which clusters get it. */
export const shippedCrd = z.object({
  name: z.string(),
  annotations: z.record(z.string(), z.string()),
  versions: z.array(z.string()),
});
export type ShippedCrd = z.output<typeof shippedCrd>;

export const shippedCrdsInput = "release-crds";
