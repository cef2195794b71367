import { quorumOf } from "../platform/control-plane/etcd.ts";
import { culpritOf, type Forecast, forecastFor } from "./forecast.ts";
import type { ModelPool } from "./model/model.ts";

/**
 * The largest `maxUnavailable` with which a pool meets no stall in any variant, and causes none elsewhere; null if
 * it stalls even one node at a time. The search takes a pool that stalls at some value to stall above it too.
 */
export function largestMaxUnavailable(forecast: Forecast, pool: ModelPool): number | null {
  const { model } = forecast;
  const culpritsIn = ({ obstacles }: Forecast): unknown[] => obstacles.map(({ stalls }) => culpritOf(stalls[0]));
  const known = new Set(culpritsIn(forecast));
  const finishes = (maxUnavailable: number): boolean => {
    const pools = model.pools.map((other) => (other === pool ? { ...pool, maxUnavailable } : other));
    const tried = maxUnavailable === pool.maxUnavailable ? forecast : forecastFor({ ...model, pools });
    return (
      !tried.obstacles.some(({ pools: stalled }) => stalled.has(pool.name)) &&
      culpritsIn(tried).every((culprit) => known.has(culprit))
    );
  };
  let low = 0;
  let high = pool.name === "master" ? Math.max(1, pool.size - quorumOf(pool.size)) : pool.size;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (finishes(middle)) low = middle;
    else high = middle - 1;
  }
  return low || null;
}
