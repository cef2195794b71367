// What could let a rehearsed stall through after all.

import type { Pod } from "../cluster/inputs/pods.ts";
import type { Context } from "../engine/check.ts";
import type { ModelPod, RehearsalInputs } from "./model/model.ts";
import type { Stall } from "./simulation/stall.ts";

/** What might give a pod that fits nowhere a new node. */
export function newNodeSource(
  { clusterAutoscalers, machineAutoscalers, nodes }: RehearsalInputs,
  { topology }: Context,
): string | undefined {
  if (topology === "External") return "A NodePool that replaces its nodes";
  const limit = clusterAutoscalers.items[0]?.spec.resourceLimits.maxNodesTotal;
  const halves = [clusterAutoscalers, machineAutoscalers];
  // It takes both kinds to add a node.
  const mayRun =
    halves.some(({ items }) => items.length > 0) &&
    halves.every(({ items, shortfall }) => items.length > 0 || shortfall);
  return mayRun && !(limit && limit <= nodes.items.length) ? "The cluster autoscaler" : undefined;
}

export function hasOwnScheduler({ spec }: Pod): boolean {
  return spec.schedulerName !== "" && spec.schedulerName !== "default-scheduler";
}

/** A pod that has long been Pending shows that nothing is coming to its aid. */
function couldServe({ health, start }: ModelPod): boolean {
  return health === "starting" || (health === "healthy" && start !== "pending");
}

export function doubtAbout({ cause, unavailable, counts }: Stall, newNodes: string | undefined): string | undefined {
  const orphan =
    cause === "displaced" && unavailable.find(({ modelPod }) => modelPod.role === "lost" && modelPod.workload);
  if (orphan)
    return `The owner of ${orphan.modelPod.pod.metadata.name} no longer exists, so its pods may be collected first.`;
  const waiting =
    cause === "never"
      ? []
      : unavailable.filter(({ rejections, modelPod }) => rejections.length > 0 && couldServe(modelPod));
  if (counts && counts.currentHealthy + waiting.length <= counts.desiredHealthy) return undefined;
  const own = waiting.find(({ modelPod }) => hasOwnScheduler(modelPod.pod));
  if (own) return `Its scheduler, ${own.modelPod.pod.spec.schedulerName}, may decide otherwise.`;
  // A new node brings room, but neither another node's disk nor a label that no node has.
  const wantsRoom = waiting.some(({ rejections }) =>
    rejections.some((rejection) => /^lacks (?!the)|limit of|port in use|anti-affinity|topology spread/.test(rejection)),
  );
  return newNodes && wantsRoom ? `${newNodes} might add a node in time; that cannot be known.` : undefined;
}
