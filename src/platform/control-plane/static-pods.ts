// An operator brings a revision to one master at a time: an installer pod writes the manifest, and the kubelet then
// starts the static pod and mirrors it to the API server.

import type { RevisionStatus } from "../../cluster/inputs/operators.ts";
import { mirrorPodAnnotation, type Pod } from "../../cluster/inputs/pods.ts";
import { controllerOf, nameOf } from "../../cluster/meta.ts";
import type { GuardSet } from "./guards.ts";

/** The name of its ClusterOperator. */
export type Operand = GuardSet["operator"];

export function isMirrorPod(pod: Pod): boolean {
  return mirrorPodAnnotation in pod.metadata.annotations || controllerOf(pod)?.kind === "Node";
}

export function staticPodName(operand: Operand, node: string): string {
  return `${operand === "kube-scheduler" ? "openshift-" : ""}${operand}-${node}`;
}

export function installedRevision(pod: Pod): number | undefined {
  const revision = /^installer-(\d+)-/.exec(nameOf(pod))?.[1];
  return revision === undefined ? undefined : Number(revision);
}

/** The pod did start, and failed. */
export function hasFallenBack({ lastFailedReason, lastFailedRevision, targetRevision }: RevisionStatus): boolean {
  return lastFailedReason.startsWith("OperandFailed") && lastFailedRevision >= targetRevision;
}

export interface MissingPod {
  namespace: string;
  revision: number;
  node: string;
}

/** The pods that an operator's message says never started. */
export function missingPodsIn(message = ""): MissingPod[] {
  return [...message.matchAll(/in namespace: "([^"]+)" for revision: (\d+) on node: "([^"]+)" didn't show up/g)].map(
    ([, namespace = "", revision, node = ""]) => ({ namespace, revision: Number(revision), node }),
  );
}
