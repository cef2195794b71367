import type { Pod } from "../../../cluster/inputs/pods.ts";
import { conditionAt, conditionOf, controllerOf, nameOf } from "../../../cluster/meta.ts";
import { ObjectIndex } from "../../../cluster/object-index.ts";
import { excerpt } from "../../../util/wording.ts";
import { anywhere, type BudgetRule, type Dependence, type RuleContext } from "./ruling.ts";

/** Up to 1.5 each machine has a budget. Later a webhook does the same, so it is the pod that is judged. */
export const kubeVirt: BudgetRule = (budget) => {
  const isOwn =
    nameOf(budget).startsWith("kubevirt-disruption-budget-") || controllerOf(budget)?.kind === "VirtualMachineInstance";
  return isOwn ? { operator: "KubeVirt", stance: "yields" } : undefined;
};

export interface VmEviction {
  name: string;
  fate: "migrates" | "stuck" | "shuts-down" | "external" | "unknown";
  reason?: string;
  dependsOn: Dependence[];
}

/** What a drain does to the virtual machine in a pod. */
export function vmEvictions({ inputs }: RuleContext): (pod: Pod) => VmEviction | undefined {
  const instances = new ObjectIndex(inputs.virtualMachineInstances.items);
  const [config] = inputs.kubeVirts.items;
  // OpenShift Virtualization sets LiveMigrate wherever there is a second worker.
  const clusterStrategy = config ? config.spec.configuration.evictionStrategy || "None" : "LiveMigrate";

  return (pod) => {
    const { namespace, labels } = pod.metadata;
    if (labels["kubevirt.io"] !== "virt-launcher") return undefined;
    const name = controllerOf(pod)?.name ?? labels["vm.kubevirt.io/name"] ?? nameOf(pod);
    const instance = instances.get(namespace, name);
    if (!instance)
      return { name, fate: "unknown", dependsOn: [{ reading: inputs.virtualMachineInstances, namespace }] };
    const strategy = instance.spec.evictionStrategy || clusterStrategy;
    const migratable = conditionAt(instance, "LiveMigratable", "True") !== undefined;
    const dependsOn = instance.spec.evictionStrategy || migratable ? [] : anywhere(inputs.kubeVirts);
    if (strategy === "External") return { name, fate: "external", dependsOn };
    if (strategy.startsWith("LiveMigrate") && migratable) return { name, fate: "migrates", dependsOn };
    if (strategy !== "LiveMigrate") return { name, fate: "shuts-down", dependsOn };
    const condition = conditionOf(instance, "LiveMigratable");
    return { name, fate: "stuck", reason: excerpt(condition?.message || condition?.reason || ""), dependsOn };
  };
}
