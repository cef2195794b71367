// Which of today's unready pods will come good by themselves. Youth alone excuses none.

import { isFinished, isReady, isTerminating, type Pod } from "../../cluster/inputs/pods.ts";
import { minutesSince } from "../../cluster/meta.ts";
import type { ControlPlane } from "../../platform/control-plane/control-plane.ts";
import { guardSetOfPod } from "../../platform/control-plane/guards.ts";
import { isCrashing, troubleOf } from "../../platform/workloads/pod-trouble.ts";
import { isOverdue, revisionOf } from "../../platform/workloads/workloads.ts";
import { groupBy } from "../../util/collections.ts";
import type { Actor } from "./model.ts";

const youthMinutes = 10;

export function startOf(pod: Pod, now: number): Actor["start"] {
  if (isTerminating(pod)) return isOverdue(pod, now) ? "overdue" : "leaving";
  if (isFinished(pod)) return "finished";
  return pod.spec.nodeName ? "placed" : "pending";
}

function ownedRevisionOf({ pod, owner }: Actor): string {
  return `${owner?.index} ${revisionOf(pod)}`;
}

function isAdvancing(actors: readonly Actor[]): boolean {
  const live = actors.filter(({ start }) => start !== "finished");
  return live.some(({ start }) => start === "leaving") || new Set(live.map(ownedRevisionOf)).size > 1;
}

export function assessHealth(
  actors: readonly Actor[],
  controlPlane: ControlPlane,
  now: number,
  nodesRolling: boolean,
): void {
  const isTroubled = ({ pod, start }: Actor): boolean => (start === "placed" || start === "pending") && !isReady(pod);
  const affected = new Set(actors.filter(isTroubled).map(({ workload }) => workload));
  for (const [workload, group] of groupBy(
    actors.filter((actor) => affected.has(actor.workload)),
    (actor) => actor.workload,
  )) {
    const troubled = group.filter(isTroubled);
    const moving = nodesRolling || (workload !== undefined && isAdvancing(group));
    for (const actor of troubled) actor.health = healthOf(actor, moving, controlPlane, now);
    // A pod that has yet to run will fare like its siblings.
    const placed = group.filter(({ start }) => start === "placed");
    if (workload && placed.length > 0 && placed.every(({ health }) => health === "sick"))
      for (const actor of group) actor.health = "sick";
  }
}

function healthOf(
  { pod, site, role }: Actor,
  moving: boolean,
  controlPlane: ControlPlane,
  now: number,
): Actor["health"] {
  const trouble = troubleOf(pod);
  if (!trouble) return "healthy";
  const guarded = role === "guard" ? guardSetOfPod(pod) : undefined;
  if (guarded && site) return controlPlane.excuse(guarded.operator, site.node) ? "starting" : "sick";
  if (isCrashing(trouble)) return "sick";
  if (moving && minutesSince(trouble.since, now) < youthMinutes) return "starting";
  // It waits for a node, or for its own to come back.
  return !site || site.start === "rebooting" ? "healthy" : "sick";
}
