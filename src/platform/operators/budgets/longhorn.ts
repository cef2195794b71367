import { controllerOf, findNamed, nameOf } from "../../../cluster/meta.ts";
import { groupBy } from "../../../util/collections.ts";
import { listOf, shell } from "../../../util/wording.ts";
import { pvcNamesOf } from "../../workloads/workloads.ts";
import { type BudgetRule, holds, type RuleContext, type Ruling } from "./ruling.ts";

/** Longhorn deletes an instance manager's budget once its node can safely go. */
export const longhorn: BudgetRule = (budget, [manager], surroundings) => {
  const { namespace, name } = budget.metadata;
  const isLabelled = manager?.metadata.labels["longhorn.io/component"] === "instance-manager";
  if (!manager || !(isLabelled || name.startsWith("instance-manager-"))) return undefined;
  const { longhornVolumes, longhornReplicas, longhornSettings } = surroundings.inputs;
  const node = manager.spec.nodeName;
  const ruling: Ruling = {
    operator: "Longhorn",
    stance: "yields",
    dependsOn: [longhornVolumes, longhornReplicas].map((reading) => ({ reading, namespace })),
  };

  const pinned = volumesThatStayAttached(node, surroundings);
  if (pinned.length > 0) {
    const reason = `${listOf(pinned)} would stay attached to the node, as no pod that the drain evicts uses it`;
    return holds(ruling, reason, "Detach it in Longhorn before the update.");
  }
  const policy = findNamed(longhornSettings.items, "node-drain-policy")?.value || "block-if-contains-last-replica";
  const last = volumesWithLastReplicaOn(node, surroundings);
  if (policy !== "block-if-contains-last-replica" || last.length === 0) return ruling;
  const remedy = shell`Give the volume a second healthy replica, or choose another policy: oc -n ${namespace} edit settings.longhorn.io node-drain-policy`;
  return holds(ruling, `the node has the last healthy replica of ${listOf(last)}`, remedy);
};

function volumesThatStayAttached(node: string, { inputs, podsIn }: RuleContext): string[] {
  const staying = inputs.longhornVolumes.items.filter(({ status: { state, currentNodeID, kubernetesStatus } }) => {
    if (state !== "attached" || currentNodeID !== node) return false;
    const users = podsIn(kubernetesStatus.namespace).filter((pod) =>
      pvcNamesOf(pod).includes(kubernetesStatus.pvcName),
    );
    return (
      users.length === 0 || users.some((pod) => pod.spec.nodeName === node && controllerOf(pod)?.kind === "DaemonSet")
    );
  });
  return staying.map((volume) => `volume ${nameOf(volume)}`);
}

function volumesWithLastReplicaOn(node: string, { inputs, rollingSince }: RuleContext): string[] {
  // A replica that this rollout took down is rebuilt when its node returns.
  const counts = (failedAt: string): boolean =>
    failedAt === "" || Date.parse(failedAt) >= (rollingSince ?? Number.POSITIVE_INFINITY);
  const healthy = inputs.longhornReplicas.items
    .map(({ spec }) => spec)
    .filter(({ healthyAt, failedAt }) => healthyAt !== "" && counts(failedAt));
  return [...groupBy(healthy, ({ volumeName }) => volumeName)]
    .filter(([, replicas]) => replicas.every(({ nodeID }) => nodeID === node))
    .map(([volume]) => `volume ${volume}`);
}
