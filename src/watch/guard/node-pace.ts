// How long a pool's nodes take in this rollout, from being picked to being back.
import { duration } from "../../util/wording.ts";
import type { PoolFacts } from "./schedule-facts.ts";

export interface Timings {
  lookedAt: number;
  /** Of each node in flight. Undefined if nothing says when it was picked. */
  pickedAt: ReadonlyMap<string, number | undefined>;
  /** The latest, in milliseconds. */
  took: readonly number[];
}

/** Few, so that one drain which a person had to free does not cut every later window short. */
const remembered = 5;
/** The next node may be slower than any so far. */
const margin = 1.25;
/** A longer time was a pause or a stall, unless a guard saw the node come back after it. */
export const longestMs = 90 * 60_000;

export function timed(earlier: Timings | undefined, { inFlight, updated }: PoolFacts, now: number): Timings {
  const pickOf = ({ name, startedAt }: PoolFacts["inFlight"][number]): number | undefined => {
    if (!earlier) return startedAt;
    if (earlier.pickedAt.has(name)) return earlier.pickedAt.get(name);
    // One that was degraded, and goes on, has only a part of its update left.
    if (startedAt !== undefined && startedAt < earlier.lookedAt - 60_000) return undefined;
    // After an outage the pick is dated to before it, which errs on the slow side.
    return earlier.lookedAt;
  };
  const pickedAt = new Map(inFlight.map((node) => [node.name, pickOf(node)]));
  const finished = [...(earlier?.pickedAt ?? [])].flatMap(([name, since]) =>
    since !== undefined && !pickedAt.has(name) && updated.some((node) => node.name === name) ? [now - since] : [],
  );
  return { lookedAt: now, pickedAt, took: [...(earlier?.took ?? []), ...finished].slice(-remembered) };
}

export function allowanceFor(took: readonly number[]): number {
  return margin * Math.max(0, ...took.slice(-remembered));
}

/** The most that a node is expected to take, until this guard has seen one of the pool's. */
export type NodeEstimate =
  | { ms: number; basis: "given" | "recorded" | "dated" }
  /** `leastMs` is what the pool's last reboots took, or 0. */
  | { ms: number; basis: "assumed"; leastMs: number };

export interface Pace {
  /** What to allow for the next node, `graceMs` included. */
  ms: number;
  graceMs: number;
  basis: NodeEstimate["basis"] | "measured" | "masters" | "in-flight";
  /** What the next window is to begin with. */
  recordMs?: number;
}

/** Undefined unless nodes of this rollout show it. */
export function measuredMs({ took }: Timings, { estimate }: PoolFacts): number | undefined {
  return took.length > 0 ? allowanceFor(took) : estimate.basis === "dated" ? estimate.ms : undefined;
}

function knownPace(took: readonly number[], estimate: NodeEstimate, mastersMs?: number): Pick<Pace, "ms" | "basis"> {
  if (took.length > 0) return { ms: allowanceFor(took), basis: "measured" };
  if (estimate.basis !== "assumed" || !mastersMs) return estimate;
  // The masters may be virtual machines, and the workers bare metal.
  return estimate.leastMs > mastersMs
    ? { ms: estimate.leastMs, basis: "assumed" }
    : { ms: mastersMs, basis: "masters" };
}

export function paceFrom(
  { lookedAt, pickedAt, took }: Timings,
  { estimate, graceMs }: PoolFacts,
  mastersMs?: number,
): Pace {
  const known = knownPace(took, estimate, mastersMs);
  const soFar = margin * Math.max(0, ...[...pickedAt.values()].map((since) => lookedAt - (since ?? lookedAt)));
  const { ms, basis } = soFar > known.ms ? ({ ms: soFar, basis: "in-flight" } as const) : known;
  const seenMs = known.basis === "measured" || known.basis === "recorded" ? known.ms : undefined;
  const recordMs = basis === "in-flight" && soFar <= margin * longestMs ? soFar : seenMs;
  return { ms: ms + graceMs, graceMs, basis, recordMs };
}

const bases: Record<Pace["basis"], string> = {
  measured: "as measured, with a margin",
  dated: "by when the last nodes came back; --node-minutes overrides that",
  masters: "as measured on the masters, with a margin",
  "in-flight": "as a node in flight takes that long",
  recorded: "as measured in the last window; --node-minutes overrides that",
  given: "as given",
  assumed: "as none has been measured yet; --node-minutes sets that",
};

export function describePace({ ms, graceMs, basis }: Pace): string {
  const grace = graceMs > 0 ? `, plus ${duration(graceMs / 60_000)} for a pod's grace period` : "";
  return `${duration((ms - graceMs) / 60_000)} a node (${bases[basis]})${grace}`;
}
