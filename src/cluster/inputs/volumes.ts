import * as z from "zod";
import { list, optional, struct, text, words } from "../fields.ts";
import { metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";
import { nodeSelectorTerms } from "./pod-spec.ts";

export const pvcs = defineResource("v1", "PersistentVolumeClaim", {
  namespaced: true,
  schema: z.object({
    metadata: metadata(),
    spec: struct({ volumeName: text, accessModes: words }),
    status: struct({ phase: text }),
  }),
});

const volume = z.object({
  metadata: metadata(),
  spec: struct({
    nodeAffinity: struct({ required: nodeSelectorTerms }),
    csi: struct({ driver: text }),
    vsphereVolume: optional(struct({})),
  }),
  status: struct({ phase: text }),
});
export type Volume = z.output<typeof volume>;

export const volumes = defineResource("v1", "PersistentVolume", { schema: volume });

const driver = z.object({ name: text, allocatable: struct({ count: optional(z.number()) }) });

export const csiNodes = defineResource("storage.k8s.io/v1", "CSINode", {
  schema: z.object({ metadata: metadata(), spec: struct({ drivers: list(driver) }) }),
});
