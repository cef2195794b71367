// Joins what the hazards, the window and the soak each want of a pool into one write. Pure.
import type { Pool } from "../../cluster/inputs/pools.ts";
import {
  type Causes,
  holdOf,
  isEmpty,
  type PoolPatch,
  pausePatch,
  recordOf,
  resumePatch,
} from "../../cluster/pause-record.ts";
import type { Action } from "./policy.ts";
import type { PoolChanges } from "./schedule.ts";

export interface Wishes extends PoolChanges {
  action?: Action;
  /** Some hazard is present, even if it has not lasted long enough to be a cause. */
  hasHazard: boolean;
}

export interface PauseChange {
  patch: PoolPatch;
  /** A sentence for each cause that it adds. */
  reasons: string[];
}

export function pauseChange(pool: Pool, wishes: Wishes, now: number): PauseChange | undefined {
  const { action, window, soak, overrides, hasHazard } = wishes;
  const hazards = action && action.type !== "resume" ? action.hazards : [];
  const hazardsOver = action?.type === "resume";
  const change: Partial<Causes> = {
    ...(window && { window: window.type === "set" ? window.cause : undefined }),
    ...(soak && { soak: soak.type === "set" ? soak.cause : undefined }),
  };
  if (!action && !window && !soak) return undefined;
  const record = holdOf(pool) === "own" ? recordOf(pool) : undefined;
  const causes = [...(hazardsOver ? [] : (record?.causes ?? [])), ...hazards];
  if (isEmpty({ ...record, ...change, causes }))
    return hasHazard ? undefined : { patch: resumePatch(pool, overrides), reasons: [] };
  const added = [...hazards, ...[window, soak].flatMap((each) => (each?.type === "set" ? each : []))];
  return {
    patch: pausePatch(pool, { ...change, causes: hazards, hazardsOver, overrides }, now),
    reasons: added.map(({ message }) => message),
  };
}
