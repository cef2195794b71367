import { isReady, isTerminating, type Pod } from "../../../cluster/inputs/pods.ts";
import { slicesOf } from "../../../cluster/inputs/services.ts";
import { findNamed, type KubeObject, nameOf } from "../../../cluster/meta.ts";
import { covers } from "../../../cluster/reading.ts";
import type { Inputs } from "../../../cluster/snapshot.ts";
import type { ServiceName } from "../../admission/webhooks.ts";
import { manual, ocIn } from "../../proposals.ts";
import { controller, labelled, type Outage, unattended } from "./controller.ts";
import { type BudgetRule, holds, isShut, type RuleContext, type Ruling } from "./ruling.ts";

export const drainCleaner = "strimzi-drain-cleaner";

const operator = "Strimzi";
const operatorOutage = controller("the Strimzi operator", labelled("strimzi.io/kind", "cluster-operator"));
const isCleaner = (object: KubeObject): boolean =>
  labelled("app", drainCleaner)(object) || nameOf(object).includes("drain-cleaner");
const cleanerOutage = controller("the Strimzi Drain Cleaner", isCleaner);

/** Cruise Control and the other helpers of a Kafka have its kind too, and the Drain Cleaner passes them by. */
export function isBroker({ metadata: { labels } }: Pod): boolean {
  return labels["strimzi.io/kind"] === "Kafka" && /-(kafka|zookeeper)$/.test(labels["strimzi.io/name"] ?? "-kafka");
}

export function cleanerServiceIn({ validatingWebhooks }: Pick<Inputs, "validatingWebhooks">): ServiceName | undefined {
  return findNamed(validatingWebhooks.items, drainCleaner)?.webhooks[0]?.clientConfig.service;
}

/** A ready pod is of no use if the webhook's service does not lead to it. */
function unreachable({ namespace, name }: ServiceName, { inputs, podsIn }: RuleContext): Outage | undefined {
  const isServed = slicesOf(inputs.endpointSlices.items, { namespace, name })
    .flatMap(({ endpoints }) => endpoints)
    .some(({ conditions }) => conditions.ready !== false);
  const isUp = podsIn(namespace).some((pod) => isCleaner(pod) && isReady(pod) && !isTerminating(pod));
  if (isServed || !isUp || !covers(inputs.endpointSlices, namespace)) return undefined;
  return {
    reason: `the Strimzi Drain Cleaner's service ${namespace}/${name} has no ready endpoint`,
    remedy: [manual("Make the service select the Drain Cleaner's pod", ocIn(namespace, "describe", "service", name))],
    heals: false,
  };
}

function cleanerIn(context: RuleContext): { runs: boolean; outage?: Outage } {
  if (!findNamed(context.inputs.validatingWebhooks.items, drainCleaner)) return { runs: false };
  const service = cleanerServiceIn(context.inputs);
  const outage =
    cleanerOutage(context, { namespace: service?.namespace }) ?? (service && unreachable(service, context));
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
