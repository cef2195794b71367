// A hosted cluster's NodePools. They cannot be read from inside it, so this is what its nodes show of them.

import { machineSetAnnotation, type Node } from "../../cluster/inputs/nodes.ts";
import type { Pod } from "../../cluster/inputs/pods.ts";
import { nameOf } from "../../cluster/meta.ts";
import { groupBy } from "../../util/collections.ts";

export interface NodePool {
  name: string;
  upgradeType: "Replace" | "InPlace";
  /** No node shows the type, so it is taken to be the usual one. */
  isAssumed: boolean;
  /** What all of its nodes have. The rest was set by hand, or for one node. */
  labels: ReadonlySet<string>;
  taints: Node["spec"]["taints"];
}

/** Cluster API's mark on a node that awaits its replacement. */
export const outdatedTaint = "node.cluster.x-k8s.io/outdated-revision";
export const drainRuleLabel = "cluster.x-k8s.io/drain";

function upgradeTypeOf({ metadata, spec }: Node, pool: string): NodePool["upgradeType"] | undefined {
  const machineSet = metadata.annotations[machineSetAnnotation];
  // A Replace pool has a MachineSet for each revision, told apart by a suffix.
  if (machineSet) return machineSet === pool ? "InPlace" : "Replace";
  const isMarked =
    "hypershift.openshift.io/nodepool-globalps-enabled" in metadata.labels ||
    spec.taints.some(({ key }) => key === outdatedTaint);
  return isMarked ? "Replace" : undefined;
}

export function nodePoolsByNode(nodes: readonly Node[]): Map<Node, NodePool> {
  const byNode = new Map<Node, NodePool>();
  for (const [name, members] of groupBy(
    nodes,
    ({ metadata }) => metadata.labels["hypershift.openshift.io/nodePool"] ?? "unnamed",
  )) {
    const [first] = members;
    const shown = members.map((node) => upgradeTypeOf(node, name)).find(Boolean);
    const labels = Object.entries(first.metadata.labels).flatMap(([key, value]) =>
      members.every(({ metadata }) => metadata.labels[key] === value) ? [key] : [],
    );
    const taints = first.spec.taints.filter((taint) =>
      members.every(({ spec }) => spec.taints.some(({ key, effect }) => key === taint.key && effect === taint.effect)),
    );
    const pool = { name, upgradeType: shown ?? "Replace", isAssumed: !shown, labels: new Set(labels), taints };
    for (const node of members) byNode.set(node, pool);
  }
  return byNode;
}

/** Kubernetes' own, and those of storage drivers. */
const locationLabel = /^(topology|failure-domain)\b[^/]*\/.*(zone|region)/;

/** The node that takes this one's place: of its size and zone, with a new identity and only its pool's labels. */
export function successorOf(node: Node, pool: NodePool): Node {
  const name = `new-${nameOf(node)}`;
  const identity = [nameOf(node), node.metadata.labels["kubernetes.io/hostname"]];
  const labels = Object.entries(node.metadata.labels).flatMap(([key, value]) => {
    if (identity.includes(value) && key !== "hypershift.openshift.io/nodePool") return [[key, name]];
    return pool.labels.has(key) || locationLabel.test(key) ? [[key, value]] : [];
  });
  return {
    ...node,
    metadata: { ...node.metadata, name, labels: Object.fromEntries(labels) },
    spec: { unschedulable: false, taints: pool.taints },
  };
}

/** Cluster API evicts neither kind: it leaves the one to go down with its node, and waits for the other to end. */
export function drainRuleOf({ metadata }: Pod): "skip" | "wait-completed" | undefined {
  return (["skip", "wait-completed"] as const).find((rule) => metadata.labels[drainRuleLabel] === rule);
}
