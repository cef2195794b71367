// The model's nodes and pools.

import type { Node } from "../../cluster/inputs/nodes.ts";
import { nameOf } from "../../cluster/meta.ts";
import type { Context } from "../../engine/check.ts";
import { nodePoolsByNode, outdatedTaint, successorOf } from "../../platform/nodes/node-pools.ts";
import { isDegraded, isDone, isFailing, isInFlight, isPastDrain, notReadyReasons } from "../../platform/nodes/nodes.ts";
import { effectiveMaxUnavailable, isDeferred, masterFirst, membershipOf } from "../../platform/nodes/pools.ts";
import { inPickOrder, pendingNodes, pickRankOf } from "../../platform/nodes/rollout.ts";
import { atLeast } from "../../platform/release/versions.ts";
import { amountOf } from "../../platform/workloads/requests.ts";
import { groupBy } from "../../util/collections.ts";
import type { ModelNode, ModelPool, RehearsalInputs } from "./model.ts";

/** The rehearsal sets and lifts these itself. */
const passingTaints =
  /^(UpdateInProgress|node\.kubernetes\.io\/(unschedulable|not-ready|unreachable|disk-pressure|network-unavailable))$/;

function lastingTaints({ spec }: Node): ModelNode["taints"] {
  return spec.taints.filter(({ key }) => !passingTaints.test(key) && key !== outdatedTaint);
}

function startOf(node: Node): ModelNode["start"] {
  if (isInFlight(node) || isFailing(node)) return isPastDrain(node) || isDone(node) ? "rebooting" : "draining";
  return notReadyReasons(node).length > 0 ? "out" : "serving";
}

export function nodesOf({ nodes, csiNodes }: RehearsalInputs, { topology }: Context, resources: string[]): ModelNode[] {
  const drivers = new Map(csiNodes.items.map((csiNode) => [nameOf(csiNode), csiNode.spec.drivers]));
  const offered = new Set([...resources, ...nodes.items.flatMap(({ status }) => Object.keys(status.allocatable))]);
  resources.splice(0, resources.length, ...offered);
  const nodePools = nodePoolsByNode(topology === "External" ? nodes.items : []);
  const all = nodes.items.toSorted(inPickOrder).map((node, index): ModelNode => {
    const { allocatable } = node.status;
    // A node that states nothing is taken to have room; the check reports that as a gap.
    const unstated = Object.keys(allocatable).length === 0 ? Number.POSITIVE_INFINITY : 0;
    const limits = (drivers.get(nameOf(node)) ?? []).flatMap(({ name, allocatable: { count } }): [string, number][] =>
      count === undefined ? [] : [[name, count]],
    );
    return {
      index,
      name: nameOf(node),
      object: node,
      allocatable: resources.map((name) =>
        allocatable[name] === undefined ? unstated : amountOf(name, allocatable[name]),
      ),
      taints: lastingTaints(node),
      attachLimits: new Map(limits),
      start: startOf(node),
      nodePool: nodePools.get(node),
    };
  });
  for (const node of [...all]) {
    if (node.nodePool?.upgradeType !== "Replace") continue;
    const object = successorOf(node.object, node.nodePool);
    const identity = { index: all.length, name: nameOf(object), object };
    node.successor = { ...node, ...identity, taints: lastingTaints(object), start: "future" };
    all.push(node.successor);
  }
  return all;
}

export function poolsOf(inputs: RehearsalInputs, context: Context, nodes: readonly ModelNode[]): ModelPool[] {
  const pending = new Map(pendingNodes(inputs, context).map((entry) => [entry.node, entry]));
  const memberships = groupBy(nodes, ({ object }) => membershipOf(object, inputs.pools.items).pool);
  const groups = groupBy(
    nodes.filter(({ object }) => pending.has(object)),
    ({ object, nodePool }) => {
      const pool = pending.get(object)?.pool;
      return pool ? nameOf(pool) : (nodePool?.name ?? "nodes");
    },
  );
  // It is the target's operator that rolls the nodes.
  const arbiterWaits = atLeast(context.update.target?.version ?? context.version, 4, 23);
  const facts = [...groups].map(([name, queue]): ModelPool => {
    const pool = pending.get(queue[0].object)?.pool;
    const size = (pool && memberships.get(pool)?.length) ?? queue.length;
    // The operator never picks a node that is out of service. That is another check's finding; here it is fixed last.
    const isHeldBack = ({ start, nodePool }: ModelNode): number => Number(start === "out" && !nodePool);
    // A NodePool takes its nodes in no order, whatever their state.
    const rankOf = (node: ModelNode): string => (node.nodePool ? "" : `${isHeldBack(node)} ${pickRankOf(node.object)}`);
    const ordered = queue.toSorted((a, b) => isHeldBack(a) - isHeldBack(b));
    const follows = name === "arbiter" && arbiterWaits ? "master" : undefined;
    return {
      name,
      queue: ordered,
      ties: [...groupBy(ordered, rankOf).values()],
      degraded: queue.filter(({ start, object }) => start === "serving" && isDegraded(object)).length,
      follows,
      size,
      maxUnavailable: follows ? 1 : (effectiveMaxUnavailable(pool?.spec.maxUnavailable, size) ?? 1),
      paused: pool !== undefined && isDeferred(pool),
      undrained: new Set(queue.filter(({ object }) => !pending.get(object)?.drains)),
    };
  });
  return facts.sort(masterFirst);
}
