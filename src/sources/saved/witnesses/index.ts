// A kind that appears in the files is taken as complete, unless other saved objects show that it is not.
import { addonResources } from "../../../cluster/inputs/addons.ts";
import { budgets } from "../../../cluster/inputs/budgets.ts";
import { namespaces } from "../../../cluster/inputs/namespaces.ts";
import { nodes } from "../../../cluster/inputs/nodes.ts";
import { operators } from "../../../cluster/inputs/operators.ts";
import { pods } from "../../../cluster/inputs/pods.ts";
import { pools } from "../../../cluster/inputs/pools.ts";
import { endpointSlices, services } from "../../../cluster/inputs/services.ts";
import { csiNodes, pvcs, volumes } from "../../../cluster/inputs/volumes.ts";
import {
  daemonSets,
  deployments,
  jobs,
  replicaSets,
  replicationControllers,
  statefulSets,
} from "../../../cluster/inputs/workloads.ts";
import { controllerOf, type KubeObject, nameOf } from "../../../cluster/meta.ts";
import type { Resource } from "../../../cluster/resource.ts";
import { configuredPoolOf } from "../../../platform/nodes/nodes.ts";
import { pvcNamesOf } from "../../../platform/workloads/workloads.ts";
import { groupOf, kindOf } from "../kinds.ts";
import {
  blamedOperators,
  countedNodes,
  installedOperators,
  platformBudgets,
  releaseOperators,
  stockPools,
} from "./platform.ts";
import { emptyBudgets, emptyNodes, podCounts } from "./pod-counts.ts";
import { type Contradiction, expecting, type Files, namedBy, runningPods, type Witness } from "./witness.ts";

function owning(dependents: (files: Files) => readonly KubeObject[]): Witness {
  return expecting((files, { group, kind }) =>
    dependents(files).flatMap((object) => {
      const owner = controllerOf(object);
      if (owner?.kind !== kind || groupOf(owner.apiVersion) !== group || object.metadata.deletionTimestamp) return [];
      return [namedBy(`${object.metadata.namespace}/${owner.name}`, object)];
    }),
  );
}

/** A controller names its pods after itself. A pod that names another was given that reference, which may dangle. */
function bearsOwnersName(pod: KubeObject): boolean {
  // Without a revision's suffix, and as far as a generated name is sure to keep it.
  const stem = (controllerOf(pod)?.name ?? "").replace(/-[^-]*$/, "").slice(0, 40);
  return nameOf(pod).includes(stem) || "pod-template-hash" in pod.metadata.labels;
}

const podOwners = owning((files) => runningPods(files).filter(bearsOwnersName));
const podNodes = expecting((files) => runningPods(files).map((pod) => namedBy(pod.spec.nodeName, pod)));
const podNamespaces = expecting((files) => runningPods(files).map((pod) => namedBy(pod.metadata.namespace, pod)));
const boundVolumes = expecting(({ saved }) => saved(pvcs).map((pvc) => namedBy(pvc.spec.volumeName, pvc)));
const nodePools = expecting(({ saved }) => saved(nodes).map((node) => namedBy(configuredPoolOf(node), node)));
const driverNodes = expecting(({ saved }) => saved(csiNodes).map((one) => [nameOf(one), "which has a CSINode", one]));

/** A pod that waits for a node may be waiting for a PVC that does not exist. */
const mountedPvcs = expecting((files) =>
  runningPods(files).flatMap((pod) =>
    pod.spec.nodeName ? pvcNamesOf(pod).map((name) => namedBy(`${pod.metadata.namespace}/${name}`, pod)) : [],
  ),
);

interface Witnesses {
  /** A whole list does not contradict these. */
  firm?: Witness[];
  /** What these miss may really be missing, which is for the checks to report. The API's own list settles it. */
  presumed?: Witness[];
}

const table: readonly [Resource, Witnesses][] = [
  [pods, { firm: [emptyBudgets], presumed: [podCounts, emptyNodes] }],
  [budgets, { presumed: [platformBudgets] }],
  [operators, { firm: [releaseOperators], presumed: [installedOperators, blamedOperators] }],
  [nodes, { firm: [podNodes], presumed: [countedNodes, driverNodes] }],
  [pools, { firm: [nodePools], presumed: [stockPools] }],
  [namespaces, { presumed: [podNamespaces] }],
  [deployments, { presumed: [owning(({ saved }) => saved(replicaSets))] }],
  [replicaSets, { presumed: [podOwners] }],
  [replicationControllers, { presumed: [podOwners] }],
  [statefulSets, { presumed: [podOwners] }],
  [daemonSets, { presumed: [podOwners] }],
  [jobs, { presumed: [podOwners] }],
  [addonResources.virtualMachineInstances, { firm: [owning(runningPods)] }],
  [services, { presumed: [owning(({ saved }) => saved(endpointSlices))] }],
  [pvcs, { presumed: [mountedPvcs] }],
  [volumes, { firm: [boundVolumes] }],
];

/** `held` are the objects of the kind. `isServed` if they are the API's own list, which `oc get` did not filter. */
export function contradictionsOf(
  resource: Resource,
  held: readonly KubeObject[],
  others: Files,
  isServed: boolean,
): Contradiction[] {
  const kind = kindOf(resource);
  const [, { firm = [], presumed = [] } = {}] = table.find(([listed]) => kindOf(listed) === kind) ?? [];
  // They were parsed with that kind's schema.
  const saved = <T extends KubeObject>(wanted: Resource<T>): readonly T[] =>
    kindOf(wanted) === kind ? (held as readonly T[]) : others.saved(wanted);
  return [...firm, ...(isServed ? [] : presumed)]
    .flatMap((witness) => witness({ ...others, saved }, resource))
    .filter(({ namespace }) => resource.namespaces?.includes(namespace) ?? true);
}
