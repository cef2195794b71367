// Whether the nodes of a soak, and the pods on them, are healthy just now.
import type { Node } from "../../cluster/inputs/nodes.ts";
import { isFinished, isReady, isTerminating, type Pod } from "../../cluster/inputs/pods.ts";
import { conditionAt, conditionOf, minutesSince, nameOf, qualifiedName } from "../../cluster/meta.ts";
import type { SoakCause } from "../../cluster/pause-record.ts";
import { describeRef } from "../../engine/findings.ts";
import type { View } from "../../engine/runner.ts";
import { isDegraded, isInFlight, notReadyReasons } from "../../platform/nodes/nodes.ts";
import { crashes } from "../../platform/workloads/pod-trouble.ts";
import { workloadOf } from "../../platform/workloads/workloads.ts";
import { listOf } from "../../util/wording.ts";

export type SoakHealth =
  | { state: "healthy" | "in-flight" }
  /** All is well but for pods that are new, the oldest of which was created at `since`. */
  | { state: "starting"; since: number }
  /** `trouble` is a clause. */
  | { state: "unhealthy" | "vanished"; trouble: string };

const startingMinutes = 5;

function troublesOf(node: Node): string[] {
  const pressures = ["MemoryPressure", "PIDPressure"].filter((type) => conditionAt(node, type, "True"));
  return [
    ...(isDegraded(node) ? ["degraded"] : []),
    ...notReadyReasons(node),
    ...pressures.map((type) => `under ${type}`),
  ];
}

/** `brokenBefore` are the workloads that have crashed on nodes which were not yet updated. */
export function soakHealthOf(
  soak: SoakCause,
  { inputs, context }: View,
  brokenBefore: ReadonlySet<string>,
): SoakHealth {
  const { now, settings } = context;
  const nodes = new Map<string, Node>();
  for (const { name, uid } of soak.nodes) {
    const node = inputs.nodes.items.find(({ metadata }) => metadata.name === name && (!uid || metadata.uid === uid));
    if (!node) return { state: "vanished", trouble: `node ${name} is gone` };
    nodes.set(name, node);
  }
  const back = [...nodes.values()].filter((node) => !isInFlight(node));
  const ailing = back.find((node) => troublesOf(node).length > 0);
  if (ailing) return { state: "unhealthy", trouble: `${nameOf(ailing)} is ${listOf(troublesOf(ailing))}` };
  if (back.length < nodes.size) return { state: "in-flight" };
  if (inputs.pods.shortfall) return { state: "unhealthy", trouble: "the pods cannot be read" };

  const isUnwell = (pod: Pod): boolean => {
    const node = nodes.get(pod.spec.nodeName);
    if (!node || isFinished(pod) || isTerminating(pod)) return false;
    const workload = workloadOf(pod);
    if (workload && brokenBefore.has(describeRef(workload))) return false;
    // A Job's pod need never be ready.
    if (isReady(pod) || workload?.kind === "Job" || workload?.kind === "CronJob") return crashes(pod, now);
    // One that was unready long before its node went down says nothing of the update.
    const upMinutes = minutesSince(conditionOf(node, "Ready")?.lastTransitionTime, now);
    const unreadyAt = conditionOf(pod, "Ready")?.lastTransitionTime;
    return !unreadyAt || minutesSince(unreadyAt, now) <= upMinutes + settings.rebootAllowanceMinutes;
  };
  const unwell = inputs.pods.items.filter(isUnwell);
  if (unwell.length === 0) return { state: "healthy" };
  const failing = unwell.filter(
    (pod) => crashes(pod, now) || minutesSince(pod.metadata.creationTimestamp, now) >= startingMinutes,
  );
  if (failing.length === 0)
    return {
      state: "starting",
      since: Math.min(...unwell.map(({ metadata }) => Date.parse(metadata.creationTimestamp))),
    };
  const names = listOf(failing.map(qualifiedName), 3);
  return {
    state: "unhealthy",
    trouble: failing.length === 1 ? `pod ${names} is not healthy` : `pods ${names} are not healthy`,
  };
}
