// What could let a rehearsed stall through after all.

import type { Node } from "../cluster/inputs/nodes.ts";
import { isReady, type Pod } from "../cluster/inputs/pods.ts";
import type { Context } from "../engine/check.ts";
import { drainAttemptSeconds, stopSecondsOf } from "./model/drained-pods.ts";
import { isRecent } from "./model/health.ts";
import type { Model, ModelPod, RehearsalInputs } from "./model/model.ts";
import { isShortOf, type Stall } from "./simulation/stall.ts";

export type NewNodeSource = "autoscaler" | "node-pool";

export type Doubt =
  | { kind: NewNodeSource }
  | { kind: "stops-sooner" | "lands-elsewhere" | "may-pull" }
  | { kind: "operator"; message: string }
  | { kind: "orphan"; pod: string }
  | { kind: "custom-scheduler"; name: string }
  | { kind: "choices"; met: number; variants: number };

/** What might give a pod that fits nowhere a new node. */
export function newNodeSource(inputs: RehearsalInputs, { topology }: Context): NewNodeSource | undefined {
  if (topology === "External") return "node-pool";
  const { clusterAutoscalers, machineAutoscalers, nodes } = inputs;
  const limit = clusterAutoscalers.items[0]?.spec.resourceLimits.maxNodesTotal;
  const halves = [clusterAutoscalers, machineAutoscalers];
  // It takes both kinds to add a node.
  const mayRun =
    halves.some(({ items }) => items.length > 0) &&
    halves.every(({ items, shortfall }) => items.length > 0 || shortfall);
  return mayRun && !(limit && limit <= nodes.items.length) ? "autoscaler" : undefined;
}

export function hasOwnScheduler({ spec }: Pod): boolean {
  return spec.schedulerName !== "" && spec.schedulerName !== "default-scheduler";
}

/** A pod that has long been Pending shows that nothing is coming to its aid. */
function couldServe({ health, start }: ModelPod): boolean {
  return health === "starting" || (health === "healthy" && start !== "pending");
}

function doubtAboutReturn({ pod, replacement }: ModelPod): Doubt | undefined {
  if (stopSecondsOf(pod).least <= drainAttemptSeconds) return { kind: "stops-sooner" };
  return replacement.eligible.nodes.length > 1 ? { kind: "lands-elsewhere" } : undefined;
}

/** Whether a pod that is on its way may come up on this node, under a budget that would never let it leave. */
export function mayYetBeHeld({ budgets }: Model, node: Node, now: number): boolean {
  const mayArrive = ({ pod, start, node: host, replacement }: ModelPod): boolean => {
    const isNew = !isReady(pod) && isRecent(pod.metadata.creationTimestamp, now);
    if (start === "placed") return isNew && host?.object === node;
    const isAwaited = start === "absent" || start === "leaving" || (start === "pending" && isNew);
    return isAwaited && replacement.eligible.nodes.some(({ object }) => object === node);
  };
  return budgets.some(({ allowsNone, ruling, pods }) => allowsNone && !ruling && pods.some(mayArrive));
}

export function doubtAbout(
  { cause, unavailable, counts, pods, budget }: Stall,
  newNodes?: NewNodeSource,
): Doubt | undefined {
  if (cause === "returns") return doubtAboutReturn(pods[0]);
  const message = cause === "overlap" ? undefined : budget?.ruling?.doubt;
  if (message) return { kind: "operator", message };
  const orphan = unavailable.find(({ modelPod }) => modelPod.role === "lost" && modelPod.workload);
  if (orphan && cause === "displaced") return { kind: "orphan", pod: orphan.modelPod.pod.metadata.name };
  if (cause === "never") return undefined;
  const mayPull = unavailable.filter(({ why }) => why.kind === "cannot-pull" && !why.certain).length;
  if (counts && mayPull > 0 && counts.currentHealthy + mayPull > counts.desiredHealthy) return { kind: "may-pull" };
  const waiting = unavailable.filter(({ rejections, modelPod }) => rejections.length > 0 && couldServe(modelPod));
  if (counts && counts.currentHealthy + waiting.length <= counts.desiredHealthy) return undefined;
  const own = waiting.find(({ modelPod }) => hasOwnScheduler(modelPod.pod));
  if (own) return { kind: "custom-scheduler", name: own.modelPod.pod.spec.schedulerName };
  // A new node brings room, but neither another node's disk nor a label that no node has.
  const wantsNode = waiting.some((pod) => isShortOf("room", pod) || isShortOf("separation", pod));
  return newNodes && wantsNode ? { kind: newNodes } : undefined;
}
