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

/** What an operator will do with a budget of its own when a node is drained. */
export interface Ruling {
  operator: string;
  /** `yields`: it moves the pod or opens the budget. `holds`: it will not. `counts`: the arithmetic decides. */
  stance: "yields" | "holds" | "counts";
  /** Why it would not let the pod go, as a clause. */
  reason?: string;
  remedy?: string;
  /** It may clear with time, as when Ceph recovers. */
  heals?: boolean;
  /** It opens only after a first eviction, so it still selects the pod then, and can overlap another budget. */
  lingers?: boolean;
  dependsOn?: Dependence[];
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
