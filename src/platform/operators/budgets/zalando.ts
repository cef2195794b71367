import { isReady } from "../../../cluster/inputs/pods.ts";
import { findIn, findNamed, nameOf } from "../../../cluster/meta.ts";
import { listOf } from "../../../util/wording.ts";
import { manual, ocIn } from "../../proposals.ts";
import { hasLabels } from "../../workloads/selectors.ts";
import { controller, unattended } from "./controller.ts";
import { type BudgetRule, holds, isShut, type Ruling, selectedLabel } from "./ruling.ts";
import { hasStandby } from "./standby.ts";

const operator = "the Zalando Postgres operator";
const outageOf = controller(
  operator,
  ({ metadata: { name, labels } }) =>
    [labels.name, labels["app.kubernetes.io/name"]].includes("postgres-operator") ||
    /^postgres-operator-(?!ui-)/.test(name),
);

/** A cordon makes the operator move the primary, even a lone one. */
export const zalando: BudgetRule = (budget, pods, surroundings) => {
  const [primary] = pods;
  if (selectedLabel(budget, "spilo-role") !== "master" || !primary) return undefined;
  const outage = outageOf(surroundings);
  if (outage) return unattended(operator, outage, isShut(budget, pods));
  const { inputs } = surroundings;
  const { namespace } = budget.metadata;
  const cluster = primary.metadata.labels["cluster-name"] ?? nameOf(budget).replace(/^postgres-|-pdb$/g, "");
  const ruling: Ruling = {
    operator,
    stance: "yields",
    dependsOn: [{ reading: inputs.zalandoClusters, namespace }],
  };
  const healing = { ...ruling, heals: true };

  const readiness = inputs.zalandoConfigurations.items
    .map(({ configuration }) => configuration.kubernetes.node_readiness_label)
    .find((labels) => Object.keys(labels).length > 0);
  const node = findNamed(inputs.nodes.items, primary.spec.nodeName);
  if (readiness && node && hasLabels(node.metadata.labels, readiness)) {
    return holds(ruling, "the node keeps the operator's node_readiness_label, so a cordon does not move the primary", [
      manual("Unset node_readiness_label in the OperatorConfiguration for the update"),
    ]);
  }
  const windows = findIn(inputs.zalandoClusters.items, namespace, cluster)?.spec.maintenanceWindows ?? [];
  if (windows.length > 0) {
    const remedy = [
      manual("Update inside a window"),
      manual("Remove spec.maintenanceWindows", ocIn(namespace, "edit", "postgresql", cluster)),
    ];
    return holds(healing, `the switchover waits for a maintenance window (${listOf(windows)})`, remedy);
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
  const remedy = [manual("Get a replica ready", ocIn(namespace, "get", "pods", "-l", `cluster-name=${cluster}`))];
  return holds(healing, "no replica is ready to take over", remedy);
};
