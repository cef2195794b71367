// How long a pool's nodes take in this rollout, from being picked to being back.
import type { PoolFacts } from "./schedule-facts.ts";

export interface Timings {
  lookedAt: number;
  /** Of each node in flight. Undefined if it was picked before the watch began, and nothing says when. */
  pickedAt: ReadonlyMap<string, number | undefined>;
  /** The latest, in milliseconds. */
  took: readonly number[];
}

/** Few, so that one drain which a person had to free does not cut every later window short. */
const remembered = 5;
/** The next node may be slower than any so far. */
const margin = 1.25;

export function timed(earlier: Timings | undefined, { inFlight, updated }: PoolFacts, now: number): Timings {
  // After an outage the pick is dated to before it, which errs on the slow side.
  const pickedAt = new Map(
    inFlight.map(({ name, startedAt }) => [
      name,
      !earlier ? startedAt : earlier.pickedAt.has(name) ? earlier.pickedAt.get(name) : earlier.lookedAt,
    ]),
  );
  const finished = [...(earlier?.pickedAt ?? [])].flatMap(([name, since]) =>
    since !== undefined && !pickedAt.has(name) && updated.some((node) => node.name === name) ? [now - since] : [],
  );
  return { lookedAt: now, pickedAt, took: [...(earlier?.took ?? []), ...finished].slice(-remembered) };
}

export interface Pace {
  /** What to allow for the next node. */
  ms: number;
  basis: "measured" | PoolFacts["estimate"]["basis"];
}

export function paceFrom({ lookedAt, pickedAt, took }: Timings, estimate: PoolFacts["estimate"]): Pace {
  const soFar = [...pickedAt.values()].map((since) => lookedAt - (since ?? lookedAt));
  const ms = margin * Math.max(0, ...took, ...soFar);
  return took.length > 0 || ms > estimate.ms ? { ms, basis: "measured" } : estimate;
}
