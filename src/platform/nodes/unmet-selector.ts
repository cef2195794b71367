// Which part of a pod's node selector or affinity no node meets. The scheduler does not say.

import type { Node } from "../../cluster/inputs/nodes.ts";
import type { PodSpec } from "../../cluster/inputs/pod-spec.ts";
import type { Requirement } from "../../cluster/meta.ts";
import { listOf } from "../../util/wording.ts";
import { oc } from "../oc.ts";
import { manual, type Remedy } from "../proposals.ts";
import { meets } from "../workloads/selectors.ts";
import { matchesNodeAffinity } from "./node-fit.ts";

export interface UnmetSelector {
  rules: Requirement[];
  /** Some node meets each of them, but none meets all. */
  together: boolean;
}

/** Undefined if one of the nodes will do. */
export function unmetSelector({ nodeSelector, affinity }: PodSpec, nodes: readonly Node[]): UnmetSelector | undefined {
  const terms = affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  if (nodes.length === 0 || nodes.some((node) => matchesNodeAffinity(node, nodeSelector, terms))) return undefined;
  const rules = [
    ...Object.entries(nodeSelector).map(([key, value]) => ({ key, operator: "In", values: [value] })),
    ...(terms ?? []).flatMap(({ matchExpressions }) => matchExpressions),
  ];
  // A DaemonSet's pod is tied to its node by a term.
  const allowed = nodes.filter((node) => matchesNodeAffinity(node, {}, terms));
  const among = allowed.length > 0 && terms?.every(({ matchFields }) => matchFields.length > 0) ? allowed : nodes;
  const unmet = rules.filter((rule) => !among.some(({ metadata }) => meets(metadata.labels, rule)));
  if (unmet.length > 0) return { rules: unmet, together: false };
  return rules.length > 1 ? { rules, together: true } : undefined;
}

/** As `oc get nodes -l` takes it. */
export function selectorText({ key, operator, values }: Requirement): string {
  if (operator === "In" && values.length === 1) return `${key}=${values[0]}`;
  if (operator === "Exists" || operator === "DoesNotExist") return operator === "Exists" ? key : `!${key}`;
  return `${key} ${operator.toLowerCase()} (${values.join(",")})`;
}

/** Follows the pod or workload in a sentence. */
export function unmetText({ rules, together }: UnmetSelector): string {
  return `selects nodes by ${listOf(rules.map(selectorText))}, which no node has${together ? " together" : ""}`;
}

export function labelRemedy({ rules, together }: UnmetSelector): Remedy {
  const [label] = together ? [] : rules.filter(({ operator }) => operator === "In" || operator === "Exists");
  const commands = label ? [oc`label node NODE ${label.key}=${label.values[0] ?? ""}`] : [];
  return [
    manual("Correct the node placement in its operator's configuration"),
    manual("Label the nodes that it should run on", ...commands),
  ];
}
