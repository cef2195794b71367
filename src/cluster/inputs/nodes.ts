import * as z from "zod";
import { flag, integer, list, struct, text, textMap, words } from "../fields.ts";
import { conditionFields, metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

export const machineConfigPrefix = "machineconfiguration.openshift.io/";
export const machineSetAnnotation = "cluster.x-k8s.io/owner-name";

const schema = z.object({
  metadata: metadata([`${machineConfigPrefix}*`, machineSetAnnotation]),
  spec: struct({
    unschedulable: flag,
    taints: list(z.object({ key: text, value: text, effect: text, timeAdded: text })),
  }),
  status: struct({
    conditions: list(z.object({ ...conditionFields, lastHeartbeatTime: text })),
    capacity: textMap(["ephemeral-storage"]),
    allocatable: textMap(),
    nodeInfo: struct({ kubeletVersion: text, osImage: text, architecture: text }),
    images: list(z.object({ names: words, sizeBytes: integer })),
  }),
});
export type Node = z.output<typeof schema>;

export const nodes = defineResource("v1", "Node", { schema });
