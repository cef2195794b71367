import { isReady, isTerminating, type Pod } from "../../cluster/inputs/pods.ts";
import { conditionAt, type KubeObject, minutesSince, nameOf } from "../../cluster/meta.ts";
import type { Context } from "../../engine/check.ts";
import { Admission } from "../../platform/admission/admission.ts";
import { ControlPlane } from "../../platform/control-plane/control-plane.ts";
import { guardSetOfPod } from "../../platform/control-plane/guards.ts";
import { pullFaultsOf } from "../../platform/images/pulls.ts";
import { rollingSince } from "../../platform/nodes/rollout.ts";
import { rulingOn } from "../../platform/operators/budgets/index.ts";
import { vmEvictions } from "../../platform/operators/budgets/kubevirt.ts";
import type { RuleContext } from "../../platform/operators/budgets/ruling.ts";
import { atLeast } from "../../platform/release/versions.ts";
import { countsOf } from "../../platform/workloads/budgets.ts";
import { releaseNamespaces } from "../../platform/workloads/platform-pods.ts";
import { SelectorIndex } from "../../platform/workloads/selector-index.ts";
import { groupBy } from "../../util/collections.ts";
import { excerpt } from "../../util/wording.ts";
import { assessHealth, startOf } from "./health.ts";
import type { Model, ModelBudget, ModelNode, ModelPod, RehearsalInputs } from "./model.ts";
import { nodesOf, poolsOf } from "./nodes.ts";
import { Owners } from "./owners.ts";
import { chargeQuotas } from "./quotas.ts";
import { PodSets } from "./relations.ts";
import { requirementsBuilder } from "./requirements.ts";
import { settleWorkloads, sibling } from "./settling.ts";

/** Shared, as most pods have no budget or pod set. */
const none: readonly never[] = [];

export function buildModel(inputs: RehearsalInputs, context: Context): Model {
  const { now } = context;
  const resources = ["pods", "cpu", "memory"];
  const nodes = nodesOf(inputs, context, resources);
  const nodesByName = new Map(nodes.map((node) => [node.name, node]));
  // Sorted, so that the order of a list or of files cannot change the forecast.
  const sorted = inputs.pods.items.toSorted(byName);
  const surroundings = surroundingsOf(inputs, now);
  const controlPlane = new ControlPlane(inputs, now);
  const owners = new Owners(inputs, now);
  const podSets = new PodSets(inputs.namespaces.items);
  const admission = new Admission(inputs);
  const requirementsOf = requirementsBuilder(inputs, nodes, resources, podSets, admission);
  const vmOf = vmEvictions(surroundings);

  let podCount = 0;
  function toModel(pod: Pod, start = startOf(pod, now)): ModelPod {
    const { role, owner, workload } = owners.of(pod);
    const vm = start === "placed" ? vmOf(pod) : undefined;
    const { requirements, replacement, refusal, admitted } = requirementsOf(vm?.target ?? pod, owner);
    const node = nodesByName.get(pod.spec.nodeName);
    return {
      index: podCount++,
      pod,
      priority: pod.spec.priority,
      role,
      owner,
      workload,
      node,
      start,
      health: "healthy",
      requirements,
      replacement,
      refusal,
      admitted,
      pullFaults: none,
      podSets: none,
      budgets: none,
      charges: undefined,
      vm,
    };
  }
  const pods: ModelPod[] = [];
  function add(pod: Pod, start?: ModelPod["start"]): ModelPod {
    const modelPod = toModel(pod, start);
    modelPod.owner?.pods.push(modelPod);
    pods.push(modelPod);
    return modelPod;
  }
  for (const pod of sorted) if (!pod.spec.nodeName || nodesByName.has(pod.spec.nodeName)) add(pod);
  for (const pod of absentGuards(pods, controlPlane, nodesByName)) add(pod, "absent");
  assessHealth(pods, controlPlane, now, surroundings.rollingSince !== undefined);
  owners.includeEmpty();
  settleWorkloads(owners.all, { replacementOf: requirementsOf, add: (pod) => add(pod, "absent") });
  // After settling, so that a pod which stands for a newer revision is not judged by its old images.
  const pullFaults = pullFaultsOf(inputs, now, context.update.target?.version);
  if (pullFaults.size > 0) for (const modelPod of pods) modelPod.pullFaults = pullFaults.get(modelPod.pod) ?? none;
  for (const modelPod of pods)
    modelPod.podSets = podSets.containing(modelPod.pod.metadata.namespace, modelPod.pod.metadata.labels);
  chargeQuotas(pods, admission);

  return {
    nodes,
    pods,
    podCount: podCount + owners.all.filter((owner) => owner.pods.length === 0).length,
    owners: owners.all,
    budgets: budgetsOf(inputs, pods, surroundings),
    pools: poolsOf(inputs, context, nodes),
    newPod: (pod) => ({
      ...toModel(pod, "absent"),
      podSets: podSets.containing(pod.metadata.namespace, pod.metadata.labels),
    }),
    resources,
    lowestPriority: pods.reduce((lowest, { priority }) => Math.min(lowest, priority), 0),
    releaseNamespaces: releaseNamespaces(inputs),
    profile: inputs.scheduler.items[0]?.spec.profile ?? "",
    modern: atLeast(context.version, 4, 14),
  };
}

/** The model's pods go over to the new one, so the old one is of no further use. */
export function withBudgetsOf(model: Model, inputs: RehearsalInputs, { now }: Context): Model {
  return { ...model, budgets: budgetsOf(inputs, model.pods, surroundingsOf(inputs, now)) };
}

function surroundingsOf(inputs: RehearsalInputs, now: number): RuleContext {
  let podsByNamespace: Map<string, Pod[]> | undefined;
  return {
    inputs,
    now,
    rollingSince: rollingSince(inputs, now),
    podsIn(namespace) {
      podsByNamespace ??= groupBy(inputs.pods.items.toSorted(byName), ({ metadata }) => metadata.namespace);
      return podsByNamespace.get(namespace) ?? [];
    },
  };
}

function byName({ metadata: a }: KubeObject, { metadata: b }: KubeObject): number {
  return (a.namespace === b.namespace ? a.name < b.name : a.namespace < b.namespace) ? -1 : 1;
}

/** Guards that their operator will recreate, as it does after an uncordon. */
function absentGuards(
  pods: readonly ModelPod[],
  controlPlane: ControlPlane,
  nodes: ReadonlyMap<string, ModelNode>,
): Pod[] {
  const guards = pods.filter(({ role }) => role === "guard").map(({ pod }) => pod);
  return [...groupBy(guards, guardSetOfPod)].flatMap(([set, own]) => {
    const bare = set
      ? controlPlane.nodesOf(set.operator).filter((node) => !own.some(({ spec }) => spec.nodeName === nameOf(node)))
      : [];
    const returning = bare.filter(
      (node) => set && (controlPlane.excuse(set.operator, node) || nodes.get(nameOf(node))?.start === "draining"),
    );
    return returning.map((node) => sibling(own[0], `${set?.podPrefix}-${nameOf(node)}`, nameOf(node)));
  });
}

function budgetsOf(inputs: RehearsalInputs, pods: readonly ModelPod[], surroundings: RuleContext): ModelBudget[] {
  const index = new SelectorIndex<ModelBudget>();
  const sorted = inputs.budgets.items.toSorted(byName);
  const all = sorted.map((budget, position): ModelBudget => ({ index: position, budget, pods: [], unknownScale: 0 }));
  for (const facts of all) index.add(facts.budget.metadata.namespace, facts.budget.spec.selector, facts);

  for (const modelPod of pods) {
    modelPod.budgets = index.matching(modelPod.pod.metadata.namespace, modelPod.pod.metadata.labels);
    if (modelPod.budgets.length > 1) modelPod.budgets = modelPod.budgets.toSorted((a, b) => a.index - b.index);
    for (const facts of modelPod.budgets) facts.pods.push(modelPod);
  }
  for (const facts of all) assessBudget(facts, surroundings);
  return all;
}

/** Whether it would be closed with each of its workloads at its replicas, and all of them ready. */
function allowsNoneOnceSettled({ budget, pods }: ModelBudget): boolean {
  let scale = 0;
  for (const workload of new Set(pods.map((modelPod) => modelPod.workload))) {
    if (typeof workload?.scale !== "number") return false;
    scale += workload.scale;
  }
  return scale > 0 && countsOf(budget, { matching: scale, healthy: scale, scale }).disruptionsAllowed === 0;
}

function assessBudget(facts: ModelBudget, surroundings: RuleContext): void {
  const { budget } = facts;
  const members = facts.pods.filter(({ start }) => start !== "absent");
  const { status } = budget;
  const scales = [...new Set(members.map(({ workload }) => workload))].map((workload) => workload?.scale ?? 0);
  const known = scales.reduce((sum: number, scale) => sum + (typeof scale === "number" ? scale : 0), 0);
  const closed = conditionAt(budget, "DisruptionAllowed", "False");
  const failed = closed?.reason === "SyncFailed";
  const pods = members.map(({ pod }) => pod);
  facts.allowsNone = allowsNoneOnceSettled(facts);
  facts.unknownScale = Math.max(0, status.expectedPods - known);
  if (failed && !scales.includes("none"))
    facts.syncFailure = { kind: "reported", message: excerpt(closed.message, 200) || closed.reason };
  const running = members.flatMap(({ pod, start }) => (start === "finished" ? [] : [pod]));
  facts.ruling = rulingOn(budget, running, surroundings);

  const healthy = pods.filter((pod) => isReady(pod) && !isTerminating(pod)).length;
  const scale = known + (scales.includes("unknown") ? facts.unknownScale : 0);
  const counted = countsOf(budget, { matching: pods.length, healthy, scale });
  facts.lagsPods =
    !failed && !scales.includes("none") && counted.disruptionsAllowed > 0 && status.disruptionsAllowed <= 0;
  // The lists are read moments apart, so only a disagreement that has lasted means anything.
  const isNew =
    status.observedGeneration === 0 && minutesSince(budget.metadata.creationTimestamp, surroundings.now) < 1;
  facts.stale =
    !failed &&
    !isNew &&
    (status.observedGeneration < budget.metadata.generation ||
      (facts.lagsPods && minutesSince(closed?.lastTransitionTime, surroundings.now) >= 10));
}
