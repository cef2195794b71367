// The Eviction API, in its own order, and what operators do ahead of it.
import { letsUnreadyPodGo } from "../platform/budgets.ts";
import type { BudgetFacts } from "./scene.ts";
import type { SimPod, World } from "./world.ts";

export type Refusal =
  | { kind: "overlap" | "held" | "stale" | "sync-failed" | "closed"; budget: BudgetFacts }
  | { kind: "unmigratable" | "no-room-to-migrate" | "overdue"; budget?: undefined };

const yields = ({ ruling }: BudgetFacts): boolean => ruling?.stance === "yields";

export function refusalOf(world: World, pod: SimPod): Refusal | undefined {
  const { actor, isReplacement } = pod;
  if (!isReplacement && actor.start === "overdue") return { kind: "overdue" };
  if (actor.machine?.fate === "stuck") return { kind: "unmigratable" };
  const isPending = actor.health === "sick" && actor.start === "placed" && actor.pod.status.phase === "Pending";
  if (isPending || (!isReplacement && actor.start === "finished")) return undefined;

  const budgets = actor.budgets.some(yields) ? actor.budgets.filter((facts) => !yields(facts)) : actor.budgets;
  const budget = budgets[0];
  if (!budget) return undefined;
  if (budgets.length > 1) return { kind: "overlap", budget };
  if (budget.ruling?.stance === "holds") return { kind: "held", budget };
  const status = world.statusOf(budget);
  if (!pod.ready && letsUnreadyPodGo(budget.budget, status, world.scene.modern)) return undefined;
  if (status.failure) return { kind: "sync-failed", budget };
  if (budget.stale) return { kind: "stale", budget };
  return status.disruptionsAllowed > 0 ? undefined : { kind: "closed", budget };
}
