// Whether a drain in flight looks refused. Only then is it worth reading every pod, to rehearse it.
import type { Budget } from "../cluster/inputs/budgets.ts";
import { isFinished, type Pod } from "../cluster/inputs/pods.ts";
import { conditionAt, minutesSince, nameOf } from "../cluster/meta.ts";
import type { NodeWait } from "../platform/progress/pools.ts";
import { selects } from "../platform/workloads/selectors.ts";

/** When the drain controller itself reports that a drain is failing. */
const longDrainMinutes = 10;

export function isLongDrain({ minutes }: NodeWait): boolean {
  return minutes >= longDrainMinutes;
}

/** A budget closes for a moment in every drain. These are closed with all their pods healthy, or have been for long. */
export function lastinglyClosed(budgets: readonly Budget[], drain: NodeWait, now: number): Budget[] {
  return budgets.filter((budget) => {
    const { disruptionsAllowed, currentHealthy, expectedPods } = budget.status;
    const closedAt = conditionAt(budget, "DisruptionAllowed", "False")?.lastTransitionTime;
    const hasLasted = isLongDrain(drain) || (closedAt && minutesSince(closedAt, now) >= longDrainMinutes);
    return disruptionsAllowed <= 0 && (hasLasted || (expectedPods > 0 && currentHealthy >= expectedPods));
  });
}

export function looksRefused(drain: NodeWait, pods: readonly Pod[], budgets: readonly Budget[], now: number): boolean {
  const closed = new Set(lastinglyClosed(budgets, drain, now));
  return pods
    .filter(({ spec }) => spec.nodeName === nameOf(drain.node))
    .some((pod) => {
      const { namespace, labels, deletionTimestamp } = pod.metadata;
      // That time is the end of its grace period.
      if (deletionTimestamp) return minutesSince(deletionTimestamp, now) >= longDrainMinutes;
      const own = budgets.filter(
        ({ metadata, spec }) => metadata.namespace === namespace && selects(spec.selector, labels),
      );
      return !isFinished(pod) && (own.length > 1 || own.some((budget) => closed.has(budget)));
    });
}
