// Describes a drain that cannot go on, while the simulation still shows why.

import { surelyFailsOn } from "../../platform/images/pulls.ts";
import { countsOf } from "../../platform/workloads/budgets.ts";
import { groupBy } from "../../util/collections.ts";
import type { ModelBudget, ModelNode, ModelPod } from "../model/model.ts";
import type { CannotPull, NotCreated, Rejection, Unplaceable } from "../model/reasons.ts";
import { type BudgetStatus, type ClusterState, pullFaultOf, type SimNode, type SimPod } from "./cluster-state.ts";
import type { Controllers } from "./controllers.ts";
import type { Refusal } from "./eviction.ts";
import { filterFor } from "./filters.ts";
import { smallCluster } from "./scheduler.ts";

/** A pod that its budget is missing. */
export interface UnavailablePod {
  modelPod: ModelPod;
  why:
    | NotCreated
    | CannotPull
    | { kind: "not-ready" }
    | { kind: "no-node"; isReplacement: boolean; unplaceable?: Unplaceable };
  /** It was healthy until the rollout moved it. */
  displaced: boolean;
  /** What the nodes say against it, if it waits for one. */
  rejections: RejectingNodes[];
  /** The node that it runs on today, if that has been destroyed. */
  lostNode?: string;
}

export interface RejectingNodes {
  /** Absent for the nodes that it would fit on. */
  rejection?: Rejection;
  nodes: string[];
}

/** The rejections that a further node would not share. */
const shortages: Record<"room" | "separation", readonly Rejection["kind"][]> = {
  room: ["resource", "pod-limit", "volume-limit"],
  separation: ["anti-affinity", "spread", "host-port"],
};

export function isShortOf(what: keyof typeof shortages, { rejections }: UnavailablePod): boolean {
  return rejections.some(({ rejection }) => rejection && shortages[what].includes(rejection.kind));
}

export interface Stall {
  node: ModelNode;
  pool: string;
  /** Counts from 1, among all of the pool's nodes. */
  position: number;
  poolSize: number;
  /** It is in a paused pool. */
  deferred: boolean;
  /** `never`, `unhealthy` and `displaced` are the ways for a budget to be closed. A pod that `returns` is evicted in vain. */
  cause: Exclude<Refusal["kind"], "closed"> | "never" | "unhealthy" | "displaced" | "returns";
  pods: [ModelPod, ...ModelPod[]];
  budget?: ModelBudget;
  counts?: BudgetStatus;
  unavailable: UnavailablePod[];
  /** What would hold the same drain if this cause were gone. */
  behind?: Stall[];
}

type Diagnosis = Pick<Stall, "cause" | "budget" | "counts" | "unavailable">;

export function diagnose(state: ClusterState, controllers: Controllers, pod: SimPod, refusal: Refusal): Diagnosis {
  const { kind, budget } = refusal;
  if (kind === "no-room-to-migrate") return { cause: kind, unavailable: [waiting(state, pod, true)] };
  if (kind !== "closed") return { cause: kind, budget, counts: budget && state.statusOf(budget), unavailable: [] };
  const counts = state.statusOf(budget);
  const unavailable = budget.pods
    .filter(
      (modelPod) => modelPod.start !== "finished" && modelPod.start !== "leaving" && !state.podOf(modelPod)?.ready,
    )
    .map((modelPod) => unavailablePod(state, controllers, modelPod));
  const allowsWith = (returned: number): boolean => {
    const healthy = counts.currentHealthy + returned;
    return countsOf(budget.budget, { matching: healthy, healthy, scale: counts.expectedPods }).disruptionsAllowed > 0;
  };
  // Replicas that do not even exist count against a budget like unhealthy ones.
  const unmade = Math.max(0, counts.expectedPods - counts.currentHealthy - unavailable.length);
  const isGuard = pod.modelPod.role === "guard";
  if (!isGuard && (budget.allowsNone || !allowsWith(unavailable.length + unmade)))
    return { cause: "never", budget, counts, unavailable };
  const displaced = unavailable.filter((missing) => missing.displaced).length;
  const cause = isGuard || allowsWith(unavailable.length + unmade - displaced) ? "unhealthy" : "displaced";
  unavailable.sort((a, b) => (Number(b.displaced) - Number(a.displaced)) * (cause === "displaced" ? 1 : -1));
  return { cause, budget, counts, unavailable };
}

function unavailablePod(state: ClusterState, controllers: Controllers, modelPod: ModelPod): UnavailablePod {
  const pod = state.podOf(modelPod);
  const displaced = modelPod.health !== "failing" && modelPod.start === "placed";
  const fault = pod && displaced ? pullFaultOf(pod) : undefined;
  if (fault && pod?.host) {
    // Among many nodes other choices are not rehearsed, and one of them may hold the image.
    const choices = modelPod.replacement.eligible.nodes.length;
    const mayBeSpared = choices > smallCluster && 10 * (fault.holders?.size ?? 0) > choices;
    const certain = surelyFailsOn(fault, pod.host.node.object) && !mayBeSpared;
    return { modelPod, why: { kind: "cannot-pull", image: fault.image, certain }, displaced, rejections: [] };
  }
  if (pod?.host) return { modelPod, why: { kind: "not-ready" }, displaced: false, rejections: [] };
  if (pod) return waiting(state, pod, displaced);
  return { modelPod, why: controllers.obstacleTo(modelPod) ?? { kind: "not-replaced" }, displaced, rejections: [] };
}

function waiting(state: ClusterState, pod: SimPod, displaced: boolean): UnavailablePod {
  const { modelPod, isReplacement, unplaceable } = pod;
  const hosts = state.hosts.filter(({ exists }) => exists);
  const lostNode = modelPod.node && !state.hostOf(modelPod.node).exists ? modelPod.node.name : undefined;
  const rejections = unplaceable ? [] : rejectionsOf(state, pod, hosts);
  return { modelPod, why: { kind: "no-node", isReplacement, unplaceable }, displaced, rejections, lostNode };
}

export function rejectionsOf(state: ClusterState, pod: SimPod, hosts: readonly SimNode[]): RejectingNodes[] {
  const filter = filterFor(state, pod);
  const answers = hosts.map((host) => ({ node: host.node.name, rejection: filter(host) }));
  const alike = groupBy(answers, ({ rejection }) => `${rejection?.kind} ${rejection?.name}`).values();
  return [...alike].map((own) => ({ rejection: own[0].rejection, nodes: own.map(({ node }) => node) }));
}
