// Which of today's unready pods will come good by themselves. Youth alone excuses none: something must be under way.

import { containerStatusesOf, isFinished, isReady, isTerminating, type Pod } from "../../cluster/inputs/pods.ts";
import { minutesSince } from "../../cluster/meta.ts";
import type { ControlPlane } from "../../platform/control-plane/control-plane.ts";
import { guardSetOfPod } from "../../platform/control-plane/guards.ts";
import { isCrashing, troubleOf } from "../../platform/workloads/pod-trouble.ts";
import { isOverdue, revisionOf } from "../../platform/workloads/workloads.ts";
import { groupBy } from "../../util/collections.ts";
import type { ModelPod } from "./model.ts";

export function isRecent(time: string | undefined, now: number): boolean {
  return minutesSince(time, now) < 10;
}

export function startOf(pod: Pod, now: number): ModelPod["start"] {
  if (isTerminating(pod)) return isOverdue(pod, now) ? "overdue" : "leaving";
  if (isFinished(pod)) return "finished";
  return pod.spec.nodeName ? "placed" : "pending";
}

function ownedRevisionOf({ pod, owner }: ModelPod): string {
  return `${owner?.index} ${revisionOf(pod)}`;
}

function isAdvancing(pods: readonly ModelPod[]): boolean {
  const live = pods.filter(({ start }) => start !== "finished");
  return live.some(({ start }) => start === "leaving") || new Set(live.map(ownedRevisionOf)).size > 1;
}

export function assessHealth(
  pods: readonly ModelPod[],
  controlPlane: ControlPlane,
  now: number,
  nodesRolling: boolean,
): void {
  const isTroubled = ({ pod, start }: ModelPod): boolean =>
    (start === "placed" || start === "pending") && !isReady(pod);
  const affected = new Set(pods.filter(isTroubled).map(({ workload }) => workload));
  const concerned = pods.filter(({ workload }) => affected.has(workload));
  for (const [workload, group] of groupBy(concerned, (modelPod) => modelPod.workload)) {
    const troubled = group.filter(isTroubled);
    const moving = nodesRolling || (workload !== undefined && isAdvancing(group));
    for (const modelPod of troubled) modelPod.health = healthOf(modelPod, moving, controlPlane, now);
    // A pod that has yet to run will fare like its siblings.
    const placed = group.filter(({ start }) => start === "placed");
    if (workload && placed.length > 0 && placed.every(({ health }) => health === "failing"))
      for (const modelPod of group) modelPod.health = "failing";
  }
}

/** A new pod whose containers are yet to start, or that an established workload has made: a restart, or a scale-up. */
function isComingUp({ pod, node, workload }: ModelPod, now: number): boolean {
  if (node?.start !== "serving" || !isRecent(pod.metadata.creationTimestamp, now)) return false;
  if (containerStatusesOf(pod).some(({ restartCount }) => restartCount > 0)) return false;
  return pod.status.phase === "Pending" || (workload?.createdAt !== undefined && !isRecent(workload.createdAt, now));
}

function healthOf(modelPod: ModelPod, moving: boolean, controlPlane: ControlPlane, now: number): ModelPod["health"] {
  const { pod, node, role } = modelPod;
  const trouble = troubleOf(pod);
  if (!trouble) return "healthy";
  const guarded = role === "guard" ? guardSetOfPod(pod) : undefined;
  if (guarded && node) return controlPlane.excuse(guarded.operator, node.object) ? "starting" : "failing";
  if (isCrashing(trouble)) return "failing";
  if ((moving && isRecent(trouble.since, now)) || isComingUp(modelPod, now)) return "starting";
  // It waits for a node, or for its own to come back.
  return !node || node.start === "rebooting" ? "healthy" : "failing";
}
