// The cluster's state during one run: where each pod is, and the counts that follow from that.

import { QuotaRoom } from "../../platform/admission/quotas.ts";
import { failsOn, type PullFault } from "../../platform/images/pulls.ts";
import { type BudgetCounts, countsOf, needsScale } from "../../platform/workloads/budgets.ts";
import { cached } from "../../util/collections.ts";
import type { Model, ModelBudget, ModelNode, ModelPod, PodSet, Requirements, Term, Workload } from "../model/model.ts";
import type { SyncFailure, Unplaceable } from "../model/reasons.ts";
import { PodCounts } from "./pod-counts.ts";
import { domainsOf, type NodeRule, Topology, tally } from "./topology.ts";

export interface SimPod {
  modelPod: ModelPod;
  requirements: Requirements;
  host?: SimNode;
  ready: boolean;
  /** Made during the rehearsal. */
  isReplacement: boolean;
  unplaceable?: Unplaceable;
}

/** It is one of today's pods, and no longer runs. */
export function hasEnded({ modelPod, isReplacement }: SimPod): boolean {
  return !isReplacement && (modelPod.start === "finished" || modelPod.start === "overdue");
}

/** The image that a replacement waits for on the node that it was given. */
export function pullFaultOf({ modelPod: { pullFaults }, isReplacement, host }: SimPod): PullFault | undefined {
  if (pullFaults.length === 0 || !isReplacement || !host) return undefined;
  const faults = pullFaults.filter((fault) => failsOn(fault, host.node.object));
  return faults.find(({ cause }) => cause.certain) ?? faults[0];
}

/** A pod that no budget or quota counts, to try where it would go. */
export function simPodOf(modelPod: ModelPod, isReplacement: boolean): SimPod {
  return { modelPod, requirements: modelPod.requirements, host: undefined, ready: false, isReplacement };
}

/** A node during one run. As in kube-scheduler, the node that a pod is bound to is its `host`. */
export interface SimNode {
  node: ModelNode;
  used: Float64Array;
  pods: Set<SimPod>;
  readonly cordoned: boolean;
  readonly down: boolean;
  /** False before it joins, and once it is destroyed. It is then down as well. */
  readonly exists: boolean;
  /** The operator taints a node that awaits its turn, so that pods prefer those that have had it. */
  awaitsUpdate: boolean;
}

export type BudgetStatus = BudgetCounts & { failure?: SyncFailure };

interface BudgetState {
  matching: number;
  healthy: number;
  workloads: Map<Workload, number>;
}

export class ClusterState {
  readonly model: Model;
  readonly hosts: SimNode[];

  /** Each time that a node gained room, in order. A pod that fits nowhere need only try these again. */
  readonly openings: SimNode[] = [];
  readonly pvcsInUse = new Map<string, number>();
  readonly quotaRoom = new QuotaRoom();
  readonly #pods: (SimPod | undefined)[];
  readonly #podCounts: Record<"members" | "carriers", (PodCounts | undefined)[]> = { members: [], carriers: [] };
  readonly #budgets: (BudgetState | undefined)[];
  readonly #readyByWorkload: Int32Array;
  readonly #domains = new Map<string, Int32Array>();
  readonly #topologies = new Map<string, Topology>();
  /** Each node that has changed in any way, and each that has joined or gone, in order. */
  readonly #changed: Record<"any" | "membership", SimNode[]> = { any: [], membership: [] };
  readonly #terminating: ModelPod[] = [];

  constructor(model: Model) {
    this.model = model;
    this.#pods = new Array(model.podCount).fill(undefined);
    this.#budgets = model.budgets.map(() => undefined);
    this.#readyByWorkload = new Int32Array(model.podCount);
    this.hosts = model.nodes.map((node) => ({
      node,
      used: new Float64Array(model.resources.length),
      pods: new Set(),
      cordoned: node.start !== "serving",
      exists: node.start !== "future",
      down:
        node.start === "rebooting" ||
        node.start === "future" ||
        (node.start === "out" && !node.object.spec.unschedulable),
      awaitsUpdate: false,
    }));
  }

  hostOf(node: ModelNode): SimNode {
    return this.hosts[node.index] as SimNode;
  }

  /** It or its replacement: never both at once. */
  podOf({ index }: ModelPod): SimPod | undefined {
    return this.#pods[index];
  }

  /** Where a set's members are, or the pods that carry an anti-affinity term. */
  podCountsOf(group: PodSet | Term): PodCounts {
    const all = this.#podCounts["podSet" in group ? "carriers" : "members"];
    while (all.length <= group.index) all.push(undefined);
    const counts = all[group.index] ?? new PodCounts();
    all[group.index] = counts;
    return counts;
  }

  changeHost(host: SimNode, change: Partial<Pick<SimNode, "cordoned" | "down" | "exists">>): void {
    this.#changed.any.push(host);
    if ((change.exists ?? host.exists) !== host.exists) this.#changed.membership.push(host);
    Object.assign(host, change);
  }

  /** Without a rule, every node that has the label counts. It holds until a node changes. */
  topologyOf(topologyKey: string, rule?: NodeRule): Topology {
    const topology = cached(this.#topologies, rule?.key ?? topologyKey, () => {
      const domains = cached(this.#domains, topologyKey, () => domainsOf(this.hosts, topologyKey));
      return new Topology(this.hosts, domains, rule ?? { counts: () => true });
    });
    return rule ? topology.catchUp(this.#changed[rule.heedsTaints ? "any" : "membership"]) : topology;
  }

  readyIn(workload: Workload): number {
    return this.#readyByWorkload[workload.index] ?? 0;
  }

  create(modelPod: ModelPod, isReplacement: boolean): SimPod {
    const requirements = isReplacement ? modelPod.replacement : modelPod.requirements;
    const { unplaceable } = requirements;
    const pod: SimPod = { modelPod, requirements, host: undefined, ready: false, isReplacement, unplaceable };
    this.#pods[modelPod.index] = pod;
    this.#count(modelPod, 1);
    // Quotas already count the pods that exist at the start.
    if (isReplacement && modelPod.charges) this.quotaRoom.take(modelPod.charges.replacement);
    return pod;
  }

  remove(pod: SimPod): void {
    const { host } = pod;
    this.setReady(pod, false);
    this.unbind(pod);
    this.#pods[pod.modelPod.index] = undefined;
    const { charges } = pod.modelPod;
    if (charges) this.quotaRoom.giveBack(pod.isReplacement ? charges.replacement : charges.own);
    if (pod.modelPod.budgets.length > 0) this.#terminating.push(pod.modelPod);
    if (host && !host.cordoned) this.openings.push(host);
  }

  bind(pod: SimPod, host: SimNode): void {
    pod.host = host;
    host.pods.add(pod);
    this.#occupy(pod, host, 1);
  }

  unbind(pod: SimPod): void {
    if (!pod.host) return;
    pod.host.pods.delete(pod);
    this.#occupy(pod, pod.host, -1);
    pod.host = undefined;
  }

  setReady(pod: SimPod, ready: boolean): void {
    if (pod.ready === ready) return;
    pod.ready = ready;
    const { budgets, workload } = pod.modelPod;
    for (const { index } of budgets) this.#budgetAt(index).healthy += ready ? 1 : -1;
    if (workload) this.#readyByWorkload[workload.index] = this.readyIn(workload) + (ready ? 1 : -1);
  }

  /** The status that the disruption controller would write, or why it cannot. */
  statusOf(facts: ModelBudget): BudgetStatus {
    const { matching, healthy, workloads } = this.#budgetAt(facts.index);
    let scale = 0;
    let hasUnknown = false;
    let failure = facts.syncFailure;
    for (const workload of workloads.keys()) {
      if (workload.scale === "none" && needsScale(facts.budget)) failure = { kind: "no-scale", workload: workload.ref };
      if (workload.scale === "unknown") hasUnknown = true;
      if (typeof workload.scale === "number") scale += workload.scale;
    }
    if (!failure)
      return countsOf(facts.budget, { matching, healthy, scale: scale + (hasUnknown ? facts.unknownScale : 0) });
    // A failed sync closes the budget, and leaves its other counts as they were.
    const { expectedPods, desiredHealthy, currentHealthy } = facts.budget.status;
    return { expectedPods, desiredHealthy, currentHealthy, disruptionsAllowed: 0, failure };
  }

  #budgetAt(index: number): BudgetState {
    this.#budgets[index] ??= { matching: 0, healthy: 0, workloads: new Map() };
    return this.#budgets[index];
  }

  /**
   * An evicted pod still counts for its budget's scale while it terminates, and by then it has a replacement, if it
   * is to have one. Otherwise a workload's last pod would take its replicas out of the budget, and open it.
   */
  forgetTerminated(): void {
    for (const modelPod of this.#terminating.splice(0)) this.#count(modelPod, -1);
  }

  #count({ budgets, workload }: ModelPod, change: number): void {
    for (const { index } of budgets) {
      const state = this.#budgetAt(index);
      state.matching += change;
      if (workload) tally(state.workloads, workload, change);
    }
  }

  #occupy({ modelPod, requirements, isReplacement }: SimPod, host: SimNode, change: number): void {
    if (modelPod.start === "finished" && !isReplacement) return;
    for (const { resource, amount } of requirements.requests)
      host.used[resource] = (host.used[resource] ?? 0) + change * amount;
    for (const podSet of modelPod.podSets) this.podCountsOf(podSet).add(host, change);
    for (const term of requirements.relations.antiAffinities) this.podCountsOf(term).add(host, change);
    for (const pvc of requirements.exclusivePvcs) tally(this.pvcsInUse, pvc, change);
  }
}
