// When a maintenance window pauses a pool, and when a later one takes that up. Pure.
import type { WindowCause } from "../../cluster/pause-record.ts";
import type { Change } from "./cause-change.ts";
import { describePace, type Pace } from "./node-pace.ts";
import type { PoolFacts } from "./schedule-facts.ts";

export interface Window {
  /** As the pool records it. */
  until: number;
  label: string;
  /** The same moment, by the clock that gives `now`. */
  closesAt: number;
}

/**
 * The pause goes by the clock, and not by a node's return: the operator picks the next node seconds after that, and a
 * pause could lose the race. This much is left for the write to arrive.
 */
function leadOf({ ms }: Pace): number {
  return Math.max(1000, ms / 20);
}

function lastStart({ closesAt }: Window, pace: Pace): number {
  return closesAt - pace.ms - leadOf(pace);
}

/** Stricter than the reason to pause, so that no pool is resumed only to be paused again. */
export function hasRoom(window: Window, pace: Pace, now: number): boolean {
  return now + leadOf(pace) < lastStart(window, pace);
}

/** Its next node could start at any moment, and would not be back in time. */
export function isOutOfTime({ isRolling, waiting }: PoolFacts, window: Window, pace: Pace, now: number): boolean {
  return isRolling && waiting.length > 0 && now >= lastStart(window, pace);
}

export function isOverridden({ overriddenUntil = 0 }: PoolFacts, window: Window): boolean {
  return window.until <= overriddenUntil;
}

/**
 * `isOwnToJudge`: this guard wrote the window's pause, or found it when it began. It leaves any other until that window
 * is over, so that two guards which disagree do not take turns.
 */
export function windowChange(
  pool: PoolFacts,
  window: Window,
  pace: Pace,
  isOwnToJudge: boolean,
  now: number,
): Change<WindowCause> | undefined {
  const { hold, record, mayPause, waiting } = pool;
  if (!mayPause || (hold !== "none" && !record)) return undefined;
  if (record?.window) {
    const earlier = Date.parse(record.window.until);
    const isOver = window.closesAt - (window.until - earlier) <= now;
    const mayGoOn = window.until >= earlier && (isOwnToJudge || isOver) && hasRoom(window, pace, now);
    return mayGoOn || waiting.length === 0 ? { type: "lift" } : undefined;
  }
  if (!isOutOfTime(pool, window, pace, now) || isOverridden(pool, window)) return undefined;
  const nodeSeconds = pace.recordMs && Math.ceil(pace.recordMs / 1000);
  return {
    type: "set",
    cause: { until: new Date(window.until).toISOString(), nodeSeconds },
    message: `No further node would be back by ${window.label}, at ${describePace(pace)}.`,
  };
}

/** Why this guard does not take up another window's pause, as a clause. */
export function whyNotResumed(
  pool: PoolFacts,
  window: Window | undefined,
  pace: Pace,
  now: number,
): string | undefined {
  if (!pool.record?.window || (window && pool.waiting.length === 0 && pool.mayPause)) return undefined;
  if (!window) return "a watch without --until will not resume it";
  if (!pool.mayPause) return "guard.pools leaves it out, so this guard will not resume it";
  const earlier = Date.parse(pool.record.window.until);
  if (hasRoom(window, pace, now))
    return earlier > window.until ? `only an --until of ${pool.record.window.until} or later resumes it` : undefined;
  return earlier < window.until ? `no node would be back by ${window.label}, at ${describePace(pace)}` : undefined;
}
