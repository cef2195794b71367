// Which pods a drain waits for, and which of them it can never be rid of.

import { isFinished, mirrorPodAnnotation, type Pod } from "../../cluster/inputs/pods.ts";
import { conditionAt } from "../../cluster/meta.ts";
import { drainRuleOf } from "../../platform/nodes/node-pools.ts";
import type { Model, ModelNode, ModelPod } from "./model.ts";

/** One attempt to drain lasts this long. The next lists the node's pods anew. */
export const drainAttemptSeconds = 90;

/** A DaemonSet's pod is skipped by its phase: a Failed one is waited for, and a terminating one that runs is not. */
export function isDrained({ role, pod }: ModelPod): boolean {
  return role !== "resident" || (isFinished(pod) && !(mirrorPodAnnotation in pod.metadata.annotations));
}

/** Cluster API's drain of a node that it replaces leaves out labelled pods, and those that a dead kubelet cannot end. */
export function isLeftOn({ pod, start }: ModelPod, { successor, object }: ModelNode): boolean {
  if (!successor) return false;
  return (
    drainRuleOf(pod) !== undefined || (start === "overdue" && conditionAt(object, "Ready", "Unknown") !== undefined)
  );
}

/** How long a pod takes to stop. Its grace period is only a ceiling; a preStop sleep is also a floor. */
export function stopSecondsOf({ spec }: Pod): { least: number; most: number } {
  const most = spec.terminationGracePeriodSeconds ?? 30;
  const sleeps = [...spec.containers, ...spec.initContainers].map(({ lifecycle }) => lifecycle.preStop.sleep.seconds);
  return { least: Math.min(most, Math.max(0, ...sleeps)), most };
}

/** Whether each attempt may time out on this pod, and leave its replacement on the node for the next. */
export function keepsReturning(modelPod: ModelPod, node: ModelNode, { releaseNamespaces }: Model): boolean {
  const { pod, owner, replacement, podSets } = modelPod;
  const { eligible, hostPorts, exclusivePvcs, relations, requests } = replacement;
  // A StatefulSet replaces a pod only once it is gone, and that ends the attempt.
  if (!eligible.toleratesCordon || owner?.manner !== "replicas" || modelPod.refusal || owner.refusal) return false;
  const { least, most } = stopSecondsOf(pod);
  // The release's own pods, such as routers, are known to stop well within their long grace periods.
  if ((releaseNamespaces.has(pod.metadata.namespace) ? least : most) <= drainAttemptSeconds) return false;
  // The replacement has to fit beside the pod that is still stopping.
  return (
    !eligible.rejections[node.index] &&
    hostPorts.length + exclusivePvcs.length === 0 &&
    !relations.antiAffinities.some(({ podSet }) => podSets.includes(podSet)) &&
    requests.every(({ resource, amount }) => 2 * amount <= (node.allocatable[resource] ?? 0))
  );
}
