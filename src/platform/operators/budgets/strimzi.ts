import type { Pod } from "../../../cluster/inputs/pods.ts";
import { findNamed, nameOf } from "../../../cluster/meta.ts";
import { manual } from "../../proposals.ts";
import { controller, labelled, type Outage, unattended } from "./controller.ts";
import { type BudgetRule, holds, isShut, type RuleContext, type Ruling } from "./ruling.ts";

export const drainCleaner = "strimzi-drain-cleaner";

const operator = "Strimzi";
const operatorOutage = controller("the Strimzi operator", labelled("strimzi.io/kind", "cluster-operator"));
const cleanerOutage = controller(
  "the Strimzi Drain Cleaner",
  (object) => labelled("app", drainCleaner)(object) || nameOf(object).includes("drain-cleaner"),
);

/** Cruise Control and the other helpers of a Kafka have its kind too, and the Drain Cleaner passes them by. */
export function isBroker({ metadata: { labels } }: Pod): boolean {
  return labels["strimzi.io/kind"] === "Kafka" && /-(kafka|zookeeper)$/.test(labels["strimzi.io/name"] ?? "-kafka");
}

function cleanerIn(context: RuleContext): { runs: boolean; outage?: Outage } {
  const configuration = findNamed(context.inputs.validatingWebhooks.items, drainCleaner);
  if (!configuration) return { runs: false };
  const outage = cleanerOutage(context, { namespace: configuration.webhooks[0]?.clientConfig.service?.namespace });
  return { runs: !outage, outage };
}

/** Why no broker can leave its node, whatever its budget allows. */
export function brokerDenial(context: RuleContext): Outage | undefined {
  const outage = cleanerIn(context).runs ? operatorOutage(context) : undefined;
  return outage && { ...outage, reason: `the Drain Cleaner leaves every move to the operator, and ${outage.reason}` };
}

/** The Drain Cleaner denies the eviction, and has the operator roll the pod instead. While it is down it is ignored. */
export const strimzi: BudgetRule = (budget, pods, context) => {
  if (!pods.some(isBroker)) return undefined;
  const denial = brokerDenial(context);
  if (denial) return unattended(operator, denial, true);
  const { runs, outage: noCleaner } = cleanerIn(context);
  if (runs) return { operator, stance: "yields" };
  const noOperator = operatorOutage(context);
  if (!isShut(budget, pods))
    return noOperator ? unattended(operator, noOperator, false) : { operator, stance: "counts" };
  const ruling: Ruling = { operator, stance: "counts", heals: noCleaner?.heals };
  if (noCleaner) return holds(ruling, `it allows no eviction, and ${noCleaner.reason}`, noCleaner.remedy);
  return holds(
    { ...ruling, dependsOn: [{ reading: context.inputs.validatingWebhooks }] },
    "it allows no eviction, and the Drain Cleaner that would roll the pod instead is not installed",
    [
      manual("Install the Strimzi Drain Cleaner"),
      manual("Set template.podDisruptionBudget.maxUnavailable to 1 in the Kafka resource"),
    ],
  );
};
