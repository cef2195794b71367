// How long the rehearsed rollout takes on a clock.
import type { ClusterVersion } from "../cluster/inputs/cluster-version.ts";
import type { Node } from "../cluster/inputs/nodes.ts";
import { conditionAt } from "../cluster/meta.ts";
import { lastUpdateMinutes } from "../platform/release/update-state.ts";
import type { Estimate } from "../report/plan.ts";
import { groupBy } from "../util/collections.ts";
import { duration } from "../util/wording.ts";
import type { Turn } from "./simulation/rollout.ts";

const assumedPace: Estimate = { lowMinutes: 5, highMinutes: 15, basis: "an assumed 5 to 15 min a node" };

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

/** A grace period is a ceiling, so it widens only the high end. */
export function poolEstimate(turns: readonly Turn[], pace: Estimate): Estimate {
  const ends = turns.map(({ endsAt }) => endsAt);
  // A stall is found only when all else has finished, and that wait is no part of the estimate.
  const rounds = turns.some(({ stalled }) => stalled)
    ? new Set(ends).size
    : Math.max(...ends) - Math.min(...turns.map(({ startsAt }) => startsAt));
  const graceOf = ({ moves }: Turn): number =>
    moves.reduce(
      (longest, { modelPod }) => Math.max(longest, modelPod.pod.spec.terminationGracePeriodSeconds ?? 30),
      0,
    ) / 60;
  const graces = [...groupBy(turns, ({ startsAt }) => startsAt).values()].map((together) =>
    Math.max(...together.map(graceOf)),
  );
  const grace = Math.round(graces.filter((minutes) => minutes > 2).reduce((total, minutes) => total + minutes, 0));
  return {
    lowMinutes: Math.round(rounds * pace.lowMinutes),
    highMinutes: Math.round(rounds * pace.highMinutes) + grace,
    basis: grace > 0 ? `${pace.basis}, plus up to ${duration(grace)} of grace periods` : pace.basis,
  };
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
