// Rehearses the rollout in several variants, and sorts its stalls into those that are certain and those that may be.
import type { Context } from "../engine/check.ts";
import { groupBy } from "../util/collections.ts";
import { contendedPartOf } from "./contention.ts";
import { buildModel } from "./model/build.ts";
import type { Model, ModelBudget, ModelPod, RehearsalInputs } from "./model/model.ts";
import { type Rehearsal, rehearse } from "./simulation/rollout.ts";
import type { Stall } from "./simulation/stall.ts";
import { Variant } from "./simulation/variants.ts";

/** All that one budget, or one pod that has none, holds up. */
export interface Obstacle {
  /** In the order that they are met, in the likeliest variant that meets any. */
  stalls: [Stall, ...Stall[]];
  /** The pools that it stops in any variant. */
  pools: Set<string>;
  /** In how many variants it holds a drain. */
  met: number;
  /** No likely choice avoids it. */
  certain: boolean;
}

export interface Forecast {
  model: Model;
  likeliest: Rehearsal;
  variants: number;
  obstacles: Obstacle[];
  /** Without the certain obstacles, every likely variant would still stall at one of the others. */
  stallsRegardless: boolean;
}

/** Its budget, or with none its pod. */
export const culpritOf = ({ budget, pods }: Stall): ModelBudget | ModelPod => budget ?? pods[0];

/** As many as the work allows. */
function variantsFor({ pods, nodes }: Model): number {
  if (!pods.some(({ budgets, vm, role }) => role === "owned" && (budgets.length > 0 || vm))) return 1;
  return Math.max(3, Math.min(48, Math.floor(12_000 / (pods.length + 2 * nodes.length))));
}

export function forecastFor(model: Model): Forecast {
  const likeliest = rehearse(model, new Variant(0));
  const contended = contendedPartOf(model, likeliest);
  const variants = variantsFor(contended.model);
  const isCovered = (stall: Stall): boolean => contended.covers(culpritOf(stall));
  const beyondChoice = likeliest.stalls.filter((stall) => !isCovered(stall));
  const obstacles = new Map<ModelBudget | ModelPod, Obstacle>();
  const holdersByVariant: (ModelBudget | ModelPod)[][] = [];
  for (let number = 0; number < variants; number++) {
    const variant = new Variant(number);
    const stalls =
      number === 0
        ? likeliest.stalls
        : [...beyondChoice, ...rehearse(contended.model, variant).stalls.filter(isCovered)];
    const byCulprit = groupBy(stalls, culpritOf);
    for (const [culprit, own] of byCulprit) {
      const obstacle = obstacles.get(culprit) ?? { stalls: own, pools: new Set(), met: 0, certain: number === 0 };
      obstacles.set(culprit, obstacle);
      obstacle.met++;
      for (const { pool } of own) obstacle.pools.add(pool);
    }
    if (!variant.isLikely) continue;
    for (const [culprit, obstacle] of obstacles) obstacle.certain &&= byCulprit.has(culprit);
    holdersByVariant.push(stalls.filter(({ deferred }) => !deferred).map(culpritOf));
  }
  const all = [...obstacles.values()];
  const alwaysStalls = holdersByVariant.every((holders) => holders.length > 0);
  // Choices may only decide which budget holds the drain. Then the likeliest ones stand for the rest.
  if (alwaysStalls && !all.some(({ certain, stalls }) => certain && !stalls[0].deferred)) {
    for (const obstacle of all) obstacle.certain ||= likeliest.stalls.includes(obstacle.stalls[0]);
  }
  const stallsRegardless = holdersByVariant.every((holders) => holders.some((one) => !obstacles.get(one)?.certain));
  return { model, likeliest, variants, obstacles: all, stallsRegardless };
}

const forecasts = new WeakMap<Context, Forecast>();

/** Several checks ask for it; it is worked out once for each judgement. */
export function forecastOf(inputs: RehearsalInputs, context: Context): Forecast {
  const forecast = forecasts.get(context) ?? forecastFor(buildModel(inputs, context));
  forecasts.set(context, forecast);
  return forecast;
}
