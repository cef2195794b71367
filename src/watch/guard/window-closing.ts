// When a window ends the watch, and what will go on past its end. Pure.
import type { Observation } from "../../engine/codes.ts";
import type { Minutes } from "../../rehearsal/duration.ts";
import { count, duration, listOf } from "../../util/wording.ts";
import type { codes } from "./codes.ts";
import type { Ending } from "./ending.ts";
import type { Pace } from "./node-pace.ts";
import type { PoolFacts } from "./schedule-facts.ts";
import { hasRoom, isOutOfTime, isOverridden, type Window } from "./window.ts";

type Found = Observation<typeof codes>;
export type PacedPool = PoolFacts & { pace: Pace };

export function hasNodesLeft({ isRolling, waiting, inFlight }: PoolFacts): boolean {
  return inFlight.length > 0 || (isRolling && waiting.length > 0);
}

/** `allowanceMs` is how long past the end a node in flight is waited for. */
export function windowEnding(
  pools: readonly PacedPool[],
  window: Window,
  allowanceMs: number,
  now: number,
): Ending | undefined {
  const isClosed = now >= window.closesAt;
  const isStopped = ({ record, pace }: PacedPool): boolean => Boolean(record?.window) && !hasRoom(window, pace, now);
  const workers = pools.filter(({ isControlPlane }) => !isControlPlane);
  const left = workers.filter((pool) => pool.isRolling && pool.waiting.length > 0);
  const byHand = workers.filter((pool) => pool.awaitsPerson && pool.waiting.length > 0).map(({ name }) => name);
  const flying = workers.flatMap(({ inFlight }) => inFlight.map(({ name }) => name));
  const controlPlaneGoesOn = pools.some((pool) => pool.isControlPlane && hasNodesLeft(pool));
  const staysPaused = (pool: PacedPool): boolean => isClosed && pool.hold === "own" && !isOverridden(pool, window);
  // A pool that goes on still needs its guard.
  if (!left.every((pool) => isStopped(pool) || staysPaused(pool))) return undefined;
  if (left.length === 0 && !(isClosed && byHand.length > 0)) return undefined;
  if (flying.length > 0 && now < window.closesAt + allowanceMs) return undefined;
  if (!isClosed && (controlPlaneGoesOn || left.some(({ record }) => record?.soak))) return undefined;

  const tallies = pools
    .filter(({ waiting, inFlight, updated }) => waiting.length + inFlight.length + updated.length > 0)
    .map(
      ({ name, waiting, updated }) =>
        `${name} ${updated.length} done${waiting.length > 0 ? ` and ${waiting.length} left` : ""}`,
    );
  const sentences = [
    `Stopped for the window ending ${window.label}: ${tallies.join(", ")}.`,
    flying.length > 0 && `Still in flight: ${listOf(flying)}.`,
    controlPlaneGoesOn && "The control plane goes on, unwatched.",
    byHand.length > 0 && `The pause command holds ${listOf(byHand)}, which no guard resumes.`,
    left.length > 0 && "To go on, start the guard with a later --until.",
  ];
  return { result: "window-closed", message: sentences.filter(Boolean).join(" ") };
}

function overrun(pool: string, qualifier: string, message: string, remedy: string, window: Window): Found {
  return {
    code: "watch/window-overrun",
    qualifier,
    severity: "warning",
    objects: [{ kind: "MachineConfigPool", name: pool }],
    message,
    remedy,
    evidence: { until: new Date(window.until).toISOString() },
  };
}

export function controlPlaneOverrun(left: Minutes | undefined, window: Window, now: number): Found | undefined {
  const minutes = (window.closesAt - now) / 60_000;
  if (!left || left.highMinutes <= minutes) return undefined;
  const needs = [...new Set([left.lowMinutes, left.highMinutes].map(duration))].join(" to ");
  const message = `The control plane ${left.lowMinutes > minutes ? "will" : "may"} go on past ${window.label}: it needs ${needs} more.`;
  return overrun("master", "", message, "It is never paused. Have the window extended.", window);
}

export function poolOverruns(pool: PacedPool, window: Window, now: number): Found[] {
  const { name, hold, mayPause, isControlPlane, waiting, inFlight, pace } = pool;
  if (isControlPlane) return [];
  const why = mayPause
    ? isOverridden(pool, window) && "it was resumed in spite of this window"
    : "guard.pools leaves it out";
  if (why && hold === "none" && isOutOfTime(pool, window, pace, now)) {
    const message = `The ${name} pool goes on past ${window.label}, with ${count(waiting.length, "node")} left: ${why}.`;
    return [overrun(name, "rolling", message, "If that is not meant, stop it with the pause command.", window)];
  }
  if (now < window.closesAt || inFlight.length === 0) return [];
  const message = `The window has ended, and the ${name} pool still has ${listOf(inFlight.map((node) => node.name))} in flight.`;
  return [
    overrun(name, "in-flight", message, "A pause does not stop a node that has been picked. Wait for it.", window),
  ];
}
