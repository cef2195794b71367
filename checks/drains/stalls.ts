// Words for a stall: where, which pod, which budget, and why.

import { controllerOf, nameOf, qualifiedName } from "../../src/cluster/meta.ts";
import { ref } from "../../src/engine/check.ts";
import { doubtAbout } from "../../src/rehearsal/doubts.ts";
import type { Obstacle } from "../../src/rehearsal/forecast.ts";
import type { Stall } from "../../src/rehearsal/simulation/stall.ts";
import type { ObjectRef } from "../../src/report/report.ts";
import { listOf } from "../../src/util/wording.ts";
import { type Found, stallCodes } from "./codes.ts";
import { remedyFor } from "./remedies.ts";

/** `newNodes` names what might add a node, if anything. */
export function stallFinding(
  { stalls, certain, met }: Obstacle,
  variants: number,
  newNodes: string | undefined,
): Found {
  const stall = stalls.find(({ deferred }) => !deferred) ?? stalls[0];
  const { node, pool, position, poolSize, deferred, pods, counts } = stall;
  const doubt =
    doubtAbout(stall, newNodes) ??
    (certain ? undefined : `That depends on the scheduler's choices: it happens in ${met} of ${variants} rehearsals.`);
  const nodes = [...new Set(stalls.map((other) => other.node.name))];
  const workload = pods[0].workload?.ref;
  const later = nodes.filter((name) => name !== node.name);
  const sentences = [
    `${deferred ? "Once unpaused, the" : "The"} ${pool} pool ${doubt ? "may" : "would"} stop at ${node.name}, node ${position} of ${poolSize}.`,
    `${listOf(
      pods.map(({ pod }) => qualifiedName(pod)),
      3,
    )} ${stall.cause === "overdue" ? "does not go away" : "cannot be evicted"}: ${reasonFor(stall)}.`,
    workload && !pods[0].vm && `The pod's owner is ${workload.kind} ${workload.name}.`,
    ...stall.unavailable
      .slice(0, 2)
      .map(
        ({ modelPod, why, displaced }) =>
          `${nameOf(modelPod.pod)} ${displaced ? "would be" : "is"} unavailable: ${why}.`,
      ),
    later.length > 0 && `The same holds for ${listOf(later)}.`,
    doubt,
  ];
  return {
    code: doubt ? "drains/may-stall" : stallCodes[stall.cause],
    severity: doubt || deferred ? "warning" : "blocker",
    objects: [
      ...culpritsOf(stall),
      ...nodes.map((name) => ({ kind: "Node", name })),
      ...(workload && !pods[0].vm ? [workload] : []),
      ...pods.map(({ pod }) => ref("Pod", pod)).filter(() => stall.cause !== "overdue"),
    ],
    message: sentences.filter(Boolean).join(" "),
    remedy: remedyFor(stall),
    evidence: {
      cause: stallCodes[stall.cause],
      pool,
      node: node.name,
      position,
      poolSize,
      nodes,
      pods: pods.map(({ pod }) => qualifiedName(pod)),
      owner: ownerOf(stall) ?? null,
      workload: workload ?? null,
      ...(counts && {
        disruptionsAllowed: counts.disruptionsAllowed,
        currentHealthy: counts.currentHealthy,
        desiredHealthy: counts.desiredHealthy,
        expectedPods: counts.expectedPods,
      }),
      unavailable: stall.unavailable.map(({ modelPod, why }) => ({ pod: qualifiedName(modelPod.pod), why })),
      rehearsals: { stalled: met, total: variants },
    },
  };
}

function culpritsOf({ budget, cause, pods: [{ pod, vm, budgets }] }: Stall): [ObjectRef, ...ObjectRef[]] {
  const own = budgets
    .filter((other) => other !== budget && (cause === "overlap" || !budget))
    .map((other) => ref("PodDisruptionBudget", other.budget));
  if (budget) return [ref("PodDisruptionBudget", budget.budget), ...own];
  return vm
    ? [{ kind: "VirtualMachineInstance", namespace: pod.metadata.namespace, name: vm.name }, ...own]
    : [ref("Pod", pod)];
}

function ownerOf({ budget }: Stall): string | undefined {
  const owner = budget && (controllerOf(budget.budget) ?? budget.budget.metadata.ownerReferences[0]);
  return budget?.ruling?.operator ?? (owner && `${owner.kind} ${owner.name}`);
}

function reasonFor(stall: Stall): string {
  const { cause, budget, counts, pods } = stall;
  const [{ pod, vm, budgets, workload }] = pods;
  if (cause === "overdue")
    return `it should have ended at ${pod.metadata.deletionTimestamp}${pod.metadata.finalizers.length > 0 ? `, and has the finalizer ${listOf(pod.metadata.finalizers)}` : ""}`;
  if (!budget || !counts)
    return `virtual machine ${vm?.name} must live-migrate, and cannot${vm?.reason ? ` (${vm.reason})` : ""}`;
  const owner = ownerOf(stall);
  const named = `budget ${qualifiedName(budget.budget)}${owner ? `, which ${owner} owns,` : ""}`;
  if (cause === "overlap")
    return `budgets ${listOf(budgets.map((other) => qualifiedName(other.budget)))} all select it, and the Eviction API refuses such a pod whatever they allow`;
  if (cause === "held") return `${named} stays closed because ${budget.ruling?.reason}`;
  if (cause === "sync-failed") return `${named} cannot be worked out, and so allows nothing (${counts.failure})`;
  if (cause === "stale") return `the status of ${named} is not being kept up to date, and evictions go by it`;
  if (counts.expectedPods === 0)
    return `${named} expects no pods, and so allows nothing: ${workload ? "it sets neither minAvailable nor maxUnavailable" : "its pods have no controller to count replicas of"}`;
  const wants = `${named} wants ${counts.desiredHealthy} of ${Math.max(counts.expectedPods, counts.currentHealthy + stall.unavailable.length)} pods available`;
  return cause === "never"
    ? wants
    : `${wants}, and ${cause === "displaced" ? "by then has" : "has"} ${counts.currentHealthy}`;
}
