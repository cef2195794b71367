// The rehearsal, node by node.
import { findNamed, qualifiedName } from "../cluster/meta.ts";
import type { Inputs } from "../cluster/snapshot.ts";
import type { Context } from "../engine/check.ts";
import { isRequiredForUpgrade } from "../platform/nodes/pools.ts";
import type { Plan, PoolPlan, Step } from "../report/plan.ts";
import type { Report } from "../report/report.ts";
import { groupBy } from "../util/collections.ts";
import { type Forecast, forecastOf } from "./forecast.ts";
import { largestMaxUnavailable } from "./max-unavailable.ts";
import { poolRolloutsOf, wholeEstimate } from "./schedule.ts";
import type { Turn } from "./simulation/rollout.ts";
import { Windows } from "./windows.ts";

export interface PlanOptions {
  windowMinutes?: number;
  /** Without the changes that are being tried: a pool's last reboots went by the `maxUnavailable` that it has. */
  poolsAsTheyAre?: Inputs["pools"];
}

export function planOf(report: Report, tried: Inputs, context: Context, options: PlanOptions = {}): Plan {
  const { schemaVersion, cluster, target, unresolvedTarget, verdict, assumptions, waivers, checks } = report;
  const { windowMinutes, poolsAsTheyAre = tried.pools } = options;
  const forecast = forecastOf(tried, context);
  const inputs = { ...tried, pools: poolsAsTheyAre };
  const isKnown = !checks.some(({ id, gaps }) => id === "drains" && gaps.some(({ decisive }) => decisive));
  const rollouts = poolRolloutsOf(forecast, inputs, context);
  const pools = rollouts.map(
    ({ pool, turns, duration }): PoolPlan => ({
      name: pool.name,
      size: pool.size,
      paused: pool.paused,
      upgradeType: pool.queue[0]?.nodePool?.upgradeType,
      maxUnavailable: pool.maxUnavailable,
      largestMaxUnavailable: isKnown && !pool.queue[0]?.successor ? largestMaxUnavailable(forecast, pool) : null,
      duration,
      order: stepsOf(turns, forecast),
    }),
  );
  const duration = wholeEstimate(rollouts, inputs, context);
  const plan = {
    schemaVersion,
    cluster,
    target,
    unresolvedTarget,
    verdict,
    assumptions,
    waivers,
    duration,
    pools,
    checks,
  };
  if (windowMinutes === undefined) return plan;

  const raisable = pools.flatMap(({ name, largestMaxUnavailable: largest }): [string, number][] => {
    const pool = findNamed(inputs.pools.items, name);
    return largest && pool && !isRequiredForUpgrade(pool) ? [[name, largest]] : [];
  });
  const windows = new Windows(inputs, context, windowMinutes);
  const fewerWindows = windows.fewer(forecast, new Map(raisable));
  return { ...plan, windowMinutes, windows: windows.of(forecast), fewerWindows };
}

export function stepsOf(turns: readonly Turn[], { obstacles }: Forecast): Step[] {
  const stalls = groupBy(
    obstacles.flatMap((obstacle) => obstacle.stalls),
    ({ node }) => node,
  );
  const ends = [...new Set(turns.map(({ endsAt }) => endsAt))].sort((a, b) => a - b);
  return turns.map(({ node, position, endsAt, moves }) => ({
    position,
    node: node.name,
    zone: node.object.metadata.labels["topology.kubernetes.io/zone"] ?? null,
    round: ends.indexOf(endsAt) + 1,
    moves: moves.map(({ modelPod, to, waited }) => ({
      pod: qualifiedName(modelPod.pod),
      to: to?.name ?? null,
      waits: waited,
    })),
    stalledBy: (stalls.get(node) ?? []).map(({ budget, pods }) => qualifiedName(budget?.budget ?? pods[0].pod)),
  }));
}
