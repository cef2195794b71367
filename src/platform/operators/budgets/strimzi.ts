import type { Pod } from "../../../cluster/inputs/pods.ts";
import { nameOf } from "../../../cluster/meta.ts";
import { type BudgetRule, holds, isShut } from "./ruling.ts";

export const drainCleaner = "strimzi-drain-cleaner";

/** Cruise Control and the other helpers of a Kafka have its kind too, and the Drain Cleaner passes them by. */
function isBroker({ metadata: { labels } }: Pod): boolean {
  return labels["strimzi.io/kind"] === "Kafka" && /-(kafka|zookeeper)$/.test(labels["strimzi.io/name"] ?? "-kafka");
}

/** The Drain Cleaner denies the eviction, and has the operator roll the pod instead. */
export const strimzi: BudgetRule = (budget, pods, { inputs: { validatingWebhooks } }) => {
  if (!pods.some(isBroker)) return undefined;
  if (validatingWebhooks.items.some((configuration) => nameOf(configuration) === drainCleaner))
    return { operator: "Strimzi", stance: "yields" };

  if (!isShut(budget, pods)) return { operator: "Strimzi", stance: "counts" };
  return holds(
    { operator: "Strimzi", stance: "counts", dependsOn: [{ reading: validatingWebhooks }] },
    "it allows no eviction, and the Drain Cleaner that would roll the pod instead is not installed",
    "Install the Strimzi Drain Cleaner, or set template.podDisruptionBudget.maxUnavailable to 1 in the Kafka resource.",
  );
};
