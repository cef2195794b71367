// What shows that a list lacks part of the platform itself.
import { budgets } from "../../../cluster/inputs/budgets.ts";
import { clusterVersion } from "../../../cluster/inputs/cluster-version.ts";
import { infrastructure } from "../../../cluster/inputs/infrastructure.ts";
import { namespaces } from "../../../cluster/inputs/namespaces.ts";
import { nodes } from "../../../cluster/inputs/nodes.ts";
import { operators } from "../../../cluster/inputs/operators.ts";
import type { Pod } from "../../../cluster/inputs/pods.ts";
import { pools } from "../../../cluster/inputs/pools.ts";
import { conditionAt, findNamed, nameOf } from "../../../cluster/meta.ts";
import { guardSetOfPod, guardSetsOf } from "../../../platform/control-plane/guards.ts";
import { type Topology, topologyOf } from "../../../platform/nodes/topology.ts";
import { failureIn } from "../../../platform/operators/health.ts";
import {
  budgetedWorkloads,
  coreOperators,
  operatorDeployments,
  operatorNamespaces,
} from "../../../platform/operators/shipped.ts";
import { currentVersion } from "../../../platform/release/update-state.ts";
import { atLeast } from "../../../platform/release/versions.ts";
import { workloadOf } from "../../../platform/workloads/workloads.ts";
import { groupBy } from "../../../util/collections.ts";
import { count } from "../../../util/wording.ts";
import { type Expected, expecting, type Files, runningPods, type Witness } from "./witness.ts";

function topologyIn({ saved }: Files): Topology | null {
  return topologyOf(saved(infrastructure)[0], saved(nodes));
}

function isSelfManaged(files: Files): boolean {
  const topology = topologyIn(files);
  return topology ? topology !== "External" : files.saved(pools).length > 0;
}

function workloadNameOf(pod: Pod): string {
  return `${pod.metadata.namespace}/${workloadOf(pod)?.name}`;
}

export const releaseOperators = expecting((files) => {
  const { everywhere, hosted, selfManaged } = coreOperators;
  const names = isSelfManaged(files) ? [...hosted, ...selfManaged, ...everywhere] : everywhere;
  return names.map((name): Expected => [name, "which every such cluster has"]);
});

export const installedOperators = expecting((files) => {
  const running = runningPods(files);
  const inhabited = new Set(running.map(({ metadata }) => metadata.namespace));
  // A hosted cluster has the namespaces of operators that run elsewhere, or nowhere.
  const listed = new Set(isSelfManaged(files) ? files.saved(namespaces).map(nameOf) : []);
  return [
    ...coreOperators.hosted.map((name): Expected => [name, "which every cluster has"]),
    ...operatorNamespaces
      .filter(([namespace, , optional]) => inhabited.has(namespace) || (!optional && listed.has(namespace)))
      .map(([namespace, name]): Expected => [name, `although they show its namespace ${namespace}`]),
    ...running.map((pod): Expected => [operatorDeployments.get(workloadNameOf(pod)), "although its pod runs", pod]),
  ];
});

export const blamedOperators: Witness = ({ saved }) =>
  saved(clusterVersion).flatMap((version) => {
    const failing = conditionAt(version, "Failing", "True");
    const failure = failing && failureIn(failing, saved(operators));
    if (!failure?.blamesHealth || failure.blamed.length > 0) return [];
    return { reason: "the files lack the ClusterOperator that ClusterVersion is failing on", namespace: "" };
  });

export const platformBudgets = expecting((files) => {
  const topology = topologyIn(files);
  const [saved] = files.saved(clusterVersion);
  const version = saved ? currentVersion(saved) : null;
  const running = runningPods(files);
  const guarded = running.flatMap((pod) => guardSetOfPod(pod) ?? []);
  const sets = version && topology === "HighlyAvailable" ? guardSetsOf(files.saved(budgets), version) : [];
  // Where the saved namespaces and operators agree that a component is not there, neither is its budget.
  const listed = files.saved(namespaces);
  const shipped = sets.filter(
    ({ namespace, operator }) =>
      listed.length === 0 || findNamed(listed, namespace) || findNamed(files.saved(operators), operator),
  );
  const workloads = topology === "External" && atLeast(version, 4, 18) ? groupBy(running, workloadNameOf) : [];
  return [
    ...guarded.map(({ namespace, budget }): Expected => [`${namespace}/${budget}`, "although its guard pods run"]),
    ...shipped.map(({ namespace, budget }): Expected => [`${namespace}/${budget}`, "which this release ships"]),
    ...[...workloads]
      .filter(([name, own]) => budgetedWorkloads.has(name) && own.length > 1)
      .map(([name]): Expected => [name, "although its pods run"]),
  ];
});

/** Even a single-node or compact cluster has a worker pool. */
export const stockPools = expecting((files) =>
  isSelfManaged(files) ? ["master", "worker"].map((name): Expected => [name, "which every such cluster has"]) : [],
);

export const countedNodes: Witness = ({ saved }) => {
  const counted = saved(pools).reduce((sum, { status }) => sum + (status.machineCount ?? 0), 0);
  const held = saved(nodes).length;
  const reason = `the files hold ${count(held, "node")}, although the pools count ${counted}`;
  return held < counted ? [{ reason, namespace: "" }] : [];
};
