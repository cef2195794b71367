// The Eviction API, in its own order, and what operators do ahead of it.
import { letsUnreadyPodGo } from "../../platform/workloads/budgets.ts";
import type { BudgetFacts } from "../model/model.ts";
import type { SimPod, World } from "./state.ts";

export type Refusal =
  | { kind: "overlap" | "held" | "stale" | "sync-failed" | "closed"; budget: BudgetFacts }
  | { kind: "unmigratable" | "no-room-to-migrate" | "overdue"; budget?: undefined };

const isBinding = ({ ruling }: BudgetFacts): boolean => ruling?.stance !== "yields";

/** Of overlapping budgets, the one to change is the one that no operator would put back or relies on. */
const isUsers = ({ ruling, budget }: BudgetFacts): boolean => !ruling && budget.metadata.ownerReferences.length === 0;

export function refusalOf(world: World, pod: SimPod): Refusal | undefined {
  const { actor, isReplacement } = pod;
  if (!isReplacement && actor.start === "overdue") return { kind: "overdue" };
  if (actor.machine?.fate === "stuck") return { kind: "unmigratable" };
  const isPending = actor.health === "sick" && actor.start === "placed" && actor.pod.status.phase === "Pending";
  if (isPending || (!isReplacement && actor.start === "finished")) return undefined;

  const budget = actor.budgets.find(isBinding);
  if (!budget) return undefined;
  if (actor.budgets.some((other) => other !== budget && (isBinding(other) || other.ruling?.lingers))) {
    return { kind: "overlap", budget: actor.budgets.findLast(isUsers) ?? budget };
  }
  if (budget.ruling?.stance === "holds") return { kind: "held", budget };
  const status = world.statusOf(budget);
  if (!pod.ready && letsUnreadyPodGo(budget.budget, status, world.scene.modern)) return undefined;
  if (status.failure) return { kind: "sync-failed", budget };
  if (budget.stale) return { kind: "stale", budget };
  return status.disruptionsAllowed > 0 ? undefined : { kind: "closed", budget };
}
