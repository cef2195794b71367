// The ReplicaSets of a Deployment, and the ReplicationControllers of a DeploymentConfig.
import { type Controller, revisionAnnotations as keys } from "../../cluster/inputs/workloads.ts";

const isUnderWay = (phase: string | undefined): boolean => ["New", "Pending", "Running"].includes(phase ?? "");

/** A rollback renumbers an old ReplicaSet, so age only decides where the numbers were not saved. */
function rankOf({ metadata: { annotations, creationTimestamp }, spec }: Controller): number[] {
  return [
    Number(annotations[keys.phase] !== "Failed"),
    Number(annotations[keys.revision] ?? annotations[keys.version] ?? 0),
    Number(spec.replicas > 0),
    Date.parse(creationTimestamp),
  ];
}

/** Of two revisions, the one that their workload is moving to. */
export function laterRevision(a: Controller, b: Controller): Controller {
  const other = rankOf(b);
  const lead = rankOf(a)
    .map((value, index) => value - (other[index] ?? 0))
    .find(Boolean);
  return (lead ?? 0) >= 0 ? a : b;
}

/** A DeploymentConfig's replicas, from its latest ReplicationController, which a deployer pod may still be scaling. */
export function deployedReplicas({ metadata: { annotations }, spec }: Controller): number {
  const desired = Number.parseInt(annotations[keys.desiredReplicas] ?? "", 10);
  return isUnderWay(annotations[keys.phase]) && desired >= 0 ? desired : spec.replicas;
}
