// When to pause and when to resume: a pure function of the situation, the policy's own history and the clock.
import type { Node } from "../../cluster/inputs/nodes.ts";
import { type Cause, type HazardKind, type Hold, includesCause, keyOf } from "../../cluster/pause-record.ts";

const minute = 60_000;

const usualTimes: Record<HazardKind, { pause: number; resume: number }> = {
  "drain-stuck": { pause: minute, resume: minute },
  "disk-short": { pause: minute, resume: minute },
  "disk-pressure": { pause: minute, resume: 15 * minute },
  "not-ready": { pause: 5 * minute, resume: 15 * minute },
  "reboot-overdue": { pause: 5 * minute, resume: 15 * minute },
  "pods-crashing": { pause: 5 * minute, resume: 15 * minute },
  etcd: { pause: 5 * minute, resume: 15 * minute },
  operators: { pause: 5 * minute, resume: 15 * minute },
};

/** The user's own, in milliseconds. */
export type HoldingTimes = Partial<Record<HazardKind, { pauseAfter?: number; resumeAfter?: number }>>;

export interface Hazard extends Cause {
  /** A sentence. */
  message: string;
}

/** `what` follows the node's name in a sentence. */
export function hazardOn({ metadata: { name, uid } }: Node, hazard: HazardKind, what: string): Hazard {
  return { hazard, node: name, nodeUid: uid || undefined, message: `${name} ${what}.` };
}

/**
 * `vanished`: what would show recovery is gone. `unknown`: it cannot be read just now. `waived`: it is still there, and
 * only this guard's settings accept it. `unwatched`: this guard leaves out the check that would tell.
 */
export type Recovery = "healthy" | "unhealthy" | "unknown" | "vanished" | "waived" | "unwatched";

export interface PoolSituation {
  name: string;
  hold: Hold;
  /** It is one that the guard may pause, and has a node that is yet to be picked. */
  pausable: boolean;
  /** Those that are present, less those that a person has overridden. */
  hazards: readonly Hazard[];
  /** The hazards that the guard holds it for. Empty if it does not, or if the record cannot be read. */
  causes: readonly (Cause & { recovery: Recovery })[];
  /** It holds it for a window or a soak, perhaps as well. */
  isScheduled?: boolean;
}

/** Since when each hazard has been present, or each cause fixed, without a break. */
export type History = ReadonlyMap<string, number>;

/** `resume` says that the hazards are over. The pause may have other causes. */
export type Action =
  { type: "pause" | "add-causes"; pool: string; hazards: Hazard[] } | { type: "resume"; pool: string };

export interface Decision {
  history: History;
  /** Asked for again on every call, until the situation shows them done. */
  actions: Action[];
}

/** `pools` is undefined while the view is stale: nothing is done, and every holding time starts again. */
export function decide(
  earlier: History,
  pools: readonly PoolSituation[] | undefined,
  now: number,
  graceMs?: number,
  times: HoldingTimes = {},
): Decision {
  const history = new Map<string, number>();
  const actions: Action[] = [];
  for (const { name, hold, pausable, hazards, causes, isScheduled } of pools ?? []) {
    const hasLasted = (step: "pause" | "resume", cause: Cause): boolean => {
      const key = `${step} ${name} ${keyOf(cause)}`;
      const since = Math.min(earlier.get(key) ?? now, now);
      history.set(key, since);
      return now - since >= (times[cause.hazard]?.[`${step}After`] ?? graceMs ?? usualTimes[cause.hazard][step]);
    };
    const due = hazards.filter((hazard) => hasLasted("pause", hazard));
    if (hold === "none" && pausable && due.length > 0) actions.push({ type: "pause", pool: name, hazards: due });
    if (hold !== "own" || (causes.length === 0 && !isScheduled)) continue;

    const isPresent = (cause: Cause): boolean => hazards.some((hazard) => keyOf(hazard) === keyOf(cause));
    const fixed = causes.filter(
      (cause) => cause.recovery === "healthy" && !isPresent(cause) && hasLasted("resume", cause),
    );
    const further = due.filter((hazard) => !causes.some((cause) => includesCause(cause, hazard)));
    if (further.length > 0) actions.push({ type: "add-causes", pool: name, hazards: further });
    else if (fixed.length > 0 && fixed.length === causes.length && hazards.length === 0)
      actions.push({ type: "resume", pool: name });
  }
  return { history, actions };
}
