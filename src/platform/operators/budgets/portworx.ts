import { portworxMinimum } from "../../../cluster/inputs/addons.ts";
import { isFinished } from "../../../cluster/inputs/pods.ts";
import { findIn } from "../../../cluster/meta.ts";
import { groupBy } from "../../../util/collections.ts";
import { count, listOf } from "../../../util/wording.ts";
import { manual, ocIn } from "../../proposals.ts";
import { controller, isDown, labelled, unattended } from "./controller.ts";
import {
  type BudgetRule,
  groupOf,
  holds,
  isSetAside,
  isShut,
  oncePerContext,
  type Ruling,
  selectedLabel,
} from "./ruling.ts";

const operator = "Portworx";
const nodeLabel = "operator.libopenstorage.org/node-name";
const outageOf = controller("the Portworx operator", labelled("name", "portworx-operator"));

/** By namespace. A storage node is one that has a budget, and it is out if it is down or released. */
const storageNodesIn = oncePerContext((context) => {
  const pods = groupBy(
    context.inputs.pods.items.filter((pod) => nodeLabel in pod.metadata.labels && !isFinished(pod)),
    ({ metadata }) => metadata.labels[nodeLabel],
  );
  const nodes = context.inputs.budgets.items.flatMap((budget) => {
    const name = selectedLabel(budget, nodeLabel);
    if (!name) return [];
    const isLost = pods.get(name)?.every((pod) => isDown(pod, context)) ?? context.rollingSince === undefined;
    return [{ namespace: budget.metadata.namespace, name, isOut: isLost || isSetAside(name, context) }];
  });
  return groupBy(nodes, ({ namespace }) => namespace);
});

/** From 3.1.2 each storage node has a budget at zero, which the operator lowers on a cordon if quorum allows. */
export const portworx: BudgetRule = (budget, pods, context) => {
  const { namespace, ownerReferences } = budget.metadata;
  const owner = ownerReferences.find((reference) => groupOf(reference) === "core.libopenstorage.org");
  const node = selectedLabel(budget, nodeLabel);
  if (!owner && !node) return undefined;
  const outage = outageOf(context);
  if (outage) return unattended(operator, outage, isShut(budget, pods));
  const look = ocIn(namespace, "get", "pods", "-o", "wide", "-l", "name=portworx");
  const remedy = [manual("Get Portworx ready on every storage node, and leave the budget to its operator", look)];
  if (!node) return { operator, stance: "counts", remedy, heals: true };

  const reading = context.inputs.portworxClusters;
  const ruling: Ruling = { operator, stance: "yields", heals: true, refinedBy: [{ reading, namespace }] };
  if (!isShut(budget, pods)) return ruling;
  const nodes = storageNodesIn(context).get(namespace) ?? [];
  const out = nodes.filter(({ name, isOut }) => isOut && name !== node).map(({ name }) => name);
  if (out.length === 0) return ruling;
  const quorum = Math.floor(nodes.length / 2) + 1;
  const asked = Number(findIn(reading.items, namespace, owner?.name ?? "")?.metadata.annotations[portworxMinimum]);
  const minimum = Math.max(asked || 0, quorum);
  const reason = `Portworx is down or cordoned on ${listOf(out.toSorted())}`;
  if (nodes.length - out.length <= minimum)
    return holds(ruling, `${reason}, and keeps ${minimum} of ${count(nodes.length, "storage node")} up`, remedy);
  const doubt = "That is so only if they share a volume's replicas with this node, which only Portworx knows.";
  return holds({ ...ruling, doubt }, reason, remedy);
};
