// The disruption controller's arithmetic, and the Eviction API's use of it.
import type { Budget } from "../../cluster/inputs/budgets.ts";

export interface BudgetCounts {
  expectedPods: number;
  desiredHealthy: number;
  currentHealthy: number;
  disruptionsAllowed: number;
}

/** Whether it counts against its pods' controllers' replicas, and so fails for a controller that has none. */
export function needsScale({ spec }: Budget): boolean {
  return spec.maxUnavailable !== undefined || typeof spec.minAvailable === "string";
}

/** Budget percentages round up, unlike a pool's. */
function amountOf(value: number | string, scale: number): number {
  return typeof value === "number" ? value : Math.ceil((Number.parseInt(value, 10) * scale) / 100);
}

export function countsOf(budget: Budget, pods: { matching: number; healthy: number; scale: number }): BudgetCounts {
  const { minAvailable, maxUnavailable } = budget.spec;
  let expectedPods = 0;
  let desiredHealthy = 0;
  if (maxUnavailable !== undefined) {
    expectedPods = pods.scale;
    desiredHealthy = Math.max(0, pods.scale - amountOf(maxUnavailable, pods.scale));
  } else if (minAvailable !== undefined) {
    expectedPods = needsScale(budget) ? pods.scale : pods.matching;
    desiredHealthy = amountOf(minAvailable, pods.scale);
  }
  const disruptionsAllowed = expectedPods === 0 ? 0 : Math.max(0, pods.healthy - desiredHealthy);
  return { expectedPods, desiredHealthy, currentHealthy: pods.healthy, disruptionsAllowed };
}

/** Whether a running pod that is not ready may go without using up the budget. */
export function letsUnreadyPodGo(
  budget: Budget,
  { currentHealthy, desiredHealthy }: BudgetCounts,
  honoursPolicy: boolean,
): boolean {
  if (honoursPolicy && budget.spec.unhealthyPodEvictionPolicy === "AlwaysAllow") return true;
  return currentHealthy >= desiredHealthy && desiredHealthy > 0;
}
