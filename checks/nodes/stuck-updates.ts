// A node in flight is excused from much, but not for ever: with its daemon dead, nothing reports that it is stuck.

import type { Node } from "../../src/cluster/inputs/nodes.ts";
import type { Pool } from "../../src/cluster/inputs/pools.ts";
import { minutesSince, nameOf } from "../../src/cluster/meta.ts";
import { type Context, type Observation, ref, wholeMinutes } from "../../src/engine/check.ts";
import { badCondition, cordonedAt, isInFlight, longestUpdateMinutes } from "../../src/platform/nodes/nodes.ts";
import { membershipOf } from "../../src/platform/nodes/pools.ts";
import { duration, shell } from "../../src/util/wording.ts";

export function stuckUpdates(nodes: readonly Node[], pools: readonly Pool[], { now, update }: Context): Observation[] {
  // One that is NotReady has its reboot allowance.
  const working = nodes.filter((node) => isInFlight(node) && !badCondition(node, "Ready"));
  return working.flatMap((node): Observation[] => {
    const { pool } = membershipOf(node, pools);
    if (!pool) return [];
    const began = cordonedAt(node);
    const minutes = began ? minutesSince(began, now) : quietMinutes(pool, nodes, pools, now, update.target?.startedAt);
    if (minutes < longestUpdateMinutes || !Number.isFinite(minutes)) return [];
    const evidence = began
      ? `has been cordoned for its update for ${duration(minutes)}`
      : `is being updated, and its pool has shown no progress for ${duration(minutes)}`;
    return [
      {
        code: "nodes/update-stuck",
        // An update that needs neither drain nor reboot leaves no times behind, so there silence proves less.
        severity: node.spec.unschedulable ? "blocker" : "warning",
        objects: [ref("Node", node), ref("MachineConfigPool", pool)],
        message: `${nameOf(node)} ${evidence}. It holds a slot of the ${nameOf(pool)} pool, with no error.`,
        remedy: machineConfigLogs(node),
        evidence: { minutes: wholeMinutes(minutes) },
      },
    ];
  });
}

/** Since the pool began to roll, or one of its nodes last rebooted. */
function quietMinutes(
  pool: Pool,
  nodes: readonly Node[],
  pools: readonly Pool[],
  now: number,
  updateBegan: string | undefined,
): number {
  const members = nodes.filter((node) => membershipOf(node, pools).pool === pool);
  const conditions = [pool, ...members].flatMap(({ status }) =>
    status.conditions.filter(({ type }) => /^(Updated|Updating|Ready)$/.test(type)),
  );
  return Math.min(
    ...[updateBegan, ...conditions.map(({ lastTransitionTime }) => lastTransitionTime)].map((time) =>
      minutesSince(time, now),
    ),
  );
}

export function machineConfigLogs(node: Node): string {
  return shell`Read the log of its machine-config-daemon pod: oc -n openshift-machine-config-operator get pods --field-selector ${`spec.nodeName=${nameOf(node)}`}`;
}
