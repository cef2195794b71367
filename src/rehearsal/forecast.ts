// Rehearses the rollout in several variants, and sorts its stalls into those that are certain and those that may be.
import { covers, type Reading } from "../cluster/reading.ts";
import type { Context } from "../engine/check.ts";
import { groupBy } from "../util/collections.ts";
import { contendedPartOf } from "./contention.ts";
import { buildModel, withBudgetsOf } from "./model/build.ts";
import type { Model, ModelBudget, ModelPod, RehearsalInputs } from "./model/model.ts";
import { differOnlyInAllowance, type Origin } from "./model/reuse.ts";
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
  /** No likely choice avoids it, so it blocks. */
  certain: boolean;
  /** Not even a far-fetched choice does, so it may pause a pool. */
  unavoidable: boolean;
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
  const likelyRuns: Stall[][] = [];
  const metInLikely = new Map<ModelBudget | ModelPod, number>();
  for (let number = 0; number < variants; number++) {
    const variant = new Variant(number);
    const stalls =
      number === 0
        ? likeliest.stalls
        : [...beyondChoice, ...rehearse(contended.model, variant).stalls.filter(isCovered)];
    const byCulprit = groupBy(stalls, culpritOf);
    for (const [culprit, own] of byCulprit) {
      const obstacle = obstacles.get(culprit) ?? {
        stalls: own,
        pools: new Set(),
        met: 0,
        certain: false,
        unavoidable: false,
      };
      obstacles.set(culprit, obstacle);
      obstacle.met++;
      if (variant.isLikely) metInLikely.set(culprit, (metInLikely.get(culprit) ?? 0) + 1);
      for (const { pool } of own) obstacle.pools.add(pool);
    }
    if (variant.isLikely) likelyRuns.push(stalls);
  }
  const all = [...obstacles.values()];
  for (const [culprit, obstacle] of obstacles) {
    obstacle.certain = metInLikely.get(culprit) === likelyRuns.length;
    obstacle.unavoidable = obstacle.met === variants;
  }
  // Choices may only decide which budget holds the drain. Then the likeliest ones stand for the rest.
  const alwaysStalls = likelyRuns.every((stalls) => stalls.some(({ deferred }) => !deferred));
  if (alwaysStalls && !all.some(({ certain, stalls }) => certain && !stalls[0].deferred)) {
    const holders = new Set(likelyRuns[0]?.map(culpritOf));
    for (const [culprit, obstacle] of obstacles) obstacle.certain ||= holders.has(culprit);
  }
  const stallsRegardless = likelyRuns.every((stalls) =>
    stalls.some((stall) => !stall.deferred && !obstacles.get(culpritOf(stall))?.certain),
  );
  return { model, likeliest, variants, obstacles: all, stallsRegardless };
}

/** A budget looks shut when the pods that would open it were not read. */
function withoutUnseenPods(forecast: Forecast, read: Reading<unknown>): Forecast {
  const isPartlySeen = ({ budget: { metadata, status }, pods }: ModelBudget): boolean =>
    !covers(read, metadata.namespace) && pods.length < status.currentHealthy;
  const obstacles = forecast.obstacles.filter(({ stalls: [{ budget }] }) => !budget || !isPartlySeen(budget));
  return { ...forecast, obstacles };
}

const forecasts = new WeakMap<Context, Origin & { forecast: Forecast }>();

/** Several checks ask for it; it is worked out once for each judgement. */
export function forecastOf(inputs: RehearsalInputs, context: Context): Forecast {
  const known = forecasts.get(context);
  if (known) return known.forecast;
  const model = inheritedModel({ inputs, context }) ?? buildModel(inputs, context);
  const forecast = withoutUnseenPods(forecastFor(model), inputs.pods);
  forecasts.set(context, { inputs, context, forecast });
  return forecast;
}

/** A large cluster has no room for two models, so the earlier one is taken over or let go. Only the charts ask for it again. */
function inheritedModel(origin: Origin): Model | undefined {
  const { inputs, context } = origin;
  const earlier = context.follows && forecasts.get(context.follows);
  if (!earlier) return undefined;
  forecasts.delete(earlier.context);
  return differOnlyInAllowance(earlier, origin) ? withBudgetsOf(earlier.forecast.model, inputs, context) : undefined;
}
