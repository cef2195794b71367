// How many nodes a pool takes at once: none, too few or too many.

import type { Node } from "../../src/cluster/inputs/nodes.ts";
import type { Pool } from "../../src/cluster/inputs/pools.ts";
import { nameOf } from "../../src/cluster/meta.ts";
import { type Context, ref } from "../../src/engine/check.ts";
import { quorumOf } from "../../src/platform/control-plane/etcd.ts";
import { isDegraded, isInFlight, isJoining, notReadyReasons } from "../../src/platform/nodes/nodes.ts";
import { isDeferred, poolChange, slotsHeld } from "../../src/platform/nodes/pools.ts";
import { byRunning, oc } from "../../src/platform/oc.ts";
import { manual, ocOn, type Proposal, uncordon } from "../../src/platform/proposals.ts";
import type { Gap } from "../../src/report/report.ts";
import { count, listOf } from "../../src/util/wording.ts";

import type { Found, PoolState } from "./codes.ts";

function setPace(pool: Pool, nodes: number): Proposal {
  return {
    title: `Update ${count(nodes, "node")} at a time`,
    risk: "none",
    changes: [poolChange(pool, "maxUnavailable", nodes)],
  };
}

export function invalid({ pool, size, maxUnavailable }: PoolState): Found | undefined {
  if (maxUnavailable !== undefined) return undefined;
  const value = pool.spec.maxUnavailable;
  return {
    code: "pools/invalid-max-unavailable",
    severity: size > 0 && !isDeferred(pool) ? "blocker" : "warning",
    objects: [ref("MachineConfigPool", pool)],
    message: `The ${nameOf(pool)} pool has maxUnavailable ${JSON.stringify(value)}, with which no node ever starts. It takes a whole number without quotes, or a whole percentage.`,
    remedy: [setPace(pool, /^[1-9]\d*$/.test(String(value)) ? Number(value) : 1)],
    evidence: { maxUnavailable: value },
  };
}

export function capacity({ pool, members, maxUnavailable }: PoolState, { now }: Context): Found | undefined {
  // A node that is updating or joining gives its slot back by itself.
  const holders = members.filter((node) => slotsHeld(node, pool) > 0 && !isInFlight(node) && !isJoining(node, now));
  const [first] = holders;
  if (maxUnavailable === undefined || !first) return undefined;
  const held = holders.reduce((sum, node) => sum + slotsHeld(node, pool), 0);
  const free = maxUnavailable - held;
  const named = listOf(
    holders.map((node) => `${nameOf(node)} (${whyHeld(node)})`),
    free > 0 ? 2 : 5,
  );
  const use = `${named} ${holders.length === 1 ? "uses" : "use"} ${free > 0 ? held : "all"} of its maxUnavailable of ${maxUnavailable}`;
  const cordonedOnly = holders.filter((node) => whyHeld(node) === "cordoned").map(nameOf);
  const deferred = isDeferred(pool);
  return {
    code: free > 0 ? "pools/capacity-reduced" : "pools/no-capacity",
    severity: free > 0 || deferred ? "warning" : "blocker",
    objects: [ref("MachineConfigPool", pool), ...holders.map((node) => ref("Node", node))],
    message:
      free > 0
        ? `The ${nameOf(pool)} pool can update only ${count(free, "node")} at a time: ${use}.`
        : `The ${nameOf(pool)} pool would start no node${deferred ? " once unpaused" : ""}, and report no error: ${use}.`,
    remedy:
      cordonedOnly.length === holders.length
        ? [uncordon(`Once ${holders.length === 1 ? "it" : "they"} may take pods again`, cordonedOnly)]
        : [
            manual(
              "Bring those nodes back into service, or remove them. Start with",
              ocOn("describe", ref("Node", first)),
            ),
          ],
    evidence: { maxUnavailable, used: held, free: Math.max(0, free), nodes: holders.map(nameOf) },
  };
}

function whyHeld(node: Node): string {
  return [...notReadyReasons(node), ...(isDegraded(node) ? ["degraded"] : [])].join(", ") || "never configured";
}

export function quorumRisk({ pool, size, maxUnavailable = 0 }: PoolState, arbiters: number): Found | undefined {
  const members = size + arbiters;
  const atOnce = Math.min(maxUnavailable, size);
  if (nameOf(pool) !== "master" || atOnce <= Math.max(1, members - quorumOf(members))) return undefined;
  return {
    code: "pools/master-endangers-quorum",
    severity: "blocker",
    objects: [ref("MachineConfigPool", pool)],
    message: `The master pool would take ${atOnce} masters at once, and etcd needs ${quorumOf(members)} of its ${members} members. Nothing clamps this value; only the guards' PodDisruptionBudgets would keep quorum.`,
    remedy: [setPace(pool, 1)],
    evidence: { maxUnavailable, members, quorum: quorumOf(members) },
  };
}

export function unknownPace({ pool, size, maxUnavailable }: PoolState, input: string): Gap[] {
  if (maxUnavailable !== undefined || size === 0) return [];
  const reason = `the ${nameOf(pool)} pool's capacity cannot be judged without a valid maxUnavailable`;
  const patch = oc`patch machineconfigpool ${nameOf(pool)} --type merge -p {"spec":{"maxUnavailable":1}}`;
  return [{ input, reason, ...byRunning("Give it one", patch), decisive: true }];
}

export function allAtOnce({ pool, size, maxUnavailable = 0 }: PoolState): Found | undefined {
  // For the masters this is a matter of quorum.
  if (size < 2 || maxUnavailable < size || nameOf(pool) === "master") return undefined;
  return {
    code: "pools/all-nodes-at-once",
    severity: "warning",
    objects: [ref("MachineConfigPool", pool)],
    message: `The ${nameOf(pool)} pool would take all ${size} of its nodes at once, with maxUnavailable ${pool.spec.maxUnavailable}. An application that runs only there and has no PodDisruptionBudget is down for a whole reboot, however many replicas it has.`,
    remedy: [
      {
        ...setPace(pool, Math.ceil(size / 10)),
        title: "Unless that outage is planned, take fewer at a time",
        risk: "manual",
      },
    ],
    evidence: { maxUnavailable, nodes: size },
  };
}
