// A node in flight is excused from much, but not for ever: with its daemon dead, nothing reports that it is stuck.

import type { Node } from "../../src/cluster/inputs/nodes.ts";
import type { Pool } from "../../src/cluster/inputs/pools.ts";
import { minutesSince, nameOf } from "../../src/cluster/meta.ts";
import { type Context, ref, wholeMinutes } from "../../src/engine/check.ts";
import { badCondition, cordonedAt, isInFlight, longestUpdateMinutes } from "../../src/platform/nodes/nodes.ts";
import { membershipOf } from "../../src/platform/nodes/pools.ts";
import { manual, ocIn, type Proposal } from "../../src/platform/proposals.ts";
import { duration } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";

export function stuckUpdate(
  node: Node,
  nodes: readonly Node[],
  pools: readonly Pool[],
  context: Context,
): Found | undefined {
  // One that is NotReady has its reboot allowance.
  const pool = isInFlight(node) && !badCondition(node, "Ready") && membershipOf(node, pools).pool;
  if (!pool) return undefined;
  const began = cordonedAt(node);
  const members = began ? [] : nodes.filter((other) => membershipOf(other, pools).pool === pool);
  const minutes = began ? minutesSince(began, context.now) : quietMinutes(pool, members, context);
  if (minutes < longestUpdateMinutes || !Number.isFinite(minutes)) return undefined;
  const state = began
    ? `has been cordoned for its update for ${duration(minutes)}`
    : `is being updated, and its pool has shown no progress for ${duration(minutes)}`;
  return {
    code: "nodes/update-stuck",
    // An update that needs neither drain nor reboot leaves no times behind, so there silence proves less.
    severity: node.spec.unschedulable ? "blocker" : "warning",
    objects: [ref("Node", node), ref("MachineConfigPool", pool)],
    message: `${nameOf(node)} ${state}. It holds a slot of the ${nameOf(pool)} pool, with no error.`,
    remedy: machineConfigLogs(node),
    evidence: { minutes: wholeMinutes(minutes) },
  };
}

/** Since the pool began to roll, or one of its nodes last rebooted. */
function quietMinutes(pool: Pool, members: readonly Node[], { now, update }: Context): number {
  const conditions = [pool, ...members].flatMap(({ status }) =>
    status.conditions.filter(({ type }) => /^(Updated|Updating|Ready)$/.test(type)),
  );
  const times = [update.target?.startedAt, ...conditions.map(({ lastTransitionTime }) => lastTransitionTime)];
  return Math.min(...times.map((time) => minutesSince(time, now)));
}

export function machineConfigLogs(node: Node): Proposal[] {
  const pods = ocIn(
    "openshift-machine-config-operator",
    "get",
    "pods",
    "--field-selector",
    `spec.nodeName=${nameOf(node)}`,
  );
  return [manual("Read the log of its machine-config-daemon pod", pods)];
}
