// Which nodes the update has yet to reach, and in what order.

import type { Node } from "../../cluster/inputs/nodes.ts";
import { type ClusterOperator, operatorVersion } from "../../cluster/inputs/operators.ts";
import type { Pool } from "../../cluster/inputs/pools.ts";
import { conditionAt, conditionOf, findNamed, nameOf } from "../../cluster/meta.ts";
import type { Inputs } from "../../cluster/snapshot.ts";
import type { Target, UpdateChoice } from "../release/target.ts";
import { isDone, isInFlight, isPastDrain, isWindows, machineConfigNote } from "./nodes.ts";
import { hasNewConfig, isDeferred, membershipOf } from "./pools.ts";
import type { Topology } from "./topology.ts";

export interface PendingNode {
  node: Node;
  /** Absent on a hosted cluster, and where the pools were not read. */
  pool?: Pool;
  /** Its pool is paused, so the update can complete without it. */
  deferred: boolean;
  /** A drain of it is still to come, or to finish. */
  drains: boolean;
}

export type RolloutInputs = Pick<Inputs, "nodes" | "pools" | "operators">;

export interface RolloutQuestion {
  update: UpdateChoice;
  topology: Topology | null;
  /** The pools that --pool asks about. */
  unpausing: readonly string[];
  presentOnly: boolean;
}

export function pendingNodes(
  inputs: RolloutInputs,
  { update: { target }, topology, unpausing, presentOnly }: RolloutQuestion,
): PendingNode[] {
  const pools = inputs.pools.items;
  const machineConfig = findNamed(inputs.operators.items, "machine-config");
  const rendered = new Set(
    pools.filter((pool) => (target ? hasTargetConfig(pool, pools, machineConfig, target) : hasNewConfig(pool))),
  );

  const staysPut = (pool: Pool): boolean =>
    !target && presentOnly && !unpausing.includes(nameOf(pool)) && (pool.spec.paused || !rendered.has(pool));
  // Where the pools were not all read, or a hosted cluster has none, a node without one is still updated.
  const isPoolless = (pools.length > 0 && !inputs.pools.shortfall) || (!target && presentOnly);
  return inputs.nodes.items.flatMap((node) => {
    const { pool } = membershipOf(node, pools);
    if (isWindows(node) || (pool ? staysPut(pool) : isPoolless)) return [];
    const aimed =
      pool !== undefined &&
      rendered.has(pool) &&
      machineConfigNote(node, "desiredConfig") === pool.spec.configuration.name;
    if (aimed && isDone(node)) return [];
    // A pause does not stop a node that has been picked.
    const deferred = pool !== undefined && isDeferred(pool) && !isInFlight(node);
    return [{ node, pool, deferred, drains: topology !== "SingleReplica" && !(aimed && isPastDrain(node)) }];
  });
}

/** Nodes come last in an update. Until then, a node that matches its pool's config has everything ahead of it. */
export function hasTargetConfig(
  pool: Pool,
  pools: readonly Pool[],
  machineConfig: ClusterOperator | undefined,
  target: Target,
): boolean {
  if (target.stage !== "under-way") return false;
  const outdatedAt = conditionAt(pool, "Updated", "False")?.lastTransitionTime ?? "";
  if (hasNewConfig(pool) && Date.parse(outdatedAt) >= Date.parse(target.startedAt ?? "")) return true;
  if (!machineConfig) return false;
  if (operatorVersion(machineConfig) === target.version) return true;
  const working = conditionAt(machineConfig, "Progressing", "True");
  if (!working) return false;
  if (hasNewConfig(pool)) return true;
  // Or it has already finished, while another pool shows that the new configs are out.
  const updatedAt = conditionAt(pool, "Updated", "True")?.lastTransitionTime ?? "";
  return pools.some(hasNewConfig) && Date.parse(updatedAt) > Date.parse(working.lastTransitionTime);
}

/** Sorts by zone, then oldest first; nodes with no zone come last. Nodes of one rank go in any order. */
export function pickRankOf({ metadata }: Node): string {
  const zone = metadata.labels["topology.kubernetes.io/zone"];
  return `${zone === undefined ? "1" : `0${zone}`}\0${metadata.creationTimestamp}`;
}

/** One of the orders that the operator may take: names settle ties here. */
export function inPickOrder(a: Node, b: Node): number {
  const keyOf = (node: Node): string => `${pickRankOf(node)}\0${nameOf(node)}`;
  const [left, right] = [keyOf(a), keyOf(b)];
  return left < right ? -1 : Number(left > right);
}

/** Of candidates in pick order, all that one of the next `slots` may go to. */
export function nextInTurn(candidates: readonly Node[], slots: number): Node[] {
  const ranks = new Set(candidates.slice(0, slots).map(pickRankOf));
  return candidates.filter((node) => ranks.has(pickRankOf(node)));
}

/** When the nodes began to roll, if some are in flight or next to be. */
export function rollingSince({ nodes, pools }: RolloutInputs, now: number): number | undefined {
  const rolling = pools.items.filter((pool) => hasNewConfig(pool) && !pool.spec.paused);
  if (rolling.length === 0 && !nodes.items.some(isInFlight)) return undefined;
  const starts = pools.items
    .filter(hasNewConfig)
    .map((pool) => Date.parse(conditionOf(pool, "Updated")?.lastTransitionTime ?? "") || 0);
  return starts.length > 0 ? Math.min(now, ...starts) : 0;
}
