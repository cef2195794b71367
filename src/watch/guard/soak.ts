// When a soak pauses a pool, and when it has passed. Pure.
import type { SoakCause } from "../../cluster/pause-record.ts";
import { duration, listOf } from "../../util/wording.ts";
import type { Change } from "./cause-change.ts";
import type { PoolFacts } from "./schedule-facts.ts";

export interface SoakClocks {
  batchSince?: number;
  healthySince?: number;
  unhealthySince?: number;
}

/** The operator picks a batch one node after another. */
const batchMs = 1000;
/** Of those that were updated before the guard began. */
const mostUpdated = 20;

/** `soakMs` is undefined for a guard without --soak, which still sees through one that has begun. */
export function soakStep(
  earlier: SoakClocks,
  pool: PoolFacts,
  release: string,
  soakMs: number | undefined,
  now: number,
): { clocks: SoakClocks; change?: Change<SoakCause> } {
  const { hold, record, mayPause, isRolling, waiting, updated, atOnce, soakedRelease } = pool;
  if (record?.soak) return underWay(earlier, pool, record.soak, soakMs, now);
  // A node that is not going to this release would use up its one soak.
  const inFlight = pool.inFlight.filter(({ isEarlier }) => !isEarlier);
  const isDue = mayPause && isRolling && waiting.length > 0 && soakedRelease !== release && (hold === "none" || record);
  if (!soakMs || !isDue || inFlight.length + updated.length === 0) return { clocks: {} };
  const clocks = { batchSince: earlier.batchSince ?? now };
  if (inFlight.length < atOnce && updated.length === 0 && now - clocks.batchSince < batchMs) return { clocks };
  const nodes = [...updated.slice(0, mostUpdated), ...inFlight];
  return { clocks, change: soaking({ release, seconds: soakMs / 1000, nodes }) };
}

function soaking({ release, seconds, nodes }: SoakCause): Change<SoakCause> {
  const names = listOf(nodes.map(({ name }) => name));
  return {
    type: "set",
    cause: { release, seconds, nodes: nodes.map(({ name, uid }) => ({ name, uid })) },
    message: `It goes on once ${names}, and the pods there, have been healthy for ${duration(seconds / 60)}.`,
  };
}

function underWay(
  earlier: SoakClocks,
  { inFlight, waiting, soakHealth: health }: PoolFacts,
  soak: SoakCause,
  soakMs: number | undefined,
  now: number,
): ReturnType<typeof soakStep> {
  if (waiting.length === 0) return { clocks: {}, change: { type: "lift" } };
  const slipped = inFlight.filter(({ name }) => !soak.nodes.some((node) => node.name === name));
  if (slipped.length > 0) return { clocks: {}, change: soaking({ ...soak, nodes: [...soak.nodes, ...slipped] }) };
  if (health?.state === "unhealthy") return { clocks: { unhealthySince: earlier.unhealthySince ?? now } };
  // On a busy node some pod is always starting. One that came during the soak delays its end, and does not restart it.
  if (health?.state === "starting" && health.since >= (earlier.healthySince ?? now)) return { clocks: earlier };
  if (health?.state !== "healthy") return { clocks: {} };
  const healthySince = Math.min(earlier.healthySince ?? now, now);
  const hasPassed = now - healthySince >= Math.max(soak.seconds * 1000, soakMs ?? 0);
  return { clocks: { healthySince }, change: hasPassed ? { type: "lift" } : undefined };
}
