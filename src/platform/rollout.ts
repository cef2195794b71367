// Which nodes the update has yet to reach.
import { conditionAt, nameOf } from "../cluster/meta.ts";
import type { Node } from "../cluster/nodes.ts";
import { type ClusterOperator, operatorVersion } from "../cluster/operators.ts";
import type { Pool } from "../cluster/pools.ts";
import { isDone, isInFlight, isPastDrain, isWindows, machineConfigNote } from "./nodes.ts";
import { hasNewConfig, isRequiredForUpgrade, membershipOf } from "./pools.ts";
import type { Target } from "./target.ts";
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

export interface RolloutFacts {
  nodes: readonly Node[];
  pools: readonly Pool[];
  operators: readonly ClusterOperator[];
  target: Target | null;
  topology: Topology | null;
}

export function pendingNodes({ nodes, pools, operators, target, topology }: RolloutFacts): PendingNode[] {
  const machineConfig = operators.find((operator) => nameOf(operator) === "machine-config");
  return nodes.flatMap((node) => {
    const { pool } = membershipOf(node, pools);
    if (isWindows(node) || (!pool && pools.length > 0)) return [];
    const aimed =
      pool !== undefined &&
      hasTargetConfig(pool, pools, machineConfig, target) &&
      machineConfigNote(node, "desiredConfig") === pool.spec.configuration.name;
    if (aimed && isDone(node)) return [];
    // A pause does not stop a node that has been picked.
    const deferred = pool?.spec.paused === true && !isRequiredForUpgrade(pool) && !isInFlight(node);
    return [{ node, pool, deferred, drains: topology !== "SingleReplica" && !(aimed && isPastDrain(node)) }];
  });
}

/** Nodes come last in an update. Until then, a node that matches its pool's config has everything ahead of it. */
function hasTargetConfig(
  pool: Pool,
  pools: readonly Pool[],
  machineConfig: ClusterOperator | undefined,
  target: Target | null,
): boolean {
  if (target?.stage !== "under-way" || !machineConfig) return false;
  if (operatorVersion(machineConfig) === target.version) return true;
  const working = conditionAt(machineConfig, "Progressing", "True");
  if (!working) return false;
  if (hasNewConfig(pool)) return true;
  // Or it has already finished, while another pool shows that the new configs are out.
  const updatedAt = conditionAt(pool, "Updated", "True")?.lastTransitionTime ?? "";
  return pools.some(hasNewConfig) && Date.parse(updatedAt) > Date.parse(working.lastTransitionTime);
}
