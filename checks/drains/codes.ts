import { qualifiedName } from "../../src/cluster/meta.ts";
import { code, type Observation } from "../../src/engine/codes.ts";
import type { Links } from "../../src/engine/faults.ts";
import { eachPod } from "../../src/engine/subjects.ts";
import type { BudgetCounts } from "../../src/platform/workloads/budgets.ts";
import type { Stall } from "../../src/rehearsal/simulation/stall.ts";
import type { ObjectRef } from "../../src/report/report.ts";

export const stallCodes = {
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
  returns: "drains/pod-keeps-returning",
} as const satisfies Record<Stall["cause"], string>;

export interface StallEvidence extends Partial<BudgetCounts>, Pick<Stall, "pool" | "position" | "poolSize"> {
  /** The code that it has, or would have if it were certain. */
  cause: (typeof stallCodes)[Stall["cause"]];
  node: string;
  nodes: string[];
  pods: string[];
  owner: string | null;
  workload: ObjectRef | null;
  unavailable: { pod: string; why: string }[];
  rehearsals: { stalled: number; total: number };
}

export const codes = {
  "drains/budget-allows-none": code<StallEvidence>(),
  "drains/budget-unhealthy": code<StallEvidence>(),
  "drains/replacement-cannot-start": code<StallEvidence>(),
  "drains/overlapping-budgets": code<StallEvidence>(),
  "drains/budget-sync-failed": code<StallEvidence>(),
  "drains/budget-stale": code<StallEvidence>(),
  "drains/operator-holds-budget": code<StallEvidence>(),
  "drains/vm-cannot-migrate": code<StallEvidence>(),
  "drains/pod-stuck-terminating": code<StallEvidence>(),
  "drains/pod-keeps-returning": code<StallEvidence>(),
  "drains/may-stall": code<StallEvidence>(),
  "drains/custom-finalizer": code<{ finalizer: string; pods: number }>(),
  "drains/eviction-denied": code<{ nodes: string[]; pods: number }>(),
  "drains/eviction-webhook": code<{ webhooks: string[] }>(),
  "drains/custom-scheduler": code<{ scheduler: string; pods: number }>(),
  "drains/vm-external-eviction": code<{ evictionStrategy: "External" }>(),
  "drains/waits-for-completion": code<{ pods: number }>(),
  "drains/node-pool-assumed": code<{ upgradeType: string; nodePools: string[]; typeAssumed: string[] }>(),
  "drains/budget-reopening": code<{ disruptionsAllowed: 0 }>(),
};
export type Found = Observation<typeof codes>;

/** By its cause, since a stall that is not certain has the same code whatever that is. */
export function linksOf({ cause, unavailable, budget, pods: [{ vm }] }: Stall): Links {
  const shows = ["drain-stalled", "budget-holds-drain"] as const;
  if (cause === "overdue") return { shows, symptomOf: ["node-not-ready", "pod-trouble"] };
  // One dead controller holds a budget for each node, database or machine. The same reason and fix are said once.
  const ruling = cause === "held" && budget?.ruling?.stance === "holds" ? budget.ruling : undefined;
  const holder = cause === "unmigratable" ? vm : ruling;
  if (holder?.remedy) return { shows, sharedCause: JSON.stringify([holder.reason, holder.remedy]) };
  if (cause !== "unhealthy") return { shows };
  // A closed budget is about the pods that it lacks, and not about the node whose drain it holds.
  const about = { node: [], pod: unavailable.map(({ modelPod }) => qualifiedName(modelPod.pod)) };
  const symptomOf = ["node-failing", "guard-budget-unsound", "pod-trouble"] as const;
  return { shows: ["budget-holds-drain"], symptomOf, about, parts: eachPod };
}
