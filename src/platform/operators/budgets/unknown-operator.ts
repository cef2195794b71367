import type { Budget } from "../../../cluster/inputs/budgets.ts";
import type { Pod } from "../../../cluster/inputs/pods.ts";
import { controllerOf, findIn, minutesSince } from "../../../cluster/meta.ts";
import { cordonedAt, hasFailedToDrain, isInFlight, updateStepOf } from "../../nodes/nodes.ts";
import { manual } from "../../proposals.ts";
import {
  type BudgetRule,
  customOwnerOf,
  editCommand,
  isCustom,
  isShut,
  nodeNamed,
  type RuleContext,
} from "./ruling.ts";

/** No handover takes this long. */
const refusalMinutes = 30;

/** Kubernetes adds these to a pod itself. */
const stockLabel =
  /^(statefulset\.kubernetes\.io\/|apps\.kubernetes\.io\/|controller-revision-hash$|pod-template-hash$)/;

/** The budget selects it by a label that something gave it after it was made, such as `role=leader`. */
function isSelectedByRole({ spec: { selector } }: Budget, pod: Pod, { inputs }: RuleContext): boolean {
  const { namespace, labels } = pod.metadata;
  const { kind, name = "" } = controllerOf(pod) ?? {};
  const workloads = kind === "StatefulSet" ? inputs.statefulSets : inputs.replicaSets;
  const template = findIn(workloads.items, namespace, name)?.spec.template?.metadata.labels ?? {};
  const keys = [
    ...Object.keys(selector?.matchLabels ?? {}),
    ...(selector?.matchExpressions ?? []).map(({ key }) => key),
  ];
  const isRole = (key: string): boolean => key in labels && labels[key] !== template[key] && !stockLabel.test(key);
  // Every template has labels, so one without was not read whole.
  return Object.keys(template).length > 0 && keys.some(isRole);
}

function hasHeldItsDrain(pod: Pod, context: RuleContext): boolean {
  const node = nodeNamed(pod.spec.nodeName, context);
  if (!node?.spec.unschedulable) return false;
  const since = isInFlight(node) && updateStepOf(node) === "draining" ? cordonedAt(node) : undefined;
  return hasFailedToDrain(node) || (since !== undefined && minutesSince(since, context.now) >= refusalMinutes);
}

/** An operator that manages the pods or their roles may hand over on a cordon. Only a drain shows whether it does. */
export const unknownOperator: BudgetRule = (budget, pods, context) => {
  const owner = customOwnerOf(budget);
  if (!owner || !isShut(budget, pods)) return undefined;
  const isManaged = (pod: Pod): boolean => {
    const parent = controllerOf(pod);
    return (parent !== undefined && isCustom(parent)) || isSelectedByRole(budget, pod, context);
  };
  if (pods.length === 0 || !pods.every(isManaged)) return undefined;
  const operator = `${owner.kind} ${owner.name}`;
  const edit = editCommand(budget, owner);
  if (pods.some((pod) => hasHeldItsDrain(pod, context))) {
    const remedy = [
      manual(
        "Its operator has not acted on the drain. Check that it runs, then hand over or relax the budget through it",
        edit,
      ),
    ];
    return { operator, stance: "counts", remedy, hasRefused: true };
  }
  return {
    operator,
    stance: "counts",
    doubt: "Its operator may keep it closed on purpose, and move the pod on a drain; that cannot be known.",
    remedy: [manual("Find out whether its operator acts on a drain. If not, relax the budget through it", edit)],
  };
};
