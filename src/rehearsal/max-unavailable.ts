import { quorumOf } from "../platform/control-plane/etcd.ts";
import { culpritOf, type Forecast, forecastFor } from "./forecast.ts";
import type { ModelPool } from "./model/model.ts";

/** The largest value up to `high` that passes. `low` is taken to pass, and so is all below a value that does. */
export function bisect(low: number, high: number, passes: (value: number) => boolean): number {
  if (low >= high) return low;
  const middle = Math.ceil((low + high) / 2);
  return passes(middle) ? bisect(middle, high, passes) : bisect(low, middle - 1, passes);
}

export function withMaxUnavailable(forecast: Forecast, byPool: ReadonlyMap<string, number>): Forecast {
  const { model } = forecast;
  const pools = model.pools.map((pool) => ({ ...pool, maxUnavailable: byPool.get(pool.name) ?? pool.maxUnavailable }));
  const isSame = pools.every(({ maxUnavailable }, index) => maxUnavailable === model.pools[index]?.maxUnavailable);
  return isSame ? forecast : forecastFor({ ...model, pools });
}

export function meetsNoNewStall(tried: Forecast, before: Forecast): boolean {
  const known = new Set(before.obstacles.map(({ stalls }) => culpritOf(stalls[0])));
  return tried.obstacles.every(({ stalls }) => known.has(culpritOf(stalls[0])));
}

/**
 * The largest `maxUnavailable` with which a pool meets no stall in any variant, and causes none elsewhere; null if
 * it stalls even one node at a time.
 */
export function largestMaxUnavailable(forecast: Forecast, { name, size }: ModelPool): number | null {
  const finishes = (maxUnavailable: number): boolean => {
    const tried = withMaxUnavailable(forecast, new Map([[name, maxUnavailable]]));
    return !tried.obstacles.some(({ pools }) => pools.has(name)) && meetsNoNewStall(tried, forecast);
  };
  return bisect(0, name === "master" ? Math.max(1, size - quorumOf(size)) : size, finishes) || null;
}
