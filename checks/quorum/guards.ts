// A guard that is not ready closes its budget, and then no other master can be drained.

import type { Budget } from "../../src/cluster/inputs/budgets.ts";
import type { Node } from "../../src/cluster/inputs/nodes.ts";
import type { Pod } from "../../src/cluster/inputs/pods.ts";
import { minutesSince, nameOf, qualifiedName } from "../../src/cluster/meta.ts";
import { covers } from "../../src/cluster/reading.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { type Context, needs, ref, wants, wholeMinutes } from "../../src/engine/check.ts";
import { type Change, manual, type Remedy } from "../../src/engine/fixes.ts";
import { type ControlPlane, cannotExcuse } from "../../src/platform/control-plane/control-plane.ts";
import { type GuardSet, guardSetOf, guardSetsOf, isGuardOf } from "../../src/platform/control-plane/guards.ts";
import { badCondition } from "../../src/platform/nodes/nodes.ts";
import { oc } from "../../src/platform/oc.ts";
import { type PodTrouble, troubleOf } from "../../src/platform/workloads/pod-trouble.ts";
import type { Gap } from "../../src/report/report.ts";
import { count, duration, excerpt } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";

type GuardInputs = Pick<Inputs, "nodes" | "pods" | "budgets" | "guardEvents">;

interface Post {
  set: GuardSet;
  node: Node;
  pod?: Pod;
  trouble?: PodTrouble;
}

export function judgeGuards(
  inputs: GuardInputs,
  controlPlane: ControlPlane,
  context: Context,
): { summary: string; findings: (Found | undefined)[]; gaps: Gap[] } {
  const findings: (Found | undefined)[] = [];
  const gaps: Gap[] = [];
  const allPosts: Post[] = [];
  for (const set of guardSetsOf(inputs.budgets.items, context.version)) {
    const budget = inputs.budgets.items.find((candidate) => guardSetOf(candidate) === set);
    if (!budget && covers(inputs.budgets, set.namespace)) {
      findings.push(budgetMissing(set, context));
      continue;
    }
    gaps.push(...(budget ? [] : needs(inputs.budgets)), ...needs(inputs.pods, [set.namespace]));
    const posts = covers(inputs.pods, set.namespace) ? postsOf(set, controlPlane) : [];
    const vacant = posts.filter(({ pod, trouble }) => !pod || trouble);
    allPosts.push(...posts);
    findings.push(...vacant.map((post) => guardDown(post, controlPlane, inputs, context)));
    if (vacant.some(({ trouble }) => trouble?.state === "waiting"))
      gaps.push(...wants(inputs.guardEvents, [set.namespace]));
    const isExcused =
      cannotExcuse(inputs, context) ||
      controlPlane.nodesOf(set.operator).some((node) => controlPlane.excuse(set.operator, node));
    if (budget && vacant.length === 0 && !isExcused) findings.push(budgetClosed(budget, posts.length));
  }
  const ready = allPosts.filter(({ pod, trouble }) => pod && !trouble).length;
  return { summary: allPosts.length > 0 ? `${ready} of ${count(allPosts.length, "guard")} ready` : "", findings, gaps };
}

function postsOf(set: GuardSet, controlPlane: ControlPlane): Post[] {
  const pods = controlPlane.guards.filter((pod) => isGuardOf(set, pod));
  // An old-style guard that cannot be scheduled has no node; it is meant for a master that has none.
  const unplaced = pods.filter((pod) => !pod.spec.nodeName);
  return controlPlane.nodesOf(set.operator).map((node) => {
    const own = pods.filter((pod) => pod.spec.nodeName === nameOf(node));
    const pod = own.find((candidate) => !troubleOf(candidate)) ?? unplaced.shift() ?? own.at(-1);
    return { set, node, pod, trouble: pod && troubleOf(pod) };
  });
}

function guardDown(post: Post, controlPlane: ControlPlane, inputs: GuardInputs, { now }: Context): Found {
  const { set, node, pod, trouble } = post;
  const minutes = minutesSince(trouble?.since, now);
  const event = inputs.guardEvents.items
    .filter(
      ({ type, involvedObject: { name, uid } }) =>
        type === "Warning" && name === pod?.metadata.name && (!uid || uid === pod.metadata.uid),
    )
    .sort((a, b) => b.lastTimestamp.localeCompare(a.lastTimestamp))[0];
  const guard = `The ${set.operator} guard ${pod?.spec.nodeName ? "on" : "for"} ${nameOf(node)}`;
  const state = trouble
    ? `${guard} ${trouble.text}, since ${duration(minutes)} ago.`
    : `${guard} is missing${node.spec.unschedulable ? ": an evicted guard returns only after the uncordon" : ""}.`;
  const excuse = controlPlane.excuse(set.operator, node);
  const guardRef = pod
    ? ref("Pod", pod)
    : { kind: "Pod", namespace: set.namespace, name: `${set.podPrefix}-${nameOf(node)}` };
  const budgetRef = { kind: "PodDisruptionBudget", namespace: set.namespace, name: set.budget };
  const objects: Found["objects"] = [guardRef, ref("Node", node), budgetRef];
  const evidence = { node: nameOf(node), reason: trouble?.reason ?? "Missing", minutes: wholeMinutes(minutes) };
  if (excuse) {
    const message = `${state} That is expected while ${excuse}.`;
    const remedy = "Wait for it to come back.";
    return { code: "quorum/guard-updating", severity: "note", objects, message, remedy, evidence };
  }
  return {
    code: pod ? "quorum/guard-not-ready" : "quorum/guard-missing",
    severity: "blocker",
    objects,
    evidence,
    message: `${state}${event ? ` Its last warning: ${event.reason}, ${excerpt(event.message)}.` : ""} Until it is ready, PDB ${set.budget} lets no other master drain.`,
    remedy: remedyFor(post),
    links: { about: { operand: [set.operator] } },
  };
}

/** Never "delete the guard or its budget": they are what keeps quorum. */
function remedyFor({ set, node, pod, trouble }: Post): Remedy {
  const name = nameOf(node);
  if (badCondition(node, "Ready")) return [manual(`Bring ${name} back`, oc`describe node ${name}`)];
  if (node.spec.unschedulable && !pod?.spec.nodeName) {
    const uncordon: Change = { object: ref("Node", node), path: ["spec", "unschedulable"], seen: true, wanted: false };
    return [{ title: `Uncordon ${name}`, risk: "manual", changes: [uncordon] }];
  }
  if (!pod)
    return [
      manual(
        `Its operator recreates it once ${set.operator} runs there. See why it does not`,
        oc`describe clusteroperator ${set.operator}`,
      ),
    ];
  if (trouble?.state === "unschedulable")
    return [manual(`Remove what keeps it off ${name}, such as a taint or a lack of room`, oc`describe node ${name}`)];
  if (trouble?.lacks === "room") {
    return [
      manual(
        `Make room on ${name} by moving other pods off it or lowering their requests; the operator then recreates the guard. See what is requested`,
        oc`describe node ${name}`,
      ),
    ];
  }
  if (trouble?.state === "unready") {
    return [
      manual(
        `The guard mirrors the health of ${set.operator} on ${name}, so fix that`,
        oc`-n ${set.namespace} get pods --field-selector spec.nodeName=${name}`,
      ),
    ];
  }
  return [
    manual(
      `Fix what keeps pods from starting on ${name}, usually its network plugin or container runtime`,
      oc`-n ${set.namespace} describe pod ${nameOf(pod)}`,
    ),
  ];
}

function budgetClosed(budget: Budget, readyGuards: number): Found | undefined {
  const { disruptionsAllowed, currentHealthy, desiredHealthy } = budget.status;
  if (disruptionsAllowed > 0) return undefined;
  return {
    code: "quorum/guard-budget-closed",
    severity: "blocker",
    objects: [ref("PodDisruptionBudget", budget)],
    message: `PodDisruptionBudget ${qualifiedName(budget)} allows no eviction although no master is updating: it wants ${desiredHealthy} healthy guards and counts ${currentHealthy}. No master can drain.`,
    remedy:
      readyGuards > 0
        ? [
            manual(
              "Every guard is ready, so check that no master is missing and that the budget is current",
              oc`-n ${budget.metadata.namespace} describe poddisruptionbudget ${nameOf(budget)}`,
            ),
          ]
        : [manual("Find the guard that is not ready", oc`-n ${budget.metadata.namespace} get pods -o wide`)],
    evidence: { disruptionsAllowed, currentHealthy, desiredHealthy },
  };
}

function budgetMissing(set: GuardSet, { topology }: Context): Found | undefined {
  // Pacemaker looks after etcd on a fenced pair.
  if (set.operator === "etcd" && topology === "DualReplica") return undefined;
  return {
    code: "quorum/guard-budget-missing",
    severity: set.operator === "etcd" ? "warning" : "note",
    objects: [{ kind: "PodDisruptionBudget", namespace: set.namespace, name: set.budget }],
    message: `PodDisruptionBudget ${set.namespace}/${set.budget} does not exist, so nothing holds a drain back while ${set.operator} is down on another master.`,
    remedy: [
      manual("Its operator should recreate it. See why it does not", oc`describe clusteroperator ${set.operator}`),
    ],
    evidence: {},
  };
}
