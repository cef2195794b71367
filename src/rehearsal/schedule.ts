// The rehearsed rollout on a clock: what follows what, and what runs side by side.
import { findNamed, minutesSince } from "../cluster/meta.ts";
import type { Inputs } from "../cluster/snapshot.ts";
import type { Context } from "../engine/check.ts";
import { effectiveMaxUnavailable, hasNewConfig, isRequiredForUpgrade, membershipOf } from "../platform/nodes/pools.ts";
import type { Estimate } from "../report/plan.ts";
import { groupBy } from "../util/collections.ts";
import {
  givenPace,
  inWholeMinutes,
  operatorsEstimate,
  paceOf,
  poolEstimate,
  type Round,
  roundsOf,
  sumOf,
} from "./duration.ts";
import type { Forecast } from "./forecast.ts";
import type { ModelPool } from "./model/model.ts";
import type { Turn } from "./simulation/rollout.ts";

export type ScheduleInputs = Pick<Inputs, "nodes" | "pools" | "clusterVersion">;

export interface PoolRollout {
  pool: ModelPool;
  turns: Turn[];
  rounds: Round[];
  duration: Estimate;
}

/** Rounds that follow each other. Those of the control plane cannot be paused. */
export interface Track {
  rounds: Round[];
  isControlPlane: boolean;
}

/** Its tracks run side by side, once the stage before is over. */
export interface Stage {
  tracks: Track[];
  basis: string;
  /** It waits for a person, and so is no part of the update that runs or would start now. */
  isLater: boolean;
}

/** Each pool that has nodes left. `inputs` hold the pools as they are, whatever the forecast tries. */
export function poolRolloutsOf({ likeliest }: Forecast, inputs: ScheduleInputs, { settings }: Context): PoolRollout[] {
  return [...groupBy(likeliest.turns, (turn) => turn.pool)].map(([pool, turns]) => {
    const pace = settings.nodeMinutes ? givenPace(settings.nodeMinutes) : paceIn(pool.name, turns, inputs);
    const rounds = roundsOf(turns, pace);
    return { pool, turns, rounds, duration: poolEstimate(rounds, pace) };
  });
}

function paceIn(poolName: string, turns: readonly Turn[], { nodes, pools }: ScheduleInputs): Estimate {
  const pool = findNamed(pools.items, poolName);
  const members = nodes.items.filter((node) => membershipOf(node, pools.items).pool === pool);
  const allowed = effectiveMaxUnavailable(pool?.spec.maxUnavailable, members.length) ?? 1;
  // Storage nodes last went by failure domain too.
  const domains = groupBy(turns, ({ failureDomain }) => failureDomain);
  const widest = domains.has(undefined) ? allowed : Math.max(...[...domains.values()].map(({ length }) => length));
  return paceOf(members, Math.min(allowed, widest));
}

export function stagesOf(rollouts: readonly PoolRollout[], inputs: ScheduleInputs, context: Context): Stage[] {
  const { update, secondHop, now, topology } = context;
  const { target } = update;
  const [version] = inputs.clusterVersion.items;
  const isControlPlane = ({ pool: { name } }: PoolRollout): boolean =>
    inputs.pools.items.some((pool) => pool.metadata.name === name && isRequiredForUpgrade(pool));
  const waits = (rollout: PoolRollout): boolean =>
    topology === "External" || rollout.pool.paused || (secondHop !== null && !isControlPlane(rollout));
  const tracksOf = (some: readonly PoolRollout[]): Track[] =>
    [...groupBy(some.toSorted(leadersFirst), ({ pool }) => pool.follows ?? pool.name).values()].map((line) => ({
      rounds: line.flatMap(({ rounds }) => rounds),
      isControlPlane: isControlPlane(line[0]),
    }));
  const controlPlane = (round: Round): Track[] => [{ rounds: [round], isControlPlane: true }];

  const masters = rollouts.find(({ pool }) => pool.name === "master");
  const stages: Stage[] = [];
  if (target && !(target.stage === "under-way" && inputs.pools.items.some(hasNewConfig))) {
    const elapsed = target.startedAt ? minutesSince(target.startedAt, now) : 0;
    const { basis, ...minutes } = operatorsEstimate(version, masters?.duration, elapsed);
    stages.push({ tracks: controlPlane({ ...minutes, turns: [] }), basis, isLater: false });
  }
  stages.push({ tracks: tracksOf(rollouts.filter((one) => !waits(one))), basis: "the slowest pool", isLater: false });
  if (secondHop) {
    const again = allMasters(masters, inputs, context);
    const minutes = sumOf([operatorsEstimate(version, again, 0), again]);
    const tracks = controlPlane({ ...minutes, turns: masters?.turns ?? [] });
    stages.push({ tracks, basis: "the control plane's second update", isLater: true });
  }
  const basis = topology === "External" ? "the slowest NodePool" : "the slowest paused pool";
  stages.push({ tracks: tracksOf(rollouts.filter(waits)), basis, isLater: true });
  return stages.filter(({ tracks }) => tracks.length > 0);
}

const leadersFirst = (a: PoolRollout, b: PoolRollout): number =>
  Number(a.pool.follows !== undefined) - Number(b.pool.follows !== undefined);

/** The second hop reboots every master, also those that the first has finished with. */
function allMasters(left: PoolRollout | undefined, inputs: ScheduleInputs, { settings, topology }: Context): Estimate {
  if (left && left.turns.length === left.pool.size) return left.duration;
  const pace = settings.nodeMinutes ? givenPace(settings.nodeMinutes) : paceIn("master", [], inputs);
  const size = topology === "External" ? 0 : (findNamed(inputs.pools.items, "master")?.status.machineCount ?? 3);
  return { ...pace, lowMinutes: size * pace.lowMinutes, highMinutes: size * pace.highMinutes };
}

export function estimateOf(stages: readonly Stage[]): Estimate | null {
  if (stages.length === 0) return null;
  const slowest = stages.map(({ tracks }) => {
    const sums = tracks.map(({ rounds }) => sumOf(rounds));
    return {
      lowMinutes: Math.max(...sums.map(({ lowMinutes }) => lowMinutes)),
      highMinutes: Math.max(...sums.map(({ highMinutes }) => highMinutes)),
    };
  });
  return { ...inWholeMinutes(sumOf(slowest)), basis: stages.map(({ basis }) => basis).join(", then ") };
}

/** Until the last node is on the target, with no break between the stages. */
export function wholeEstimate(
  rollouts: readonly PoolRollout[],
  inputs: ScheduleInputs,
  context: Context,
): Estimate | null {
  if (rollouts.length === 0) return null;
  const stages = stagesOf(rollouts, inputs, context);
  if (context.topology !== "External") return estimateOf(stages);
  const own = estimateOf(stages.filter(({ tracks }) => tracks.some(({ isControlPlane }) => isControlPlane)));
  return own && { ...own, basis: `${own.basis}; that drains no node, and each NodePool updates separately` };
}

/** Until what runs now ends by itself, so without paused pools or a second hop. */
export function timeLeftOf(
  rollouts: readonly PoolRollout[],
  inputs: ScheduleInputs,
  context: Context,
): Estimate | null {
  // Pools that --via means to be paused roll until they are.
  const stages = stagesOf(rollouts, inputs, { ...context, secondHop: null });
  return rollouts.length === 0 ? null : estimateOf(stages.filter(({ isLater }) => !isLater));
}
