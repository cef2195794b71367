import type { Budget } from "../../../cluster/inputs/budgets.ts";
import type { Pod } from "../../../cluster/inputs/pods.ts";
import type { Reading } from "../../../cluster/reading.ts";
import type { Inputs } from "../../../cluster/snapshot.ts";

export const managedInputs = [
  "nodes",
  "pods",
  "validatingWebhooks",
  "virtualMachineInstances",
  "kubeVirts",
  "cephClusters",
  "cnpgClusters",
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
type Stance = { stance: "yields" | "counts"; remedy?: string } | { stance: "holds"; reason: string; remedy: string };

/** What an operator will do with a budget of its own in a drain. Its `reason` and `remedy` are shown, never read. */
export type Ruling = Stance & {
  operator: string;
  /** It may clear with time, as when Ceph recovers. */
  heals?: boolean;
  /** It opens only after a first eviction, so it still selects the pod then, and can overlap another budget. */
  lingers?: boolean;
  dependsOn?: Dependence[];
};

/** The same operator will not let the pod go. `reason` follows "because". */
export function holds(ruling: Ruling, reason: string, remedy: string): Ruling {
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
export function isShut({ spec: { minAvailable, maxUnavailable } }: Budget, pods: readonly Pod[]): boolean {
  return maxUnavailable === 0 || (typeof minAvailable === "number" && minAvailable >= pods.length);
}
