import type { Budget } from "../../../cluster/inputs/budgets.ts";
import type { Node } from "../../../cluster/inputs/nodes.ts";
import type { Pod } from "../../../cluster/inputs/pods.ts";
import { type KubeObject, nameOf, type OwnerReference } from "../../../cluster/meta.ts";
import type { Reading } from "../../../cluster/reading.ts";
import type { Inputs } from "../../../cluster/snapshot.ts";
import { isInFlight } from "../../nodes/nodes.ts";
import { type Argv, ocIn, type Proposal } from "../../proposals.ts";
import { countsOf } from "../../workloads/budgets.ts";

export const managedInputs = [
  "nodes",
  "pods",
  "budgets",
  "deployments",
  "replicaSets",
  "statefulSets",
  "validatingWebhooks",
  "endpointSlices",
  "virtualMachineInstances",
  "kubeVirts",
  "cephClusters",
  "cnpgClusters",
  "noobaaDatabases",
  "edbClusters",
  "portworxClusters",
  "zalandoClusters",
  "zalandoConfigurations",
  "longhornVolumes",
  "longhornReplicas",
  "longhornSettings",
] as const;

/** An input that a ruling rests on, in one namespace or in any. */
export interface Dependence {
  reading: Reading<unknown>;
  namespace?: string;
}

export interface RuleContext {
  inputs: Pick<Inputs, (typeof managedInputs)[number]>;
  now: number;
  /** When the nodes began to roll, if they are rolling. */
  rollingSince?: number;
  podsIn(namespace: string): readonly Pod[];
}

/** `yields`: it moves the pod or opens the budget. `holds`: it will not. `counts`: the arithmetic decides. */
type Stance =
  { stance: "yields" | "counts"; remedy?: Proposal[] } | { stance: "holds"; reason: string; remedy: Proposal[] };

/** What an operator will do with a budget of its own in a drain. Its `reason` and `remedy` are shown, never read. */
export type Ruling = Stance & {
  operator: string;
  /** It may clear with time, as when Ceph recovers. */
  heals?: boolean;
  /** It opens only after a first eviction, so it still selects the pod then, and can overlap another budget. */
  lingers?: boolean;
  /** Why the drain may get through all the same, as a sentence. Its stall is then only a warning. */
  doubt?: string;
  /** It had the benefit of the doubt until it held a real drain for long. */
  hasRefused?: boolean;
  /** It holds only once one node's pods have gone. */
  sparesFirstNode?: boolean;
  /** It lets the pods of only one such group of nodes be down at a time, which slows the rollout and stops nothing. */
  failureDomainOf?(node: Node): string;
  /** Why the pods that the operator makes itself are not replaced. */
  outage?: string;
  dependsOn?: Dependence[];
  /** The ruling stands without these, but may be better with them. */
  refinedBy?: Dependence[];
};

/** The same operator will not let the pod go. `reason` follows "because". */
export function holds(ruling: Ruling, reason: string, remedy: Proposal[]): Ruling {
  return { ...ruling, stance: "holds", reason, remedy };
}

/** Undefined for a budget that is not this operator's. `pods` are those that the budget selects. */
export type BudgetRule = (budget: Budget, pods: readonly Pod[], surroundings: RuleContext) => Ruling | undefined;

/** An operator keeps its settings in one namespace, so any that were read are the ones. */
export function anywhere(reading: Reading<unknown>): Dependence[] {
  return reading.items.length > 0 ? [] : [{ reading }];
}

export function selectedLabel({ spec }: Budget, key: string): string | undefined {
  return spec.selector?.matchLabels[key];
}

/** Its spec leaves no room, however healthy its pods are. */
export function isShut(budget: Budget, pods: readonly Pod[]): boolean {
  const all = Math.max(pods.length, budget.status.expectedPods);
  return countsOf(budget, { matching: all, healthy: all, scale: all }).disruptionsAllowed === 0;
}

/** For what every budget of an operator would otherwise work out anew. */
export function oncePerContext<T>(work: (context: RuleContext) => T): (context: RuleContext) => T {
  const results = new WeakMap<RuleContext, T>();
  return (context) => {
    const result = results.get(context) ?? work(context);
    results.set(context, result);
    return result;
  };
}

const nodesIn = oncePerContext(({ inputs }) => new Map(inputs.nodes.items.map((node) => [nameOf(node), node])));

export function nodeNamed(name: string, context: RuleContext): Node | undefined {
  return nodesIn(context).get(name);
}

/** Cordoned, and not for its update. */
export function isSetAside(name: string, context: RuleContext): boolean {
  const node = nodeNamed(name, context);
  return node?.spec.unschedulable === true && !isInFlight(node);
}

export function groupOf({ apiVersion }: OwnerReference): string {
  return apiVersion.split("/").at(-2) ?? "";
}

/** Whether it is an operator's custom resource, and none of the platform's own workloads. */
export function isCustom(owner: OwnerReference): boolean {
  const group = groupOf(owner);
  return group.includes(".") && !group.endsWith(".k8s.io") && group !== "apps.openshift.io";
}

export function customOwnerOf({ metadata }: Budget): OwnerReference | undefined {
  return metadata.ownerReferences.find(isCustom);
}

/** An operator puts back what it made, so a change belongs in the object's owner. */
export function editCommand({ metadata }: KubeObject, owner: OwnerReference): Argv {
  return ocIn(
    metadata.namespace,
    "edit",
    [owner.kind.toLowerCase(), groupOf(owner)].filter(Boolean).join("."),
    owner.name,
  );
}
