// The rehearsal, node by node.
import { findNamed, minutesSince, qualifiedName } from "../cluster/meta.ts";
import type { Inputs } from "../cluster/snapshot.ts";
import type { Context } from "../engine/check.ts";
import { hasNewConfig, membershipOf } from "../platform/nodes/pools.ts";
import type { Estimate, Plan, PoolPlan, Step } from "../report/plan.ts";
import type { Report } from "../report/report.ts";
import { groupBy } from "../util/collections.ts";
import { operatorsEstimate, paceOf, poolEstimate } from "./duration.ts";
import { type Forecast, forecastOf } from "./forecast.ts";
import { largestMaxUnavailable } from "./max-unavailable.ts";
import type { ModelPool } from "./model/model.ts";
import type { Turn } from "./simulation/rollout.ts";

export function planOf(report: Report, inputs: Inputs, context: Context): Plan {
  const { schemaVersion, cluster, target, verdict, assumptions, waivers, checks } = report;
  const forecast = forecastOf(inputs, context);
  const isKnown = !checks.some(({ id, gaps }) => id === "drains" && gaps.some(({ decisive }) => decisive));
  const pools = poolRolloutsOf(forecast, inputs).map(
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
  const duration = wholeEstimate(pools, inputs, context);
  return { schemaVersion, cluster, target, verdict, assumptions, waivers, duration, pools, checks };
}

/** Each pool that has nodes left, with its turns and how long they take. */
export function poolRolloutsOf(
  { likeliest }: Forecast,
  inputs: Pick<Inputs, "nodes" | "pools">,
): { pool: ModelPool; turns: Turn[]; duration: Estimate }[] {
  return [...groupBy(likeliest.turns, (turn) => turn.pool)].map(([pool, turns]) => ({
    pool,
    turns,
    duration: poolEstimate(turns, paceIn(pool.name, inputs, pool.maxUnavailable)),
  }));
}

function paceIn(poolName: string, { nodes, pools }: Pick<Inputs, "nodes" | "pools">, atOnce: number): Estimate {
  const pool = findNamed(pools.items, poolName);
  const members = nodes.items.filter((node) => membershipOf(node, pools.items).pool === pool);
  return paceOf(members, atOnce);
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

/** The pools roll side by side, after the operators. A paused one is no part of the update, nor is a NodePool. */
export function wholeEstimate(
  pools: readonly Pick<PoolPlan, "name" | "paused" | "duration">[],
  inputs: Pick<Inputs, "pools" | "clusterVersion">,
  { update: { target }, now, topology }: Context,
): Estimate | null {
  const rolling = pools.filter(({ paused }) => !paused).map(({ duration }) => duration);
  if (rolling.length === 0) return null;
  const nodesHaveBegun = target?.stage === "under-way" && inputs.pools.items.some(hasNewConfig);
  const elapsed = target?.startedAt ? minutesSince(target.startedAt, now) : 0;
  const masters = pools.find(({ name }) => name === "master")?.duration;
  const before =
    target && !nodesHaveBegun ? operatorsEstimate(inputs.clusterVersion.items[0], masters, elapsed) : undefined;
  if (topology === "External")
    return before
      ? { ...before, basis: `${before.basis}; that drains no node, and each NodePool updates separately` }
      : null;
  return {
    lowMinutes: (before?.lowMinutes ?? 0) + Math.max(...rolling.map(({ lowMinutes }) => lowMinutes)),
    highMinutes: (before?.highMinutes ?? 0) + Math.max(...rolling.map(({ highMinutes }) => highMinutes)),
    basis: before ? `${before.basis}, then the slowest pool` : "the slowest pool",
  };
}
