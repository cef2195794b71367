// Words for a rehearsed rollout.
import type { Estimate, PoolPlan, Step } from "../../report/plan.ts";
import { count, listOf } from "../../util/wording.ts";

export function range({ lowMinutes, highMinutes }: Pick<Estimate, "lowMinutes" | "highMinutes">): string {
  const clock = (minutes: number): string => (minutes < 120 ? `${minutes} min` : `${(minutes / 60).toFixed(1)} h`);
  return `${clock(lowMinutes)} to ${clock(highMinutes)}`;
}

export function describePool({
  size,
  paused,
  maxUnavailable,
  order,
  upgradeType,
}: Omit<PoolPlan, "largestMaxUnavailable">): string {
  const nodes = order.length === size ? count(size, "node") : `${order.length} of ${size} nodes left`;
  if (upgradeType)
    return `${nodes}, ${upgradeType === "Replace" ? "replaced" : "rebooted"} ${maxUnavailable} at a time in any order, once this NodePool is updated`;
  return `${nodes}, ${maxUnavailable} at a time${paused ? "; paused, and rehearsed as if unpaused afterwards" : ""}`;
}

export function describeStep({ zone, round, moves, stalledBy }: Step, showRound: boolean): string {
  const pods = (keep: (move: Step["moves"][number]) => boolean): string[] => moves.filter(keep).map(({ pod }) => pod);
  const [waiting, homeless] = [pods(({ waits }) => waits), pods(({ to }) => to === null)];
  const moved = moves.length - waiting.length - homeless.length;
  return [
    stalledBy.length > 0 && `STALLS on ${listOf(stalledBy, 3)}`,
    showRound && `round ${round}`,
    zone,
    `${count(moved, "pod")} ${moved === 1 ? "moves" : "move"}`,
    waiting.length > 0 && `${listOf(waiting, 2)} ${waiting.length === 1 ? "waits" : "wait"}`,
    homeless.length > 0 && `${listOf(homeless, 2)} ${homeless.length === 1 ? "does" : "do"} not come back`,
  ]
    .filter(Boolean)
    .join("; ");
}
