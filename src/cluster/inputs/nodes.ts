import * as z from "zod";
import { flag, integer, list, struct, text, textMap, words } from "../fields.ts";
import { conditionFields, metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

export const machineConfigPrefix = "machineconfiguration.openshift.io/";
export const machineSetAnnotation = "cluster.x-k8s.io/owner-name";
/** The first is also on a pool. Releases of the SR-IOV operator differ in which they write on a node. */
export const sriovStateAnnotations = [
  "sriovnetwork.openshift.io/state",
  "sriovnetwork.openshift.io/current-state",
] as const;

const schema = z.object({
  metadata: metadata([`${machineConfigPrefix}*`, machineSetAnnotation, ...sriovStateAnnotations]),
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
