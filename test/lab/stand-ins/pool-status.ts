import { isDeepStrictEqual } from "node:util";
import { type Condition, condition, type Node, type Pool, poolPath } from "./kinds.ts";
import { isDegraded, isDone, isReady, isUnavailable, updateState } from "./node-state.ts";
import { hasEmptySelector, hasInvalidSelector, isAimedAtTarget, membersOf } from "./pools.ts";
import type { ClusterView } from "./view.ts";

export const isUpdated = (pool: Pool, members: Node[]) =>
  members.every((node) => isAimedAtTarget(node, pool) && isDone(node) && isReady(node));

export async function writePoolStatuses(view: ClusterView): Promise<void> {
  for (const pool of view.pools.all()) {
    if (hasInvalidSelector(pool) || hasEmptySelector(pool)) continue;
    const status = poolStatus(pool, membersOf(view, pool));
    if (isDeepStrictEqual(pool.status, { ...pool.status, ...status })) continue;
    await view.pools.write("PATCH", `${poolPath(pool.metadata.name)}/status`, { status });
  }
}

function poolStatus(pool: Pool, members: Node[]) {
  const target = pool.spec.configuration.name;
  const onTarget = members.filter((node) => isAimedAtTarget(node, pool) && isDone(node));
  const degraded = members.filter(isDegraded);
  const updated = isUpdated(pool, members);
  const complaints = degraded.map((node) => `Node ${node.metadata.name} is reporting: "${updateState(node).reason}"`);
  const progress = pool.spec.paused
    ? `Pool is paused; will not update to ${target}`
    : `All nodes are updating to MachineConfig ${target}`;

  function stated(type: string, truth: boolean, message = ""): Condition {
    const status = truth ? "True" : "False";
    const before = condition(pool, type);
    const lastTransitionTime =
      before?.status === status ? before.lastTransitionTime : `${new Date().toISOString().slice(0, 19)}Z`;
    return { type, status, reason: "", message, lastTransitionTime };
  }

  return {
    observedGeneration: pool.metadata.generation,
    configuration: { name: updated ? target : (pool.status?.configuration?.name ?? "") },
    machineCount: members.length,
    updatedMachineCount: onTarget.length,
    readyMachineCount: onTarget.filter(isReady).length,
    unavailableMachineCount: members.filter(isUnavailable).length,
    degradedMachineCount: degraded.length,
    conditions: [
      stated("Updated", updated, updated ? `All nodes are updated with MachineConfig ${target}` : ""),
      stated("Updating", !updated && !pool.spec.paused, updated ? "" : progress),
      stated("RenderDegraded", false),
      stated("NodeDegraded", degraded.length > 0, complaints.join(", ")),
      stated("Degraded", degraded.length > 0),
    ],
  };
}
