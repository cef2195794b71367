import type { Budget } from "../../../cluster/inputs/budgets.ts";
import type { Pod } from "../../../cluster/inputs/pods.ts";
import { conditionAt, conditionOf, controllerOf, nameOf } from "../../../cluster/meta.ts";
import { ObjectIndex } from "../../../cluster/object-index.ts";
import { fieldShortfall } from "../../../cluster/reading.ts";
import { excerpt, listOf } from "../../../util/wording.ts";
import { manual, type Proposal } from "../../proposals.ts";
import { hasLabels, selects } from "../../workloads/selectors.ts";
import { controller, labelled, type OutageOf, unattended } from "./controller.ts";
import { cpuSelectorsFor, targetPodOf } from "./migration-target.ts";
import {
  anywhere,
  type BudgetRule,
  type Dependence,
  isShut,
  nodeNamed,
  oncePerContext,
  type RuleContext,
} from "./ruling.ts";

const component = (name: string): OutageOf => controller(`KubeVirt's ${name}`, labelled("kubevirt.io", name));
const apiOutage = component("virt-api");
const controllerOutage = component("virt-controller");
const handlerOutage = component("virt-handler");

function isOwn(budget: Budget): boolean {
  return (
    nameOf(budget).startsWith("kubevirt-disruption-budget-") || controllerOf(budget)?.kind === "VirtualMachineInstance"
  );
}

/** Up to 1.5 each machine has a budget. Later a webhook does the same, so it is the pod that is judged. */
export const kubeVirt: BudgetRule = (budget, pods, context) => {
  if (!isOwn(budget)) return undefined;
  const outage = controllerOutage(context);
  return outage ? unattended("KubeVirt", outage, isShut(budget, pods)) : { operator: "KubeVirt", stance: "yields" };
};

export interface VmEviction {
  name: string;
  fate: "migrates" | "stuck" | "shuts-down" | "external" | "unknown";
  reason?: string;
  /** Where the fault is not the machine's own. */
  remedy?: Proposal[];
  heals?: boolean;
  /** The pod that a migration would ask the scheduler to place. */
  target?: Pod;
  dependsOn: Dependence[];
}

/** What a drain does to the virtual machine in a pod. */
export function vmEvictions(context: RuleContext): (pod: Pod) => VmEviction | undefined {
  const { inputs } = context;
  const instances = new ObjectIndex(inputs.virtualMachineInstances.items);
  const [config] = inputs.kubeVirts.items;
  // OpenShift Virtualization sets LiveMigrate wherever there is a second worker.
  const clusterStrategy = config ? config.spec.configuration.evictionStrategy || "None" : "LiveMigrate";
  const isModelKnown = !fieldShortfall(inputs.virtualMachineInstances, "spec.domain.cpu.model");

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
    if (strategy.startsWith("LiveMigrate") && migratable) {
      const isHostModel = isModelKnown && ["", "host-model"].includes(instance.spec.domain.cpu.model);
      return { name, dependsOn, ...migrationOf(pod, isHostModel, context) };
    }
    if (strategy !== "LiveMigrate") return { name, fate: "shuts-down", dependsOn };
    const condition = conditionOf(instance, "LiveMigratable");
    return { name, fate: "stuck", reason: excerpt(condition?.message || condition?.reason || ""), dependsOn };
  };
}

function migrationOf(pod: Pod, isHostModel: boolean, context: RuleContext): Omit<VmEviction, "name" | "dependsOn"> {
  const { nodeName } = pod.spec;
  const noApi = apiOutage(context);
  if (noApi && !isRefusedWithoutApi(pod, context)) return { fate: "shuts-down" };
  const outage = noApi ?? controllerOutage(context) ?? handlerOutage(context, { node: nodeName });
  if (outage) return { fate: "stuck", ...outage };

  const source = nodeNamed(nodeName, context);
  const cpu = source ? cpuSelectorsFor(pod, source, isHostModel) : {};
  const { nodes } = context.inputs;
  const wanted = Object.keys(cpu);
  if (wanted.length > 0 && !nodes.items.some((node) => node !== source && hasLabels(node.metadata.labels, cpu))) {
    const reason = `no other node offers the CPU that it has on ${nodeName}: ${listOf(wanted, 2)}`;
    const remedy = [
      manual("Stop it for the update, or restart it with a spec.domain.cpu.model that other nodes offer"),
    ];
    return { fate: "stuck", reason, remedy };
  }
  return { fate: "migrates", target: targetPodOf(pod, cpu, nodesWithoutHandler(context)) };
}

/** By its budget, or from 1.5 by the webhook that fails closed. */
function isRefusedWithoutApi({ metadata }: Pod, { inputs: { budgets, validatingWebhooks } }: RuleContext): boolean {
  const failsClosed = validatingWebhooks.items
    .flatMap(({ webhooks }) => webhooks)
    .some(({ name, failurePolicy }) => name.startsWith("virt-launcher-eviction-") && failurePolicy !== "Ignore");
  const guards = (budget: Budget): boolean =>
    budget.metadata.namespace === metadata.namespace && isOwn(budget) && selects(budget.spec.selector, metadata.labels);
  return failsClosed || validatingWebhooks.shortfall !== undefined || budgets.items.some(guards);
}

const nodesWithoutHandler = oncePerContext((context) =>
  context.inputs.nodes.items
    .filter(labelled("kubevirt.io/schedulable", "true"))
    .map(nameOf)
    .filter((node) => handlerOutage(context, { node })),
);
