// What each pool's rollout waits for, and since when.
import type { Node } from "../../cluster/inputs/nodes.ts";
import { type Pool, pausedAnnotation } from "../../cluster/inputs/pools.ts";
import { conditionAt, conditionOf, nameOf } from "../../cluster/meta.ts";
import { wasLastSetByGuard } from "../../cluster/pause-record.ts";
import { groupBy } from "../../util/collections.ts";
import {
  badCondition,
  cordonedAt,
  isDone,
  isFailing,
  isInFlight,
  isPastDrain,
  longestUpdateMinutes,
  machineConfigNote,
  updateStepOf,
} from "../nodes/nodes.ts";
import {
  effectiveMaxUnavailable,
  hasNewConfig,
  isRequiredForUpgrade,
  membershipOf,
  mostDrains,
  poolSize,
  runsConfigOf,
} from "../nodes/pools.ts";
import {
  despiteFlapping,
  latest,
  leastStuckMinutes,
  type ProgressInputs,
  type ProgressQuestion,
  type Timing,
  timingOf,
  unproven,
} from "./wait.ts";

/** A node that has been picked. A hosted cluster's has no pool. */
export type NodeWait = Timing & { on: "node"; node: Node; pool?: Pool; step: ReturnType<typeof updateStepOf> };
/** A pool that has a config to roll out, and no node in flight. `left` of its nodes lack that config. */
export type PoolWait = Timing & { on: "pool"; pool: Pool; left: number };

/** The next node is picked in seconds, but not before the pool's OS image, if it has one, is built. */
const usualPickMinutes = 30;
/** For each node that took its config without a reboot, which leaves no time behind. */
const rebootlessMinutes = 10;

interface Rollout {
  began: number | undefined;
  lastProgress: number | undefined;
  /** What the nodes that left no time behind may have taken. */
  undatedMinutes: number;
}

export function rolloutWaits(
  { pools, nodes }: Pick<ProgressInputs, "pools" | "nodes">,
  question: ProgressQuestion,
): (NodeWait | PoolWait)[] {
  const members = groupBy(nodes.items, (node) => membershipOf(node, pools.items).pool);
  const picked = nodes.items.filter((node) => isInFlight(node) || isFailing(node));
  const drains = picked.filter((node) => node.spec.unschedulable && !isPastDrain(node) && !isDone(node));
  // Masters and the arbiter may take turns.
  const isControlPlaneBusy = picked.some((node) => {
    const { pool } = membershipOf(node, pools.items);
    return pool !== undefined && isRequiredForUpgrade(pool);
  });

  return [...members].flatMap(([pool, own]): (NodeWait | PoolWait)[] => {
    if (!pool && question.topology !== "External") return [];
    const rollout = rolloutOf(pool, own, question);
    const inFlight = own.filter((node) => picked.includes(node));
    if (inFlight.length > 0 || !pool) {
      return inFlight.map((node) => {
        const isQueued = !node.spec.unschedulable && drains.length >= mostDrains && updateStepOf(node) === "draining";
        const timing = nodeTiming(node, rollout, question);
        return { ...timing, ...(isQueued && { pace: "usual" }), on: "node", node, pool, step: updateStepOf(node) };
      });
    }
    if (!hasNewConfig(pool) || isPaused(pool, question) || (isControlPlaneBusy && isRequiredForUpgrade(pool)))
      return [];
    const timing = timingOf(rollout.lastProgress, question.now, usualPickMinutes + rollout.undatedMinutes);
    const lacksNodes = own.length < poolSize(pool, own, nodes);
    // For some seconds after a pause is lifted, the status is still that of the pause.
    const isInDoubt = lacksNodes || conditionAt(pool, "Updating", "False");
    const left = own.filter((node) => !runsConfigOf(pool, node)).length;
    return [{ ...(isInDoubt ? unproven(timing) : timing), on: "pool", pool, left }];
  });
}

/** The checks are shown a pool as unpaused where --pool asks about it, and where the guard holds it. */
function isPaused(pool: Pool, { unpausing }: ProgressQuestion): boolean {
  const isHeld = pausedAnnotation in pool.metadata.annotations && wasLastSetByGuard(pool);
  return pool.spec.paused || isHeld || unpausing.includes(nameOf(pool));
}

const readyChangedAt = (node: Node): string | undefined => conditionOf(node, "Ready")?.lastTransitionTime;

function rolloutOf(pool: Pool | undefined, members: readonly Node[], { update }: ProgressQuestion): Rollout {
  if (!pool) return { began: undefined, lastProgress: undefined, undatedMinutes: 0 };
  const began = latest([conditionOf(pool, "Updated")?.lastTransitionTime]);
  // A node that was added since was born with its config, and one that has not had its turn only flaps.
  const moved = members.filter(
    (node) =>
      isDone(node) &&
      machineConfigNote(node, "currentConfig") !== pool.status.configuration.name &&
      !(Date.parse(node.metadata.creationTimestamp) > (began ?? Number.POSITIVE_INFINITY)),
  );
  const returns = moved.map(readyChangedAt);
  const undated = returns.filter((time) => !(Date.parse(time ?? "") >= (began ?? 0))).length;
  const atOnce = effectiveMaxUnavailable(pool.spec.maxUnavailable, members.length) ?? 1;
  const unpausedAt = conditionAt(pool, "Updating", "True")?.lastTransitionTime;
  return {
    began,
    lastProgress: latest([began, unpausedAt, ...returns]) ?? latest([update.target?.startedAt]),
    undatedMinutes: Math.ceil(undated / atOnce) * rebootlessMinutes,
  };
}

/** A node that is down past its allowance is late. Bare metal is slow, so it takes longer still to be stuck. */
export function absenceTiming(node: Node, { now, settings }: Pick<ProgressQuestion, "now" | "settings">): Timing {
  const allowance = settings.rebootAllowanceMinutes;
  const down = badCondition(node, "Ready") ?? badCondition(node, "NetworkUnavailable");
  const stuckMinutes = Math.max(allowance, Math.min(leastStuckMinutes, 2 * allowance), settings.nodeMinutes?.high ?? 0);
  return timingOf(latest([down?.lastTransitionTime]), now, allowance, stuckMinutes);
}

function nodeTiming(node: Node, { began, lastProgress, undatedMinutes }: Rollout, question: ProgressQuestion): Timing {
  if (badCondition(node, "Ready")) return absenceTiming(node, question);
  const { now, topology, settings } = question;
  const usual = Math.max(longestUpdateMinutes / 2, settings.nodeMinutes?.high ?? 0);
  const cordoned = cordonedAt(node);
  const hasDrained = isPastDrain(node) || updateStepOf(node) === "returning" || topology === "SingleReplica";
  const returned = hasDrained ? readyChangedAt(node) : undefined;
  if (!cordoned) return timingOf(latest([lastProgress, returned]), now, usual + undatedMinutes);
  const started = latest([cordoned, began]);
  return despiteFlapping(timingOf(latest([started, returned]), now, usual), started, now);
}
