// Describes a drain that cannot go on, while the world still shows why.
import { type BudgetCounts, countsOf } from "../../platform/workloads/budgets.ts";
import { troubleOf } from "../../platform/workloads/pod-trouble.ts";
import type { ModelBudget, ModelNode, ModelPod } from "../model/model.ts";
import type { ClusterState, SimPod } from "./cluster-state.ts";
import type { Controllers } from "./controllers.ts";
import type { Refusal } from "./eviction.ts";
import { explainNoFit } from "./scheduler.ts";

/** A pod that its budget is missing. */
export interface UnavailablePod {
  modelPod: ModelPod;
  /** A clause, such as "it is in CrashLoopBackOff". */
  why: string;
  /** It was healthy until the rollout moved it. */
  displaced: boolean;
  /** What the nodes say against it, if it waits for one. */
  rejections: string[];
}

export interface Stall {
  node: ModelNode;
  pool: string;
  /** Counts from 1, among all of the pool's nodes. */
  position: number;
  poolSize: number;
  /** It is in a paused pool. */
  deferred: boolean;
  /** `never`, `unhealthy` and `displaced` are the ways for a budget to be closed. */
  cause: Exclude<Refusal["kind"], "closed"> | "never" | "unhealthy" | "displaced";
  pods: [ModelPod, ...ModelPod[]];
  budget?: ModelBudget;
  counts?: BudgetCounts & { failure?: string };
  unavailable: UnavailablePod[];
}

export type Diagnosis = Pick<Stall, "cause" | "budget" | "counts" | "unavailable">;

export function diagnose(
  state: ClusterState,
  controllers: Controllers,
  pod: SimPod,
  { kind, budget }: Refusal,
): Diagnosis {
  if (kind === "no-room-to-migrate") return { cause: kind, unavailable: [waiting(state, pod, true)] };
  if (!budget || kind !== "closed")
    return {
      cause: kind === "closed" ? "never" : kind,
      budget,
      counts: budget && state.statusOf(budget),
      unavailable: [],
    };
  const counts = state.statusOf(budget);
  const members = budget.pods.filter(
    ({ start }) => start === "placed" || start === "pending" || start === "absent" || start === "overdue",
  );
  const unavailable = members
    .filter((modelPod) => !state.podOf(modelPod)?.ready)
    .map((modelPod) => unavailablePod(state, controllers, modelPod));
  const allowsWith = (returned: number): boolean => {
    const healthy = counts.currentHealthy + returned;
    return countsOf(budget.budget, { matching: healthy, healthy, scale: counts.expectedPods }).disruptionsAllowed > 0;
  };
  // Replicas that do not even exist count against a budget like unhealthy ones.
  const unmade = Math.max(0, counts.expectedPods - counts.currentHealthy - unavailable.length);
  const isGuard = pod.modelPod.role === "guard";
  if (!isGuard && !allowsWith(unavailable.length + unmade)) return { cause: "never", budget, counts, unavailable };
  const displaced = unavailable.filter((missing) => missing.displaced).length;
  const cause = isGuard || allowsWith(unavailable.length + unmade - displaced) ? "unhealthy" : "displaced";
  return {
    cause,
    budget,
    counts,
    unavailable: unavailable.sort(
      (a, b) => (Number(b.displaced) - Number(a.displaced)) * (cause === "displaced" ? 1 : -1),
    ),
  };
}

function unavailablePod(state: ClusterState, controllers: Controllers, modelPod: ModelPod): UnavailablePod {
  const pod = state.podOf(modelPod);
  const wasWell = modelPod.health !== "sick" && modelPod.start === "placed";
  if (!pod) {
    const why =
      modelPod.role === "lost"
        ? "it has no controller, so nothing replaces it"
        : (controllers.obstacleTo(modelPod) ?? "it is not replaced");
    return { modelPod, why, displaced: wasWell, rejections: [] };
  }
  if (!pod.host) return waiting(state, pod, wasWell);
  return {
    modelPod,
    why: `it ${troubleOf(modelPod.pod)?.text ?? "would not become ready"}`,
    displaced: false,
    rejections: [],
  };
}

function waiting(state: ClusterState, pod: SimPod, displaced: boolean): UnavailablePod {
  const { text, rejections } = explainNoFit(state, pod);
  const subject = pod.isReplacement ? "its replacement" : "it";
  return { modelPod: pod.modelPod, why: `no node can take ${subject} (${text})`, displaced, rejections };
}
