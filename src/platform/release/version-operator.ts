// Whether the cluster-version operator runs, and has caught up with ClusterVersion's spec.
import type { ClusterVersion } from "../../cluster/inputs/cluster-version.ts";
import { conditionAt, conditionOf, findIn, minutesSince } from "../../cluster/meta.ts";
import { covers } from "../../cluster/reading.ts";
import type { Inputs } from "../../cluster/snapshot.ts";

export const versionOperator = {
  kind: "Deployment",
  namespace: "openshift-cluster-version",
  name: "cluster-version-operator",
} as const;

/** `minutes` is null where there is no pod to date it by. */
export type OperatorState =
  { state: "running" | "unseen" | "scaled-to-zero" } | { state: "down"; minutes: number | null };

export function versionOperatorState(
  { pods, deployments }: Pick<Inputs, "pods" | "deployments">,
  now: number,
): OperatorState {
  const { namespace, name } = versionOperator;
  const deployment = findIn(deployments.items, namespace, name);
  if (deployment?.spec.replicas === 0) return { state: "scaled-to-zero" };
  const own = pods.items.filter(({ metadata }) => metadata.namespace === namespace && metadata.name.startsWith(name));
  if (own.some((pod) => conditionAt(pod, "Ready", "True"))) return { state: "running" };
  if (!deployment || !covers(pods, namespace)) return { state: "unseen" };
  const ages = own.map((pod) =>
    minutesSince(conditionOf(pod, "Ready")?.lastTransitionTime || pod.metadata.creationTimestamp, now),
  );
  return { state: "down", minutes: ages.length > 0 ? Math.min(...ages) : null };
}

/** `observedGeneration` moves only when the next pass over the manifests begins, which takes up to 4 minutes. */
const usualLagMinutes = 10;

/** In a usual lag the conditions and offers are current all the same. */
export function statusLag(version: ClusterVersion, { state }: OperatorState, now: number): "none" | "usual" | "stale" {
  if (version.status.observedGeneration >= version.metadata.generation) return "none";
  if (state === "down" || state === "scaled-to-zero") return "stale";
  const edits = version.metadata.managedFields.filter(({ fieldsV1 }) => fieldsV1["f:spec"]).map(({ time }) => time);
  // `oc get` leaves managed fields out.
  if (edits.length === 0 && state === "running") return "usual";
  // An edit that only removes a field, as --clear does, is not dated. The operator's answer to it is.
  const times = [...edits, conditionOf(version, "ReleaseAccepted")?.lastTransitionTime];
  return times.some((time) => minutesSince(time, now) < usualLagMinutes) ? "usual" : "stale";
}
