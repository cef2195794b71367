// The Eviction API, in its own order, and what operators do ahead of it.
import { letsUnreadyPodGo } from "../../platform/workloads/budgets.ts";
import type { ModelBudget } from "../model/model.ts";
import { type ClusterState, pullFaultOf, type SimPod } from "./cluster-state.ts";

export type Refusal =
  | { kind: "overlap" | "held" | "stale" | "sync-failed" | "closed"; budget: ModelBudget }
  | { kind: "unmigratable" | "no-room-to-migrate" | "overdue"; budget?: undefined };

const isBinding = ({ ruling }: ModelBudget): boolean => ruling?.stance !== "yields";

/** Of overlapping budgets, the one to change is the one that no operator would put back or relies on. */
function toChange(budgets: readonly ModelBudget[]): ModelBudget | undefined {
  const unowned = budgets.filter(({ budget }) => budget.metadata.ownerReferences.length === 0);
  return unowned.findLast(({ ruling }) => !ruling) ?? unowned.at(-1);
}

function isFirstToGo(state: ClusterState, { modelPod }: SimPod, { pods }: ModelBudget): boolean {
  return pods.every(
    (other) => other.start !== "placed" || other.node === modelPod.node || state.podOf(other)?.isReplacement === false,
  );
}

export function refusalOf(state: ClusterState, pod: SimPod): Refusal | undefined {
  const { modelPod, isReplacement } = pod;
  if (!isReplacement && modelPod.start === "overdue") return { kind: "overdue" };
  if (modelPod.vm?.fate === "stuck") return { kind: "unmigratable" };
  const isPending =
    modelPod.health === "failing" && modelPod.start === "placed" && modelPod.pod.status.phase === "Pending";
  if (isPending || pullFaultOf(pod) || (!isReplacement && modelPod.start === "finished")) return undefined;

  const { budgets } = modelPod;
  const [first] = budgets;
  if (!first) return undefined;
  // An operator that moves the pod or drops its budget gets past another's budget, but not past a second of that sort.
  const lasting = budgets.filter((facts) => isBinding(facts) || facts.ruling?.lingers);
  const budget = budgets.find(isBinding);
  if (lasting.length > 1 || budgets.filter((facts) => !isBinding(facts)).length > 1)
    return { kind: "overlap", budget: toChange(budgets) ?? budget ?? first };
  // KubeVirt's webhook starts the migration before any budget is asked, and the pod then ends by itself.
  if (!budget || modelPod.vm?.fate === "migrates") return undefined;
  if (budget.ruling?.stance === "holds")
    return budget.ruling.sparesFirstNode && isFirstToGo(state, pod, budget) ? undefined : { kind: "held", budget };
  const status = state.statusOf(budget);
  if (!pod.ready && letsUnreadyPodGo(budget.budget, status, state.model.modern)) return undefined;
  if (status.failure) return { kind: "sync-failed", budget };
  if (budget.stale) return { kind: "stale", budget };
  return status.disruptionsAllowed > 0 ? undefined : { kind: "closed", budget };
}
