import { isReady, type Pod } from "../../../cluster/inputs/pods.ts";
import { findIn, findNamed, nameOf } from "../../../cluster/meta.ts";
import { listOf, shell } from "../../../util/wording.ts";
import { hasLabels } from "../../workloads/selectors.ts";
import { type BudgetRule, holds, type Ruling, selectedLabel } from "./ruling.ts";
import { hasStandby } from "./standby.ts";

function isOperator({ metadata: { name, labels } }: Pod): boolean {
  return (
    [labels.name, labels["app.kubernetes.io/name"]].includes("postgres-operator") ||
    /^postgres-operator-(?!ui-)/.test(name)
  );
}

/** A cordon makes the operator move the primary, even a lone one. */
export const zalando: BudgetRule = (budget, [primary], surroundings) => {
  if (selectedLabel(budget, "spilo-role") !== "master" || !primary) return undefined;
  const { inputs } = surroundings;
  const { namespace } = budget.metadata;
  const cluster = primary.metadata.labels["cluster-name"] ?? nameOf(budget).replace(/^postgres-|-pdb$/g, "");
  const ruling: Ruling = {
    operator: "the Zalando Postgres operator",
    stance: "yields",
    dependsOn: [{ reading: inputs.zalandoClusters, namespace }],
  };
  const healing = { ...ruling, heals: true };

  const readiness = inputs.zalandoConfigurations.items
    .map(({ configuration }) => configuration.kubernetes.node_readiness_label)
    .find((labels) => Object.keys(labels).length > 0);
  const node = findNamed(inputs.nodes.items, primary.spec.nodeName);
  if (readiness && node && hasLabels(node.metadata.labels, readiness)) {
    return holds(
      ruling,
      "the node keeps the operator's node_readiness_label, so a cordon does not move the primary",
      "Unset node_readiness_label in the OperatorConfiguration for the update.",
    );
  }
  const windows = findIn(inputs.zalandoClusters.items, namespace, cluster)?.spec.maintenanceWindows ?? [];
  if (windows.length > 0) {
    const remedy = shell`Update inside a window, or remove spec.maintenanceWindows: oc -n ${namespace} edit postgresql ${cluster}`;
    return holds(healing, `the switchover waits for a maintenance window (${listOf(windows)})`, remedy);
  }
  const operators = inputs.pods.items.filter(isOperator);
  // With only some namespaces read, the operator may run in another.
  if (!operators.some(isReady) && (operators.length > 0 || !inputs.pods.shortfall)) {
    return holds(
      healing,
      "the operator, which would move the primary, is not running",
      "Start postgres-operator again.",
    );
  }
  const replicas = surroundings
    .podsIn(namespace)
    .filter(
      (pod) =>
        pod !== primary &&
        pod.metadata.labels["cluster-name"] === cluster &&
        pod.metadata.labels.application === primary.metadata.labels.application,
    );
  // The operator moves a replica that shares the primary's node before it switches over.
  if (replicas.length === 0 || replicas.some(isReady) || hasStandby(primary, replicas, surroundings)) return ruling;
  const remedy = shell`Get a replica ready: oc -n ${namespace} get pods -l ${`cluster-name=${cluster}`}`;
  return holds(healing, "no replica is ready to take over", remedy);
};
