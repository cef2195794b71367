import { findIn, nameOf } from "../../../cluster/meta.ts";
import { shell } from "../../../util/wording.ts";
import { type BudgetRule, holds, type Ruling, selectedLabel } from "./ruling.ts";
import { hasStandby } from "./standby.ts";

/** A cordon makes the operator switch over, after which the budget no longer selects the pod. */
export const cloudNativePg: BudgetRule = (budget, [primary], surroundings) => {
  const name = selectedLabel(budget, "cnpg.io/cluster");
  const role = selectedLabel(budget, "cnpg.io/instanceRole") ?? (name && selectedLabel(budget, "role"));
  if (role !== "primary" || !primary) return undefined;
  const { namespace } = budget.metadata;
  const cluster = name ?? nameOf(budget).replace(/-primary$/, "");
  const spec = findIn(surroundings.inputs.cnpgClusters.items, namespace, cluster)?.spec;
  const replicas = surroundings
    .podsIn(namespace)
    .filter(
      (pod) =>
        pod !== primary &&
        pod.metadata.labels["cnpg.io/cluster"] === cluster &&
        !("cnpg.io/jobRole" in pod.metadata.labels),
    );
  const ruling: Ruling = { operator: "CloudNativePG", stance: "yields" };
  const isWithdrawn =
    spec?.enablePDB === false ||
    (spec?.nodeMaintenanceWindow.inProgress && spec.nodeMaintenanceWindow.reusePVC !== false);
  if (isWithdrawn || hasStandby(primary, replicas, surroundings)) return ruling;

  const patch = (change: object): string =>
    shell`oc -n ${namespace} patch clusters.postgresql.cnpg.io ${cluster} --type merge -p ${JSON.stringify({ spec: change })}`;
  if (spec ? spec.instances <= 1 : replicas.length === 0) {
    const remedy = `Add a replica: ${patch({ instances: 2 })}, or accept the outage with "enablePDB":false`;
    return holds(ruling, "the database has one instance, so there is no replica to switch over to", remedy);
  }
  const remedy = shell`Get a replica ready on another node: oc -n ${namespace} get pods -o wide -l ${`cnpg.io/cluster=${cluster}`}`;
  return holds({ ...ruling, heals: true }, "no ready replica on another schedulable node can take over", remedy);
};
