// Whether each pool reaches its nodes, and each node has its pool.

import type { Node } from "../../src/cluster/inputs/nodes.ts";
import type { Pool } from "../../src/cluster/inputs/pools.ts";
import { nameOf } from "../../src/cluster/meta.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { ref } from "../../src/engine/check.ts";
import { configuredPoolOf, isWindows } from "../../src/platform/nodes/nodes.ts";
import {
  hadNodes,
  hasEmptySelector,
  hasFrozenStatus,
  miscountOf,
  type SelectorError,
  selectorErrorOf,
} from "../../src/platform/nodes/pool-selection.ts";
import { isRequiredForUpgrade, type Membership } from "../../src/platform/nodes/pools.ts";
import { manual, ocIn, ocOn } from "../../src/platform/proposals.ts";
import type { Gap } from "../../src/report/report.ts";
import { commandLine, count, listOf } from "../../src/util/wording.ts";
import type { Found, PoolState } from "./codes.ts";

type PoolInputs = Pick<Inputs, "pools" | "nodes">;

function describeError({ kind, key, operator, values }: SelectorError): string {
  return {
    operator: `the operator ${JSON.stringify(operator)} is none of In, NotIn, Exists and DoesNotExist`,
    "needs-values": `${operator} needs values, and has none for ${key}`,
    "takes-no-values": `${operator} takes no values, and has some for ${key}`,
    key: `${JSON.stringify(key)} cannot be a label's key`,
    value: `${key} cannot have the value ${values.map((value) => JSON.stringify(value)).join(" or ")}`,
  }[kind];
}

export function invalidSelector({ pool }: PoolState): Found | undefined {
  const error = selectorErrorOf(pool);
  if (!error) return undefined;
  const { key, operator, values } = error;
  return {
    code: "pools/invalid-node-selector",
    severity: "blocker",
    objects: [ref("MachineConfigPool", pool)],
    message: `The ${nameOf(pool)} pool's nodeSelector is invalid: ${describeError(error)}. No pool would update any node, the masters included, and the others would still report Updated.`,
    remedy: [manual("Correct spec.nodeSelector", ocOn("edit", ref("MachineConfigPool", pool)))],
    evidence: { key, operator, values },
  };
}

export function emptySelector({ pool }: PoolState, nodes: readonly Node[]): Found | undefined {
  if (!hasEmptySelector(pool)) return undefined;
  const name = nameOf(pool);
  const isNeeded = isRequiredForUpgrade(pool) || hadNodes(pool, nodes);
  const effect = isNeeded ? "It would update none of its nodes, and report no error." : "No node depends on it now.";
  const path = ["spec", "nodeSelector", "matchLabels", `node-role.kubernetes.io/${name}`] as const;
  const changes = [{ object: ref("MachineConfigPool", pool), path, seen: null, wanted: "" }];
  return {
    code: "pools/empty-node-selector",
    severity: isNeeded ? "blocker" : "warning",
    objects: [ref("MachineConfigPool", pool)],
    message: `The ${name} pool's nodeSelector is {}, so it selects nothing and its status is no longer written. ${effect}`,
    remedy: [{ title: "Select its nodes, usually by their role", risk: "manual", changes }],
    evidence: { machineCount: pool.status.machineCount ?? null },
  };
}

const controllerLogs = ocIn("openshift-machine-config-operator", "logs", "deployment/machine-config-controller");

/** A count that disagrees with the nodes is a blocker where it must have lasted, and otherwise leaves the check unknown. */
export function judgeCount(
  { pool, members, size }: PoolState,
  { pools, nodes }: PoolInputs,
  now: number,
): { found?: Found; gap?: Gap } {
  const name = nameOf(pool);
  if (hasFrozenStatus(pool) || nodes.items.length === 0) return {};
  if (size > members.length) {
    const reason = `the ${name} pool counts ${count(size, "node")}, but the files hold ${members.length} of them`;
    return {
      gap: { input: nodes.input, reason, remedy: "Save every node: oc get nodes -o json > nodes.json", decisive: true },
    };
  }
  // An unread pool may own some of these nodes, and an invalid selector is reason enough for any count.
  const miscount =
    !pools.shortfall && !pools.items.some(selectorErrorOf) && miscountOf(pool, members, pools.items, now);
  if (!miscount) return {};
  const { counted, selected, isLasting } = miscount;
  const disagreement = `${name} pool counts ${count(counted, "node")}, but selects ${selected}`;
  if (!isLasting) {
    const remedy = `If a node was just added, removed or relabelled, run again. If not: ${commandLine(controllerLogs)}`;
    return { gap: { input: pools.input, reason: `the ${disagreement}`, remedy, decisive: true } };
  }
  return {
    found: {
      code: "pools/nodes-uncounted",
      severity: "blocker",
      objects: [ref("MachineConfigPool", pool)],
      message: `The ${disagreement}. Its controller has stopped or cannot place them, and updates no node that it does not count.`,
      remedy: [manual("See why", controllerLogs)],
      evidence: { machineCount: counted, nodes: selected },
    },
  };
}

/** It has lost its pool to a faulty selector, which is the finding. */
export function isStranded({ node, pool }: Membership, pools: readonly Pool[]): boolean {
  return !pool && pools.some((other) => nameOf(other) === configuredPoolOf(node) && hasFrozenStatus(other));
}

export function misplaced({ node, pool, customPools }: Membership): Found | undefined {
  const name = nameOf(node);
  const objects: Found["objects"] = [ref("Node", node), ...customPools.map((each) => ref("MachineConfigPool", each))];
  const evidence = { pools: customPools.map(nameOf) };
  const labels = ocOn("get", objects[0], "--show-labels");
  if (customPools.length > 1) {
    const message = `${name} matches the custom pools ${listOf(evidence.pools)}. It is in no pool's counts, and would never be updated, with no error.`;
    const remedy = [manual("Leave it in one pool. Change its role labels", labels)];
    return { code: "pools/node-in-two-pools", severity: "blocker", objects, message, remedy, evidence };
  }
  if (!pool && !isWindows(node)) {
    const message = `${name} matches no pool, so the update would leave it on the old release.`;
    const remedy = [manual("Put it in the worker pool", ocOn("label", objects[0], "node-role.kubernetes.io/worker="))];
    return { code: "pools/node-in-no-pool", severity: "warning", objects, message, remedy, evidence };
  }
  if (!pool || nameOf(pool) !== "master" || customPools.length === 0) return undefined;
  const message = `${name} also matches the ${listOf(evidence.pools)} pool, which is ignored: it is updated as a master.`;
  const remedy = [manual("Change its role labels", labels)];
  return { code: "pools/master-in-custom-pool", severity: "note", objects, message, remedy, evidence };
}
