import page from "../../docs/checks/verify-budgets.md";
import type { Budget } from "../../src/cluster/inputs/budgets.ts";
import { isFinished, isTerminating, type Pod } from "../../src/cluster/inputs/pods.ts";
import { covers } from "../../src/cluster/reading.ts";
import { needs, ref } from "../../src/engine/check.ts";
import { code, type Observation } from "../../src/engine/codes.ts";
import type { Change } from "../../src/engine/fixes.ts";
import type { Inventory } from "../../src/platform/inventory/inventory.ts";
import { countsOf } from "../../src/platform/workloads/budgets.ts";
import { releaseNamespaces } from "../../src/platform/workloads/platform-pods.ts";
import { selects } from "../../src/platform/workloads/selectors.ts";
import { groupBy } from "../../src/util/collections.ts";
import { count } from "../../src/util/wording.ts";
import { defineComparison, neededBefore, neededIf, summaryOf } from "./define.ts";

const codes = {
  "verify-budgets/relaxed": code<{ before: string; now: string }>(),
  "verify-budgets/removed": code<{ before: string; pods: number }>(),
};
type Found = Observation<typeof codes>;
type PastBudget = Inventory["budgets"][number];

const fields = ["minAvailable", "maxUnavailable"] as const;

export const budgetsCheck = defineComparison({
  id: "verify-budgets",
  essential: true,
  page,
  inputs: ["budgets", "pods", "namespaces", "operators"],
  codes,
  run(inputs, { before }) {
    const { budgets, pods } = inputs;
    // The release sets its own, and may change them.
    const ofRelease = releaseNamespaces(inputs);
    const past = before.budgets.filter(({ namespace }) => !ofRelease.has(namespace));
    const budgetsIn = groupBy(budgets.items, ({ metadata }) => metadata.namespace);
    const podsIn = groupBy(pods.items, ({ metadata }) => metadata.namespace);
    let needsPods = false;
    const findings = past.flatMap((was): Found[] => {
      const neighbours = budgetsIn.get(was.namespace) ?? [];
      const present = neighbours.find(({ metadata }) => metadata.name === was.name);
      if (present && JSON.stringify(present.spec.selector) === JSON.stringify(was.spec.selector))
        return relaxed(was, present);
      if (!covers(budgets, was.namespace)) return [];
      needsPods ||= !covers(pods, was.namespace);
      const bare = (podsIn.get(was.namespace) ?? []).filter((pod) => hasLostBudget(pod, was, neighbours));
      if (bare.length > 0) return [removed(was, bare.length, present !== undefined)];
      return present ? relaxed(was, present) : [];
    });
    const gaps = [...needs(budgets), ...(needsPods ? neededIf(true, pods) : []), ...neededBefore(before, "budgets")];
    const among = count(past.length, "PodDisruptionBudget");
    const whole = `${among}, none left relaxed`;
    return { summary: summaryOf(findings, gaps, { whole, among, troubles: "not restored" }), findings, gaps };
  },
});

function hasLostBudget(pod: Pod, was: PastBudget, present: readonly Budget[]): boolean {
  const isSelectedBy = ({ spec }: Pick<Budget, "spec">): boolean => selects(spec.selector, pod.metadata.labels);
  return !isFinished(pod) && !isTerminating(pod) && isSelectedBy(was) && !present.some(isSelectedBy);
}

function termsOf({ spec }: Pick<Budget, "spec">): string {
  return fields.flatMap((field) => (spec[field] === undefined ? [] : `${field} ${spec[field]}`)).join() || "no limit";
}

function relaxed(was: PastBudget, present: Budget): Found[] {
  const mayGo = ({ spec }: Pick<Budget, "spec">, scale: number): number =>
    scale - countsOf({ ...present, spec }, { matching: scale, healthy: scale, scale }).desiredHealthy;
  const scale = present.status.expectedPods || was.expectedPods || 1;
  // A budget that went down with its workload's replicas lets no more go than it did.
  if (mayGo(present, scale) <= Math.max(mayGo(was, scale), mayGo(was, was.expectedPods || scale))) return [];
  const object = ref("PodDisruptionBudget", present);
  const changes = fields
    .filter((field) => was.spec[field] !== present.spec[field])
    .map(
      (field): Change => ({
        object,
        path: ["spec", field],
        seen: present.spec[field] ?? null,
        wanted: was.spec[field] ?? null,
      }),
    );
  const evidence = { before: termsOf(was), now: termsOf(present) };
  return [
    {
      code: "verify-budgets/relaxed",
      severity: "blocker",
      objects: [object],
      message: `PodDisruptionBudget ${was.namespace}/${was.name} was relaxed from ${evidence.before} to ${evidence.now}, and has not been restored.`,
      remedy: [{ title: "Restore it", risk: "none", changes, stays: true }],
      evidence,
    },
  ];
}

function removed(was: PastBudget, pods: number, isStillThere: boolean): Found {
  const { namespace, name } = was;
  return {
    code: "verify-budgets/removed",
    severity: "blocker",
    objects: [{ kind: "PodDisruptionBudget", namespace, name }],
    message: `PodDisruptionBudget ${namespace}/${name} (${termsOf(was)}) ${isStillThere ? "has another selector" : "was deleted"}, which leaves ${count(pods, "pod")} with no budget.`,
    remedy: "Apply it again from its manifest, or with the undo script of its fix.",
    evidence: { before: termsOf(was), pods },
  };
}
