// Describes a drain that cannot go on, while the world still shows why.
import { type BudgetCounts, countsOf } from "../../platform/workloads/budgets.ts";
import { troubleOf } from "../../platform/workloads/pod-trouble.ts";
import type { Actor, BudgetFacts, Site } from "../model/model.ts";
import type { Controllers } from "./controllers.ts";
import type { Refusal } from "./eviction.ts";
import { explainNoFit } from "./scheduler.ts";
import type { SimPod, World } from "./state.ts";

/** A pod that its budget is missing. */
export interface Absentee {
  actor: Actor;
  /** A clause, such as "it is in CrashLoopBackOff". */
  why: string;
  /** It was healthy until the rollout moved it. */
  displaced: boolean;
  /** What the nodes say against it, if it waits for one. */
  objections: string[];
}

export interface Stall {
  site: Site;
  pool: string;
  /** Counts from 1, among all of the pool's nodes. */
  position: number;
  poolSize: number;
  /** It is in a paused pool. */
  deferred: boolean;
  /** `never`, `unhealthy` and `displaced` are the ways for a budget to be closed. */
  cause: Exclude<Refusal["kind"], "closed"> | "never" | "unhealthy" | "displaced";
  actors: [Actor, ...Actor[]];
  budget?: BudgetFacts;
  counts?: BudgetCounts & { failure?: string };
  absentees: Absentee[];
}

export type Diagnosis = Pick<Stall, "cause" | "budget" | "counts" | "absentees">;

export function diagnose(world: World, controllers: Controllers, pod: SimPod, { kind, budget }: Refusal): Diagnosis {
  if (kind === "no-room-to-migrate") return { cause: kind, absentees: [waiting(world, pod, true)] };
  if (!budget || kind !== "closed")
    return {
      cause: kind === "closed" ? "never" : kind,
      budget,
      counts: budget && world.statusOf(budget),
      absentees: [],
    };
  const counts = world.statusOf(budget);
  const members = budget.actors.filter(
    ({ start }) => start === "placed" || start === "pending" || start === "absent" || start === "overdue",
  );
  const absentees = members
    .filter((actor) => !world.podOf(actor)?.ready)
    .map((actor) => absentee(world, controllers, actor));
  const allowsWith = (returned: number): boolean => {
    const healthy = counts.currentHealthy + returned;
    return countsOf(budget.budget, { matching: healthy, healthy, scale: counts.expectedPods }).disruptionsAllowed > 0;
  };
  // Replicas that do not even exist count against a budget like unhealthy ones.
  const unmade = Math.max(0, counts.expectedPods - counts.currentHealthy - absentees.length);
  const isGuard = pod.actor.role === "guard";
  if (!isGuard && !allowsWith(absentees.length + unmade)) return { cause: "never", budget, counts, absentees };
  const displaced = absentees.filter((missing) => missing.displaced).length;
  const cause = isGuard || allowsWith(absentees.length + unmade - displaced) ? "unhealthy" : "displaced";
  return {
    cause,
    budget,
    counts,
    absentees: absentees.sort((a, b) => (Number(b.displaced) - Number(a.displaced)) * (cause === "displaced" ? 1 : -1)),
  };
}

function absentee(world: World, controllers: Controllers, actor: Actor): Absentee {
  const pod = world.podOf(actor);
  const wasWell = actor.health !== "sick" && actor.start === "placed";
  if (!pod) {
    const why =
      actor.role === "lost"
        ? "it has no controller, so nothing replaces it"
        : (controllers.obstacleTo(actor) ?? "it is not replaced");
    return { actor, why, displaced: wasWell, objections: [] };
  }
  if (!pod.host) return waiting(world, pod, wasWell);
  return {
    actor,
    why: `it ${troubleOf(actor.pod)?.text ?? "would not become ready"}`,
    displaced: false,
    objections: [],
  };
}

function waiting(world: World, pod: SimPod, displaced: boolean): Absentee {
  const { text, objections } = explainNoFit(world, pod);
  const subject = pod.isReplacement ? "its replacement" : "it";
  return { actor: pod.actor, why: `no node can take ${subject} (${text})`, displaced, objections };
}
