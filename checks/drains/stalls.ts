// Words for a stall: where, which pod, which budget, and why.

import { controllerOf, nameOf, qualifiedName } from "../../src/cluster/meta.ts";
import { type Observation, ref } from "../../src/engine/check.ts";
import { doubtAbout } from "../../src/rehearsal/doubts.ts";
import type { Obstacle } from "../../src/rehearsal/forecast.ts";
import type { Stall } from "../../src/rehearsal/simulation/stall.ts";
import type { ObjectRef } from "../../src/report/report.ts";
import { listOf } from "../../src/util/wording.ts";
import { remedyFor } from "./remedies.ts";

const codes: Record<Stall["cause"], string> = {
  never: "drains/budget-allows-none",
  unhealthy: "drains/budget-unhealthy",
  displaced: "drains/replacement-cannot-start",
  overlap: "drains/overlapping-budgets",
  "sync-failed": "drains/budget-sync-failed",
  stale: "drains/budget-stale",
  held: "drains/operator-holds-budget",
  unmigratable: "drains/vm-cannot-migrate",
  "no-room-to-migrate": "drains/vm-cannot-migrate",
  overdue: "drains/pod-stuck-terminating",
};

/** `newNodes` names what might add a node, if anything. */
export function stallFinding(
  { stalls, certain, met }: Obstacle,
  variants: number,
  newNodes: string | undefined,
): Observation {
  const stall = stalls.find(({ deferred }) => !deferred) ?? stalls[0];
  const { site, pool, position, poolSize, deferred, actors, counts } = stall;
  const doubt =
    doubtAbout(stall, newNodes) ??
    (certain ? undefined : `That depends on the scheduler's choices: it happens in ${met} of ${variants} rehearsals.`);
  const nodes = [...new Set(stalls.map((other) => other.site.name))];
  const workload = actors[0].workload?.ref;
  const later = nodes.filter((name) => name !== site.name);
  const sentences = [
    `${deferred ? "Once unpaused, the" : "The"} ${pool} pool ${doubt ? "may" : "would"} stop at ${site.name}, node ${position} of ${poolSize}.`,
    `${listOf(
      actors.map(({ pod }) => qualifiedName(pod)),
      3,
    )} ${stall.cause === "overdue" ? "does not go away" : "cannot be evicted"}: ${reasonFor(stall)}.`,
    workload && !actors[0].machine && `The pod's owner is ${workload.kind} ${workload.name}.`,
    ...stall.absentees
      .slice(0, 2)
      .map(({ actor, why, displaced }) => `${nameOf(actor.pod)} ${displaced ? "would be" : "is"} unavailable: ${why}.`),
    later.length > 0 && `The same holds for ${listOf(later)}.`,
    doubt,
  ];
  return {
    code: doubt ? "drains/may-stall" : codes[stall.cause],
    severity: doubt || deferred ? "warning" : "blocker",
    objects: [
      ...culpritsOf(stall),
      ...nodes.map((name) => ({ kind: "Node", name })),
      ...(workload && !actors[0].machine ? [workload] : []),
      ...actors.map(({ pod }) => ref("Pod", pod)).filter(() => stall.cause !== "overdue"),
    ],
    message: sentences.filter(Boolean).join(" "),
    remedy: remedyFor(stall),
    evidence: {
      cause: codes[stall.cause],
      pool,
      node: site.name,
      position,
      poolSize,
      nodes,
      pods: actors.map(({ pod }) => qualifiedName(pod)),
      owner: ownerOf(stall) ?? null,
      workload: workload ?? null,
      ...(counts && {
        disruptionsAllowed: counts.disruptionsAllowed,
        currentHealthy: counts.currentHealthy,
        desiredHealthy: counts.desiredHealthy,
        expectedPods: counts.expectedPods,
      }),
      unavailable: stall.absentees.map(({ actor, why }) => ({ pod: qualifiedName(actor.pod), why })),
      rehearsals: { stalled: met, total: variants },
    },
  };
}

function culpritsOf({ budget, cause, actors: [{ pod, machine, budgets }] }: Stall): [ObjectRef, ...ObjectRef[]] {
  const own = budgets
    .filter((other) => other !== budget && (cause === "overlap" || !budget))
    .map((other) => ref("PodDisruptionBudget", other.budget));
  if (budget) return [ref("PodDisruptionBudget", budget.budget), ...own];
  return machine
    ? [{ kind: "VirtualMachineInstance", namespace: pod.metadata.namespace, name: machine.name }, ...own]
    : [ref("Pod", pod)];
}

function ownerOf({ budget }: Stall): string | undefined {
  const owner = budget && (controllerOf(budget.budget) ?? budget.budget.metadata.ownerReferences[0]);
  return budget?.ruling?.operator ?? (owner && `${owner.kind} ${owner.name}`);
}

function reasonFor(stall: Stall): string {
  const { cause, budget, counts, actors } = stall;
  const [{ pod, machine, budgets, workload }] = actors;
  if (cause === "overdue")
    return `it should have ended at ${pod.metadata.deletionTimestamp}${pod.metadata.finalizers.length > 0 ? `, and has the finalizer ${listOf(pod.metadata.finalizers)}` : ""}`;
  if (!budget || !counts)
    return `virtual machine ${machine?.name} must live-migrate, and cannot${machine?.reason ? ` (${machine.reason})` : ""}`;
  const owner = ownerOf(stall);
  const named = `budget ${qualifiedName(budget.budget)}${owner ? `, which ${owner} owns,` : ""}`;
  if (cause === "overlap")
    return `budgets ${listOf(budgets.map((other) => qualifiedName(other.budget)))} all select it, and the Eviction API refuses such a pod whatever they allow`;
  if (cause === "held") return `${named} stays closed because ${budget.ruling?.reason}`;
  if (cause === "sync-failed") return `${named} cannot be worked out, and so allows nothing (${counts.failure})`;
  if (cause === "stale") return `the status of ${named} is not being kept up to date, and evictions go by it`;
  if (counts.expectedPods === 0)
    return `${named} expects no pods, and so allows nothing: ${workload ? "it sets neither minAvailable nor maxUnavailable" : "its pods have no controller to count replicas of"}`;
  const wants = `${named} wants ${counts.desiredHealthy} of ${Math.max(counts.expectedPods, counts.currentHealthy + stall.absentees.length)} pods available`;
  return cause === "never"
    ? wants
    : `${wants}, and ${cause === "displaced" ? "by then has" : "has"} ${counts.currentHealthy}`;
}
