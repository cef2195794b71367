// What shows that a list of pods is short.
import { budgets } from "../../../cluster/inputs/budgets.ts";
import { nodes } from "../../../cluster/inputs/nodes.ts";
import { isTerminating, type Pod, pods } from "../../../cluster/inputs/pods.ts";
import {
  daemonSets,
  deployments,
  replicaSets,
  replicationControllers,
  statefulSets,
} from "../../../cluster/inputs/workloads.ts";
import { conditionAt, controllerOf, type KubeObject, nameOf, qualifiedName } from "../../../cluster/meta.ts";
import { isWindows } from "../../../platform/nodes/nodes.ts";
import { ubiquitousDaemonSets } from "../../../platform/operators/shipped.ts";
import { SelectorIndex } from "../../../platform/workloads/selector-index.ts";
import { groupBy } from "../../../util/collections.ts";
import { type Contradiction, type Files, isRecent, postdating, type Witness } from "./witness.ts";

/** How many pods an object's status counts, and those of them that were saved. */
interface Tally {
  kind: string;
  by: KubeObject;
  counted: number;
  held: readonly Pod[];
}

/** On a large cluster something is always being scaled, and a pod that has gone leaves no trace. */
const driftingShare = 0.01;

function budgetTallies({ saved }: Files): Tally[] {
  const index = new SelectorIndex<Pod[]>();
  const tallies = saved(budgets).flatMap((by) => {
    // Its status is then of another selector, or of none.
    if (by.status.observedGeneration < by.metadata.generation) return [];
    const held: Pod[] = [];
    index.add(by.metadata.namespace, by.spec.selector, held);
    return { kind: budgets.kind, by, counted: by.status.currentHealthy, held };
  });
  for (const pod of saved(pods))
    for (const held of index.matching(pod.metadata.namespace, pod.metadata.labels)) held.push(pod);
  return tallies;
}

/** A rollout moves pods between the revisions of one workload, whose names differ only in their last part. */
function familyOf(kind: string, namespace: string, name: string): string {
  const isRevision = kind === replicaSets.kind || kind === replicationControllers.kind;
  return isRevision
    ? `${deployments.kind} ${namespace}/${name.replace(/-[^-]*$/, "")}`
    : `${kind} ${namespace}/${name}`;
}

function workloadTallies({ saved }: Files): Tally[] {
  const byFamily = groupBy(saved(pods), (pod) => {
    const owner = controllerOf(pod);
    return owner && familyOf(owner.kind, pod.metadata.namespace, owner.name);
  });
  const tally = (kind: string, by: KubeObject, counted: number): Tally => {
    const held = byFamily.get(familyOf(kind, by.metadata.namespace, nameOf(by))) ?? [];
    return { kind, by, counted, held };
  };
  return [
    ...[deployments, statefulSets, replicaSets, replicationControllers].flatMap((resource) =>
      saved<KubeObject & { spec: { replicas: number }; status: { replicas: number } }>(resource).map((by) =>
        tally(resource.kind, by, Math.min(by.spec.replicas, by.status.replicas)),
      ),
    ),
    ...saved(daemonSets).map((by) => tally(daemonSets.kind, by, by.status.currentNumberScheduled)),
  ];
}

function shortOf(tallies: readonly Tally[], files: Files): Tally[] {
  const isLater = postdating(files.saved(pods), files);
  const isChanging = (pod: Pod): boolean => isTerminating(pod) || isRecent(pod, files);
  return tallies.filter(
    ({ by, counted, held }) =>
      held.length < counted && !by.metadata.deletionTimestamp && !isLater(by) && !held.some(isChanging),
  );
}

function contradictionIn({ kind, by, counted, held }: Tally): Contradiction {
  const part = held.length === 0 ? `no pod of ${kind}` : `only ${held.length} of the pods of ${kind}`;
  return {
    reason: `the files hold ${part} ${qualifiedName(by)}, which counts ${counted}`,
    namespace: by.metadata.namespace,
  };
}

export const emptyBudgets: Witness = (files) =>
  shortOf(budgetTallies(files), files).flatMap((tally) => (tally.held.length === 0 ? contradictionIn(tally) : []));

export const podCounts: Witness = (files) => {
  const tallies = [...budgetTallies(files), ...workloadTallies(files)].filter(({ counted }) => counted > 0);
  const short = shortOf(tallies, files);
  // A label selector cannot tell the pods of a ReplicaSet apart.
  const mayHaveScaled = ({ held }: Tally): boolean =>
    held.length > 0 && held.every((pod) => controllerOf(pod)?.kind === replicaSets.kind);
  const isDrift = short.length <= tallies.length * driftingShare && short.every(mayHaveScaled);
  return isDrift ? [] : short.map(contradictionIn);
};

export const emptyNodes: Witness = (files) => {
  const held = files.saved(pods);
  const daemon = held.find((pod) => ubiquitousDaemonSets.has(`${pod.metadata.namespace}/${controllerOf(pod)?.name}`));
  if (!daemon) return [];
  const occupied = new Set(held.map(({ spec }) => spec.nodeName));
  return files
    .saved(nodes)
    .filter((node) => conditionAt(node, "Ready", "True") && !isWindows(node) && !isRecent(node, files))
    .filter((node) => !occupied.has(nameOf(node)))
    .map((node) => ({
      reason: `the files hold no pod of node ${nameOf(node)}, although every node runs some`,
      namespace: daemon.metadata.namespace,
    }));
};
