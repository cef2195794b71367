// What pods and their controllers show of a workload.

import { isTerminating, type Pod } from "../../cluster/inputs/pods.ts";
import type { Controller } from "../../cluster/inputs/workloads.ts";
import { conditionAt, controllerOf, minutesSince } from "../../cluster/meta.ts";
import type { ObjectRef } from "../../report/report.ts";
import { excerpt } from "../../util/wording.ts";

/** A Deployment stands for its ReplicaSets. A bare or static pod has none. */
export function workloadOf(pod: Pod): Required<ObjectRef> | undefined {
  const owner = controllerOf(pod);
  if (!owner || owner.kind === "Node") return undefined;
  const { namespace, labels } = pod.metadata;
  const hash = labels["pod-template-hash"];
  return hash && owner.name.endsWith(`-${hash}`)
    ? { kind: "Deployment", namespace, name: owner.name.slice(0, -hash.length - 1) }
    : { kind: owner.kind, namespace, name: owner.name };
}

export function revisionOf({ metadata: { labels } }: Pod): string {
  return `${labels["pod-template-hash"]} ${labels["controller-revision-hash"]}`;
}

/** `deletionTimestamp` is already the end of the grace period. */
export function isOverdue(pod: Pod, now: number): boolean {
  return isTerminating(pod) && minutesSince(pod.metadata.deletionTimestamp, now) >= 10;
}

/** Whether one workload's unfinished pods are being replaced. */
export function isRollingOut(pods: readonly Pod[], now: number): boolean {
  return pods.some((pod) => isTerminating(pod) && !isOverdue(pod, now)) || new Set(pods.map(revisionOf)).size > 1;
}

/** Why a controller cannot create pods, from its ReplicaFailure condition. */
export function creationFailureOf(controller: Controller): { overQuota: boolean; message: string } | undefined {
  const failure = conditionAt(controller, "ReplicaFailure", "True");
  return failure && { overQuota: failure.message.includes("exceeded quota"), message: excerpt(failure.message, 200) };
}

export function pvcNamesOf({ spec }: Pod): string[] {
  return spec.volumes.flatMap(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName ?? []);
}
