// How long a step of an update has gone without progress, by the cluster's own timestamps.
import type { Inputs } from "../../cluster/snapshot.ts";
import type { RolloutQuestion } from "../nodes/rollout.ts";

export type ProgressInputs = Pick<Inputs, "clusterVersion" | "operators" | "pools" | "nodes">;

export interface ProgressQuestion extends Pick<RolloutQuestion, "update" | "topology" | "unpausing"> {
  now: number;
  settings: { rebootAllowanceMinutes: number; nodeMinutes?: { high: number } };
}

export interface Timing {
  /** When progress was last made. Undefined if nothing dates it. */
  since: number | undefined;
  minutes: number;
  /** The longest that the step normally takes on this cluster. */
  usualMinutes: number;
  /** `unknown` where the timestamps, or what was read, cannot tell. */
  pace: "usual" | "slow" | "stuck" | "unknown";
}

/** With no fault to be seen, nothing is stuck sooner. */
export const leastStuckMinutes = 60;

export function latest(times: readonly (string | number | undefined)[]): number | undefined {
  const known = times.map((time) => (typeof time === "number" ? time : Date.parse(time ?? ""))).filter((ms) => ms > 0);
  return known.length > 0 ? Math.max(...known) : undefined;
}

export function timingOf(
  since: number | undefined,
  now: number,
  usualMinutes: number,
  stuckMinutes = Math.max(leastStuckMinutes, 2 * usualMinutes),
): Timing {
  if (since === undefined) return { since, minutes: Number.POSITIVE_INFINITY, usualMinutes, pace: "unknown" };
  const minutes = Math.max(0, (now - since) / 60_000);
  const pace = minutes >= stuckMinutes ? "stuck" : minutes >= usualMinutes ? "slow" : "usual";
  return { since, minutes, usualMinutes, pace };
}

/** For a step whose progress may show in something that was not read. */
export function unproven(timing: Timing): Timing {
  return timing.pace === "stuck" ? { ...timing, pace: "unknown" } : timing;
}

/**
 * A condition that flaps looks like progress. So a step that began twice as long ago as would make it stuck
 * is dated by that beginning, whatever has changed since.
 */
export function despiteFlapping(timing: Timing, began: number | undefined, now: number): Timing {
  const whole = timingOf(began, now, timing.usualMinutes, 4 * timing.usualMinutes);
  return timing.pace !== "stuck" && whole.pace === "stuck" ? whole : timing;
}
