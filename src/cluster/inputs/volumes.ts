import * as z from "zod";
import { list, optional, struct, text, words } from "../fields.ts";
import { metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";
import { nodeSelectorTerms } from "./pod-spec.ts";

export const pvcs = defineResource({
  group: "",
  version: "v1",
  plural: "persistentvolumeclaims",
  kind: "PersistentVolumeClaim",
  namespaced: true,
  schema: z.object({ metadata: metadata(), spec: struct({ volumeName: text, accessModes: words }) }),
});

const volume = z.object({
  metadata: metadata(),
  spec: struct({ nodeAffinity: struct({ required: nodeSelectorTerms }), csi: struct({ driver: text }) }),
});
export type Volume = z.output<typeof volume>;

export const volumes = defineResource({
  group: "",
  version: "v1",
  plural: "persistentvolumes",
  kind: "PersistentVolume",
  schema: volume,
});

const driver = z.object({ name: text, allocatable: struct({ count: optional(z.number()) }) });

export const csiNodes = defineResource({
  group: "storage.k8s.io",
  version: "v1",
  plural: "csinodes",
  kind: "CSINode",
  schema: z.object({ metadata: metadata(), spec: struct({ drivers: list(driver) }) }),
});
