// The Deployments, DaemonSets and StatefulSets that an update rolls out anew, and how each of them rolls.

import { isFinished, type Pod } from "../../cluster/inputs/pods.ts";
import type { Strategy, Template } from "../../cluster/inputs/workloads.ts";
import { controllerOf, type KubeObject } from "../../cluster/meta.ts";
import type { Inputs } from "../../cluster/snapshot.ts";
import type { ObjectRef } from "../../report/report.ts";
import { groupBy } from "../../util/collections.ts";
import { type PlatformInputs, releaseNamespaces } from "./platform-pods.ts";

export const workloadInputs = ["pods", "namespaces", "operators", "deployments", "daemonSets", "statefulSets"] as const;
export type WorkloadInputs = PlatformInputs & Pick<Inputs, (typeof workloadInputs)[number]>;

export interface PlatformWorkload {
  ref: Required<ObjectRef> & { kind: "Deployment" | "DaemonSet" | "StatefulSet" };
  template: Template;
  /** A DaemonSet has none. */
  replicas?: number;
  strategy?: Strategy;
  /** The unfinished ones, of any revision. */
  pods: Pod[];
}

/** What OLM, Helm or Argo CD put into a namespace of the release is not the release's. OLM runs one part of it. */
function isAddOn({ metadata: { labels } }: KubeObject): boolean {
  return (
    (labels["olm.owner"] ?? "packageserver") !== "packageserver" ||
    labels["app.kubernetes.io/managed-by"] === "Helm" ||
    "argocd.argoproj.io/instance" in labels
  );
}

/** A ReplicaSet is called after its Deployment, and a hash. */
function ownerKey(pod: Pod): string {
  const { kind = "", name = "" } = controllerOf(pod) ?? {};
  const owner = kind === "ReplicaSet" ? `Deployment ${name.replace(/-[^-]+$/, "")}` : `${kind} ${name}`;
  return `${pod.metadata.namespace} ${owner}`;
}

export function platformWorkloadsOf(inputs: WorkloadInputs): PlatformWorkload[] {
  const namespaces = releaseNamespaces(inputs);
  const isInside = ({ metadata }: KubeObject): boolean => namespaces.has(metadata.namespace);
  const pods = groupBy(
    inputs.pods.items.filter((pod) => isInside(pod) && !isFinished(pod)),
    ownerKey,
  );
  function judged(
    kind: PlatformWorkload["ref"]["kind"],
    object: KubeObject & { spec: { template?: Template; replicas?: number } },
    strategy?: Strategy,
  ): PlatformWorkload[] {
    const { namespace, name, deletionTimestamp } = object.metadata;
    const { template, replicas } = object.spec;
    if (!isInside(object) || !template || replicas === 0 || deletionTimestamp || isAddOn(object)) return [];
    const own = pods.get(`${namespace} ${kind} ${name}`) ?? [];
    return [{ ref: { kind, namespace, name }, template, replicas, strategy, pods: own }];
  }
  const keyOf = ({ ref }: PlatformWorkload): string => `${ref.namespace} ${ref.name} ${ref.kind}`;
  return [
    ...inputs.deployments.items.flatMap((one) => judged("Deployment", one, one.spec.strategy)),
    ...inputs.daemonSets.items.flatMap((one) => judged("DaemonSet", one, one.spec.updateStrategy)),
    ...inputs.statefulSets.items.flatMap((one) => judged("StatefulSet", one)),
  ].sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
}

/** How many pods a rollout may have above its replicas, and how many of those may be unavailable. */
export interface Pace {
  surge: number;
  unavailable: number;
}

export function paceOf({ ref: { kind }, strategy }: { ref: ObjectRef; strategy?: Strategy }, replicas: number): Pace {
  if (strategy?.type === "Recreate") return { surge: 0, unavailable: replicas };
  if (!strategy || strategy.type === "OnDelete") return { surge: 0, unavailable: 1 };
  const isDeployment = kind === "Deployment";
  const { maxSurge = isDeployment ? "25%" : 0, maxUnavailable = isDeployment ? "25%" : 1 } = strategy.rollingUpdate;
  const scaled = (value: number | string): number =>
    typeof value === "number" ? value : (Number.parseInt(value, 10) * replicas) / 100 || 0;
  const surge = Math.ceil(scaled(maxSurge));
  // A DaemonSet that surges stops no pod before its successor is ready.
  const unavailable = isDeployment ? Math.floor(scaled(maxUnavailable)) : surge ? 0 : Math.ceil(scaled(maxUnavailable));
  return { surge, unavailable: surge + unavailable === 0 ? 1 : unavailable };
}
