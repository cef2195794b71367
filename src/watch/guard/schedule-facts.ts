// What a window and a soak are decided on, as plain data.
import type { Node } from "../../cluster/inputs/nodes.ts";
import type { Pool } from "../../cluster/inputs/pools.ts";
import { findNamed, nameOf } from "../../cluster/meta.ts";
import {
  type Causes,
  type Hold,
  isHeldByPerson,
  recordOf,
  type SoakCause,
  soakedReleaseOf,
  type WindowCause,
} from "../../cluster/pause-record.ts";
import type { View } from "../../engine/runner.ts";
import { cordonedAt, isInFlight, machineConfigNote, updateStepOf } from "../../platform/nodes/nodes.ts";
import { effectiveMaxUnavailable, isRequiredForUpgrade } from "../../platform/nodes/pools.ts";
import { hasTargetConfig } from "../../platform/nodes/rollout.ts";
import type { Minutes } from "../../rehearsal/duration.ts";
import { forecastOf } from "../../rehearsal/forecast.ts";
import { estimateOf, poolRolloutsOf, stagesOf } from "../../rehearsal/schedule.ts";
import { estimateFor, graceMsOf } from "./node-estimate.ts";
import type { NodeEstimate } from "./node-pace.ts";
import type { PoolView } from "./pool-views.ts";
import { type SoakHealth, soakHealthOf } from "./soak-health.ts";

type NodeId = SoakCause["nodes"][number];

export interface PoolFacts {
  name: string;
  hold: Hold;
  /** Of the guard's own pause, if it can be read. */
  record?: Causes;
  /** The `pause` command has stopped it, and the watch waits for it. */
  awaitsPerson: boolean;
  isControlPlane: boolean;
  mayPause: boolean;
  /** Its waiting nodes will be picked with no further request, unless it is paused. */
  isRolling: boolean;
  atOnce: number;
  waiting: readonly string[];
  /** Without those that have failed, which no wait brings back. `isEarlier`: it takes a config from before the update. */
  inFlight: readonly (NodeId & { startedAt?: number; isEarlier?: boolean })[];
  updated: readonly NodeId[];
  estimate: NodeEstimate;
  /** What long grace periods may add to the next nodes. */
  graceMs: number;
  /** The end of the latest window that was set aside in this rollout. */
  overriddenUntil?: number;
  soakedRelease?: string;
  soakHealth?: SoakHealth;
}

export interface ScheduleFacts {
  release: string;
  /** Nothing has been requested, and nothing rolls. */
  isIdle: boolean;
  pools: readonly PoolFacts[];
  /** Undefined once it has no node left. */
  controlPlaneLeft(): Minutes | undefined;
}

export interface PoolStanding extends Pick<PoolFacts, "mayPause" | "isRolling"> {
  view: PoolView;
  isExcused: boolean;
  /** The latest window that was set aside in this rollout. */
  overridden?: WindowCause;
}

function idOf({ metadata: { name, uid } }: Node): NodeId {
  return { name, uid: uid || undefined };
}

/** As far as the node itself tells. */
function startOf(node: Node, now: number): number | undefined {
  return Date.parse(cordonedAt(node) ?? "") || (updateStepOf(node) === "picked" ? now : undefined);
}

function takesEarlierConfig(node: Node, pool: Pool, { inputs, context: { update } }: View): boolean {
  if (!update.target) return false;
  const isRendered = hasTargetConfig(
    pool,
    inputs.pools.items,
    findNamed(inputs.operators.items, "machine-config"),
    update.target,
  );
  return !isRendered || machineConfigNote(node, "desiredConfig") !== pool.spec.configuration.name;
}

export function scheduleFactsOf(
  view: View,
  pools: readonly PoolStanding[],
  { isIdle, brokenBefore }: { isIdle: boolean; brokenBefore: ReadonlySet<string> },
): ScheduleFacts {
  const { version = "", image = "" } = view.inputs.clusterVersion.items[0]?.status.desired ?? {};
  return {
    release: version || image,
    isIdle,
    pools: pools.map((pool) => poolFactsOf(pool, view, brokenBefore)),
    controlPlaneLeft() {
      const { inputs, context } = view;
      const rollouts = poolRolloutsOf(forecastOf(inputs, context), inputs, context);
      const stages = stagesOf(rollouts, inputs, context)
        .map((stage) => ({ ...stage, tracks: stage.tracks.filter(({ isControlPlane }) => isControlPlane) }))
        .filter(({ tracks }) => tracks.length > 0);
      return estimateOf(stages) ?? undefined;
    },
  };
}

function poolFactsOf(
  { view: pool, overridden, isExcused, ...standing }: PoolStanding,
  view: View,
  brokenBefore: ReadonlySet<string>,
): PoolFacts {
  const { name, hold, members } = pool;
  const record = hold === "own" ? recordOf(pool.pool) : undefined;
  const atOnce = effectiveMaxUnavailable(pool.pool.spec.maxUnavailable, members.length) ?? 1;
  return {
    ...standing,
    name,
    hold,
    record,
    atOnce,
    awaitsPerson: !isExcused && isHeldByPerson(pool.pool),
    isControlPlane: isRequiredForUpgrade(pool.pool),
    waiting: pool.waiting.map(nameOf),
    inFlight: pool.inFlight.filter(isInFlight).map((node) => ({
      ...idOf(node),
      startedAt: startOf(node, view.context.now),
      isEarlier: takesEarlierConfig(node, pool.pool, view),
    })),
    updated: pool.updated.map(idOf),
    estimate: estimateFor(pool, atOnce, view, (record?.window ?? overridden)?.nodeSeconds),
    graceMs: graceMsOf(pool, atOnce, view),
    overriddenUntil: overridden && Date.parse(overridden.until),
    soakedRelease: soakedReleaseOf(pool.pool),
    soakHealth: record?.soak && soakHealthOf(record.soak, view, brokenBefore),
  };
}
