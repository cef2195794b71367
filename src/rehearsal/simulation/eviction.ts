// The Eviction API, in its own order, and what operators do ahead of it.
import { letsUnreadyPodGo } from "../../platform/workloads/budgets.ts";
import type { ModelBudget } from "../model/model.ts";
import type { ClusterState, SimPod } from "./cluster-state.ts";

export type Refusal =
  | { kind: "overlap" | "held" | "stale" | "sync-failed" | "closed"; budget: ModelBudget }
  | { kind: "unmigratable" | "no-room-to-migrate" | "overdue"; budget?: undefined };

const isBinding = ({ ruling }: ModelBudget): boolean => ruling?.stance !== "yields";

/** Of overlapping budgets, the one to change is the one that no operator would put back or relies on. */
const isUsers = ({ ruling, budget }: ModelBudget): boolean => !ruling && budget.metadata.ownerReferences.length === 0;

export function refusalOf(state: ClusterState, pod: SimPod): Refusal | undefined {
  const { modelPod, isReplacement } = pod;
  if (!isReplacement && modelPod.start === "overdue") return { kind: "overdue" };
  if (modelPod.vm?.fate === "stuck") return { kind: "unmigratable" };
  const isPending =
    modelPod.health === "failing" && modelPod.start === "placed" && modelPod.pod.status.phase === "Pending";
  if (isPending || (!isReplacement && modelPod.start === "finished")) return undefined;

  const budget = modelPod.budgets.find(isBinding);
  if (!budget) return undefined;
  if (modelPod.budgets.some((other) => other !== budget && (isBinding(other) || other.ruling?.lingers))) {
    return { kind: "overlap", budget: modelPod.budgets.findLast(isUsers) ?? budget };
  }
  if (budget.ruling?.stance === "holds") return { kind: "held", budget };
  const status = state.statusOf(budget);
  if (!pod.ready && letsUnreadyPodGo(budget.budget, status, state.model.modern)) return undefined;
  if (status.failure) return { kind: "sync-failed", budget };
  if (budget.stale) return { kind: "stale", budget };
  return status.disruptionsAllowed > 0 ? undefined : { kind: "closed", budget };
}
