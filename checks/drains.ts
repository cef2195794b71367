import page from "../docs/checks/drains.md";
import { defineCheck, needs, needsSome, type Observation, ref } from "../src/check/check.ts";
import type { Budget } from "../src/cluster/budgets.ts";
import { controllerOf, nameOf, qualifiedName } from "../src/cluster/meta.ts";
import { isFinished, isReady, isTerminating, mirrorPodAnnotation, type Pod } from "../src/cluster/pods.ts";
import { groupBy } from "../src/collections.ts";
import { guardSetOf } from "../src/platform/guards.ts";
import { pendingNodes } from "../src/platform/rollout.ts";
import { selects } from "../src/platform/selectors.ts";
import { count, listOf, shell } from "../src/wording.ts";

export const drainsCheck = defineCheck({
  id: "drains",
  essential: true,
  page,
  inputs: ["nodes", "pools", "operators", "pods", "budgets"],
  run({ nodes, pools, operators, pods, budgets }, { update: { target }, topology }) {
    if (topology === "SingleReplica") return { skipped: "no node is drained on a single-node cluster" };
    const pending = pendingNodes({
      nodes: nodes.items,
      pools: pools.items,
      operators: operators.items,
      target,
      topology,
    });
    const draining = new Map(pending.filter(({ drains }) => drains).map((entry) => [nameOf(entry.node), entry]));
    const budgetsIn = groupBy(
      budgets.items.filter((budget) => !guardSetOf(budget)),
      ({ metadata }) => metadata.namespace,
    );
    const refusals = pods.items
      .filter((pod) => draining.has(pod.spec.nodeName) && asksBudgets(pod))
      .flatMap((pod) => {
        const [budget, ...others] = (budgetsIn.get(pod.metadata.namespace) ?? []).filter(({ spec }) =>
          selects(spec.selector, pod.metadata.labels),
        );
        return budget && (others.length > 0 || refuses(budget, pod)) ? [{ pod, budget, others }] : [];
      });
    const findings = [...groupBy(refusals, ({ budget }) => budget)].map(([budget, group]): Observation => {
      const names = [...new Set(group.map(({ pod }) => pod.spec.nodeName))];
      const { expectedPods, desiredHealthy, currentHealthy, disruptionsAllowed } = budget.status;
      const overlap = group.flatMap(({ others }) => others)[0];
      const never = desiredHealthy >= expectedPods;
      return {
        code: overlap ? "drains/overlapping-budgets" : never ? "drains/budget-allows-none" : "drains/budget-unhealthy",
        severity: names.every((name) => draining.get(name)?.deferred) ? "warning" : "blocker",
        objects: [ref("PodDisruptionBudget", budget), ...names.map((name) => ({ kind: "Node", name }))],
        message: `${listOf(group.map(({ pod }) => qualifiedName(pod)))} cannot be evicted from ${listOf(names)}: budget ${qualifiedName(budget)} ${overlap ? `overlaps ${nameOf(overlap)}` : `wants ${desiredHealthy} of ${expectedPods} pods available, and has ${currentHealthy}`}.`,
        remedy: shell`Add a healthy replica, or relax the budget: oc -n ${budget.metadata.namespace} edit poddisruptionbudget ${nameOf(budget)}`,
        evidence: { expectedPods, desiredHealthy, currentHealthy, disruptionsAllowed },
      };
    });
    const gaps = [
      ...needsSome(nodes),
      ...(topology === "External" ? [] : needsSome(pools)),
      ...needs(pods),
      ...needs(budgets),
    ];
    return { summary: `${count(findings.length, "budget")} would refuse an eviction`, findings, gaps };
  },
});

function asksBudgets(pod: Pod): boolean {
  const skipped = mirrorPodAnnotation in pod.metadata.annotations || controllerOf(pod)?.kind === "DaemonSet";
  return !skipped && pod.status.phase !== "Pending" && !isFinished(pod) && !isTerminating(pod);
}

function refuses({ spec, status }: Budget, pod: Pod): boolean {
  const isHealthy = status.currentHealthy >= status.desiredHealthy && status.desiredHealthy > 0;
  if (!isReady(pod) && (spec.unhealthyPodEvictionPolicy === "AlwaysAllow" || isHealthy)) return false;
  return status.disruptionsAllowed <= 0;
}
