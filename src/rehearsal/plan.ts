// The rehearsal as a document. Like the report, it is a contract: docs/plan.schema.json is generated from this.
import * as z from "zod";
import { findNamed, minutesSince, qualifiedName } from "../cluster/meta.ts";
import type { Inputs } from "../cluster/snapshot.ts";
import type { Context } from "../engine/check.ts";
import { hasNewConfig, membershipOf } from "../platform/nodes/pools.ts";
import { type Report, reportSchema } from "../report/report.ts";
import { groupBy } from "../util/collections.ts";
import { type Estimate, operatorsEstimate, paceOf, poolEstimate } from "./duration.ts";
import { type Forecast, forecastOf } from "./forecast.ts";
import type { PoolFacts } from "./model/model.ts";
import { largestMaxUnavailable } from "./pace.ts";
import type { Turn } from "./simulation/rollout.ts";

const estimate = z
  .object({ lowMinutes: z.int(), highMinutes: z.int(), basis: z.string() })
  .describe("With every stall taken as mended.");

const step = z.object({
  position: z.int().describe("Counts from 1, among all of the pool's nodes."),
  node: z.string(),
  zone: z.string().nullable(),
  round: z.int().describe("Nodes of one round are down at the same time."),
  moves: z.array(
    z.object({
      pod: z.string(),
      to: z.string().nullable().describe("Its replacement's likeliest node; null if it gets none."),
      waits: z.boolean().describe("The replacement has no node until one is back from its reboot."),
    }),
  ),
  stalledBy: z.array(z.string()).describe("The budgets, or else the pods, that hold or may hold its drain."),
});
export type Step = z.output<typeof step>;

const poolPlan = z.object({
  name: z.string(),
  size: z.int(),
  paused: z.boolean().describe("It is rehearsed as if unpaused after the others."),
  maxUnavailable: z.int(),
  largestMaxUnavailable: z
    .int()
    .nullable()
    .describe("The largest that still finishes; null if none does, or if that is not known."),
  duration: estimate,
  order: z.array(step),
});
export type PoolPlan = z.output<typeof poolPlan>;

export const planSchema = reportSchema
  .pick({
    schemaVersion: true,
    cluster: true,
    target: true,
    verdict: true,
    assumptions: true,
    waivers: true,
    checks: true,
  })
  .extend({ duration: estimate.nullable(), pools: z.array(poolPlan) })
  .meta({ title: "upgrade-preflight plan" });
export type Plan = z.output<typeof planSchema>;

export function planOf(
  { schemaVersion, cluster, target, verdict, assumptions, waivers, checks }: Report,
  inputs: Inputs,
  context: Context,
): Plan {
  const forecast = forecastOf(inputs, context);
  const isKnown = !checks.some(({ id, gaps }) => id === "drains" && gaps.some(({ decisive }) => decisive));
  const pools = poolRolloutsOf(forecast, inputs).map(
    ({ pool, turns, duration }): PoolPlan => ({
      name: pool.name,
      size: pool.size,
      paused: pool.paused,
      maxUnavailable: pool.maxUnavailable,
      largestMaxUnavailable: isKnown ? largestMaxUnavailable(forecast, pool) : null,
      duration,
      order: stepsOf(turns, forecast),
    }),
  );
  return {
    schemaVersion,
    cluster,
    target,
    verdict,
    assumptions,
    waivers,
    duration: wholeEstimate(pools, inputs, context),
    pools,
    checks,
  };
}

/** Each pool that has nodes left, with its turns and how long they take. */
export function poolRolloutsOf(
  { likeliest }: Forecast,
  inputs: Pick<Inputs, "nodes" | "pools">,
): { pool: PoolFacts; turns: Turn[]; duration: Estimate }[] {
  return [...groupBy(likeliest.turns, (turn) => turn.pool)].map(([pool, turns]) => ({
    pool,
    turns,
    duration: poolEstimate(turns, paceIn(pool.name, inputs, pool.maxUnavailable)),
  }));
}

function paceIn(poolName: string, { nodes, pools }: Pick<Inputs, "nodes" | "pools">, atOnce: number): Estimate {
  const pool = findNamed(pools.items, poolName);
  return paceOf(
    nodes.items.filter((node) => membershipOf(node, pools.items).pool === pool),
    atOnce,
  );
}

export function stepsOf(turns: readonly Turn[], { obstacles }: Forecast): Step[] {
  const stalls = groupBy(
    obstacles.flatMap((obstacle) => obstacle.stalls),
    ({ site }) => site,
  );
  const ends = [...new Set(turns.map(({ endsAt }) => endsAt))].sort((a, b) => a - b);
  return turns.map(({ site, position, endsAt, moves }) => ({
    position,
    node: site.name,
    zone: site.node.metadata.labels["topology.kubernetes.io/zone"] ?? null,
    round: ends.indexOf(endsAt) + 1,
    moves: moves.map(({ actor, to, waited }) => ({
      pod: qualifiedName(actor.pod),
      to: to?.name ?? null,
      waits: waited,
    })),
    stalledBy: (stalls.get(site) ?? []).map(({ budget, actors }) => qualifiedName(budget?.budget ?? actors[0].pod)),
  }));
}

/** The pools roll side by side, after the operators. A paused one is no part of the update. */
export function wholeEstimate(
  pools: readonly Pick<PoolPlan, "name" | "paused" | "duration">[],
  inputs: Pick<Inputs, "pools" | "clusterVersion">,
  { update: { target }, now }: Context,
): Estimate | null {
  const rolling = pools.filter(({ paused }) => !paused).map(({ duration }) => duration);
  if (rolling.length === 0) return null;
  const nodesHaveBegun = target?.stage === "under-way" && inputs.pools.items.some(hasNewConfig);
  const elapsed = target?.startedAt ? minutesSince(target.startedAt, now) : 0;
  const masters = pools.find(({ name }) => name === "master")?.duration;
  const before =
    target && !nodesHaveBegun ? operatorsEstimate(inputs.clusterVersion.items[0], masters, elapsed) : undefined;
  return {
    lowMinutes: (before?.lowMinutes ?? 0) + Math.max(...rolling.map(({ lowMinutes }) => lowMinutes)),
    highMinutes: (before?.highMinutes ?? 0) + Math.max(...rolling.map(({ highMinutes }) => highMinutes)),
    basis: before ? `${before.basis}, then the slowest pool` : "the slowest pool",
  };
}
