// How long a node, a pool and the operators take.
import type { ClusterVersion } from "../cluster/inputs/cluster-version.ts";
import type { Node } from "../cluster/inputs/nodes.ts";
import type { Pod } from "../cluster/inputs/pods.ts";
import { conditionAt } from "../cluster/meta.ts";
import type { Settings } from "../engine/settings.ts";
import { lastUpdateMinutes } from "../platform/release/update-state.ts";
import type { Estimate } from "../report/plan.ts";
import { groupBy } from "../util/collections.ts";
import { duration } from "../util/wording.ts";
import { stopSecondsOf } from "./model/drained-pods.ts";
import type { Turn } from "./simulation/rollout.ts";

export const assumedPace: Estimate = { lowMinutes: 5, highMinutes: 15, basis: "an assumed 5 to 15 min a node" };

/** A reboot resets a node's Ready time, so those of a pool show how fast it last rolled. */
export function paceOf(nodes: readonly Node[], atOnce: number): Estimate {
  const returns = nodes
    .map((node) => ({
      ready: Date.parse(conditionAt(node, "Ready", "True")?.lastTransitionTime ?? ""),
      created: Date.parse(node.metadata.creationTimestamp),
    }))
    // A first boot is no reboot.
    .filter(({ ready, created }) => ready - created > 30 * 60_000)
    .map(({ ready }) => ready / 60_000)
    .sort((a, b) => a - b);
  const gaps = returns
    .slice(atOnce)
    .map((time, index) => time - (returns[index] ?? 0))
    .filter((minutes) => minutes >= 2 && minutes <= 90)
    .sort((a, b) => a - b);
  const [low, high] = [gaps[Math.floor(gaps.length / 4)], gaps[Math.floor((gaps.length * 3) / 4)]];
  if (gaps.length < 2 || low === undefined || high === undefined) return assumedPace;
  const [lowMinutes, highMinutes] = [Math.floor(low * 0.9), Math.ceil(high * 1.1)];
  return {
    lowMinutes,
    highMinutes,
    basis: `${lowMinutes} to ${highMinutes} min a node, as when this pool last rebooted`,
  };
}

export function givenPace({ low, high }: NonNullable<Settings["nodeMinutes"]>): Estimate {
  return {
    lowMinutes: low,
    highMinutes: high,
    basis: `the given ${low === high ? low : `${low} to ${high}`} min a node`,
  };
}

export type Minutes = Pick<Estimate, "lowMinutes" | "highMinutes">;

/** Ten times 0.1 is not 1. */
export const roundingError = 1e-6;

export function sumOf(parts: readonly Minutes[]): Minutes {
  return {
    lowMinutes: parts.reduce((sum, { lowMinutes }) => sum + lowMinutes, 0),
    highMinutes: parts.reduce((sum, { highMinutes }) => sum + highMinutes, 0),
  };
}

/** A given pace may have fractions, and what is reported has none. */
export function inWholeMinutes({ lowMinutes, highMinutes }: Minutes): Minutes {
  return { lowMinutes: Math.floor(lowMinutes + roundingError), highMinutes: Math.ceil(highMinutes - roundingError) };
}

/** The nodes that come back together, and the time since those before them did. */
export interface Round extends Minutes {
  turns: Turn[];
  /** Of `highMinutes`. A grace period is a ceiling, so it widens only the high end. */
  graceMinutes?: number;
}

/** The minutes that the slowest pod to stop adds to these drains. A node's pace covers a short wait. */
export function graceOf(turns: readonly Turn[], secondsOf = (pod: Pod): number => stopSecondsOf(pod).most): number {
  const seconds = turns
    .flatMap(({ moves }) => moves)
    .reduce((longest, { modelPod }) => Math.max(longest, secondsOf(modelPod.pod)), 0);
  return seconds > 120 ? Math.round(seconds / 60) : 0;
}

export function roundsOf(turns: readonly Turn[], pace: Minutes): Round[] {
  // A stall is found only when all else has finished, and that wait is no part of the estimate.
  const hasStall = turns.some(({ stalled }) => stalled);
  const ends = [...groupBy(turns, ({ endsAt }) => endsAt)].sort(([a], [b]) => a - b);
  return ends.map(([endsAt, own], index) => {
    const since = Math.max(ends[index - 1]?.[0] ?? 0, Math.min(...own.map(({ startsAt }) => startsAt)));
    const length = hasStall ? 1 : endsAt - since;
    const graceMinutes = graceOf(own);
    const [lowMinutes, highMinutes] = [length * pace.lowMinutes, length * pace.highMinutes + graceMinutes];
    return { turns: own, lowMinutes, highMinutes, graceMinutes };
  });
}

export function poolEstimate(rounds: readonly Round[], { basis }: Estimate): Estimate {
  const grace = rounds.reduce((sum, { graceMinutes = 0 }) => sum + graceMinutes, 0);
  const hasStorage = rounds.some(({ turns }) => turns.some(({ failureDomain }) => failureDomain));
  const parts = [
    basis,
    hasStorage && "one Ceph failure domain at a time",
    grace && `plus up to ${duration(grace)} of grace periods`,
  ];
  return { ...inWholeMinutes(sumOf(rounds)), basis: parts.filter(Boolean).join(", ") };
}

/** The part of an update before the nodes. The cluster's history covers that and the masters. */
export function operatorsEstimate(
  version: ClusterVersion | undefined,
  masters: Estimate | undefined,
  elapsedMinutes: number,
): Estimate {
  const last = version && lastUpdateMinutes(version);
  const [low, high] = last
    ? [0.75 * last - (masters?.lowMinutes ?? 0), 1.25 * last - (masters?.lowMinutes ?? 0)]
    : [30, 75];
  return {
    lowMinutes: Math.round(Math.max(0, low - elapsedMinutes)),
    highMinutes: Math.round(Math.max(10, high - elapsedMinutes)),
    basis: last
      ? `this cluster's last update, which took ${duration(last)} with its masters`
      : "an assumed 30 to 75 min for the operators",
  };
}
