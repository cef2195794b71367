// The Eviction API gives only its first reason to refuse. The others are found by taking that one away and asking again.
import { groupBy } from "../../util/collections.ts";
import type { ModelPod } from "../model/model.ts";
import type { ClusterState, SimPod } from "./cluster-state.ts";
import { type Refusal, refusalOf } from "./eviction.ts";

interface Refused {
  pod: SimPod;
  refusal: Refusal;
}

/** One for each reason and budget, but for that of the first pod. */
export function furtherRefusals(state: ClusterState, refused: readonly Refused[]): Refused[] {
  const all = refused.flatMap(({ pod, refusal }) =>
    withFurther(state, pod, refusal).map((each) => ({ pod, refusal: each })),
  );
  const alike = groupBy(all, ({ refusal }) => `${refusal.kind} ${refusal.budget?.index}`).values();
  return [...alike].map(([first]) => first).slice(1);
}

function withFurther(state: ClusterState, pod: SimPod, refusal: Refusal): Refusal[] {
  const further = without(refusal, pod.modelPod).flatMap((modelPod) => {
    const changed = { ...pod, modelPod };
    const next = refusalOf(state, changed);
    return next ? withFurther(state, changed, next) : [];
  });
  return [refusal, ...further];
}

/** The pod as it might be with that reason gone. Of overlapping budgets, any one may be the one that stays. */
function without({ kind, budget }: Refusal, modelPod: ModelPod): ModelPod[] {
  if (kind === "overlap") return modelPod.budgets.map((kept) => ({ ...modelPod, budgets: [kept] }));
  if (kind === "stale") return [{ ...modelPod, budgets: [{ ...budget, stale: false }] }];
  if (!budget && kind !== "overdue" && modelPod.vm) return [{ ...modelPod, vm: undefined }];
  return [];
}
