import * as z from "zod";
import { integer, list, optional, struct, text } from "../fields.ts";
import { conditionAt, conditions, metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";
import { podSpec } from "./pod-spec.ts";

export const mirrorPodAnnotation = "kubernetes.io/config.mirror";
/** The SCC that admitted a pod, and the one that the pod insists on. */
export const sccAnnotation = "openshift.io/scc";
export const requiredSccAnnotation = "openshift.io/required-scc";

const containerStatus = z.object({
  name: text,
  imageID: text,
  restartCount: integer,
  lastState: struct({ terminated: struct({ finishedAt: text }) }),
  state: struct({
    waiting: optional(struct({ reason: text, message: text })),
    terminated: optional(struct({ finishedAt: text })),
  }),
});

const schema = z.object({
  metadata: metadata([mirrorPodAnnotation, sccAnnotation, requiredSccAnnotation]),
  spec: podSpec,
  status: struct({
    phase: text,
    reason: text,
    message: text,
    conditions,
    containerStatuses: list(containerStatus),
    initContainerStatuses: list(containerStatus),
  }),
});
export type Pod = z.output<typeof schema>;

export const pods = defineResource("v1", "Pod", { namespaced: true, schema });

export function isReady(pod: Pod): boolean {
  return conditionAt(pod, "Ready", "True") !== undefined;
}

export function isFinished(pod: Pod): boolean {
  return pod.status.phase === "Succeeded" || pod.status.phase === "Failed";
}

export function isTerminating(pod: Pod): boolean {
  return pod.metadata.deletionTimestamp !== "";
}

export function containerStatusesOf({ status }: Pod): Pod["status"]["containerStatuses"] {
  return [...status.initContainerStatuses, ...status.containerStatuses];
}
