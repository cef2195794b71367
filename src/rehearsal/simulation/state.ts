// The cluster's state during one run: where each pod is, and the counts that follow from that.

import { type BudgetCounts, countsOf, needsScale } from "../../platform/workloads/budgets.ts";
import { groupBy } from "../../util/collections.ts";
import type { Actor, Blueprint, BudgetFacts, Cohort, Scene, Site, Term, Workload } from "../model/model.ts";

export interface SimPod {
  actor: Actor;
  blueprint: Blueprint;
  host?: Host;
  ready: boolean;
  /** Made during the rehearsal. */
  isReplacement: boolean;
  /** Why no node can take it, whatever changes. */
  unplaceable?: string;
}

/** It is one of today's pods, and no longer runs. */
export function hasEnded({ actor, isReplacement }: SimPod): boolean {
  return !isReplacement && (actor.start === "finished" || actor.start === "overdue");
}

export interface Host {
  site: Site;
  used: Float64Array;
  pods: Set<SimPod>;
  cordoned: boolean;
  down: boolean;
  /** The operator taints a node that awaits its turn, so that pods prefer those that have had it. */
  awaitsUpdate: boolean;
}

/** How many of some pods each node has. */
export class Census {
  readonly byHost = new Map<Host, number>();
  /** Goes up with every change. */
  version = 0;

  add(host: Host, change: number): void {
    const total = (this.byHost.get(host) ?? 0) + change;
    if (total === 0) this.byHost.delete(host);
    else this.byHost.set(host, total);
    this.version++;
  }

  /** By the value of a node label. Nodes without it are in no domain. */
  byDomain(topologyKey: string, counts: (host: Host) => boolean = () => true): Map<string, number> {
    const domains = new Map<string, number>();
    for (const [host, total] of this.byHost) {
      const domain = domainOf(host, topologyKey);
      if (domain !== undefined && counts(host)) domains.set(domain, (domains.get(domain) ?? 0) + total);
    }
    return domains;
  }
}

export function domainOf(host: Host, topologyKey: string): string | undefined {
  return host.site.node.metadata.labels[topologyKey];
}

export type Domain = [name: string | undefined, hosts: Host[]];

interface BudgetState {
  matching: number;
  healthy: number;
  workloads: Map<Workload, number>;
}

export class World {
  readonly scene: Scene;
  readonly hosts: Host[];

  /** Each time that a node gained room, in order. A pod that fits nowhere need only try these again. */
  readonly openings: Host[] = [];
  readonly claimsInUse = new Map<string, number>();
  readonly #pods: (SimPod | undefined)[];
  readonly #censuses = new Map<Cohort | Term, Census>();
  readonly #budgets: (BudgetState | undefined)[];
  readonly #readyByWorkload: Int32Array;
  readonly #domains = new Map<string, Domain[]>();
  readonly #terminating: Actor[] = [];
  readonly #quotaSpare: number[];

  constructor(scene: Scene) {
    this.scene = scene;
    this.#pods = new Array(scene.castSize).fill(undefined);
    this.#budgets = scene.budgets.map(() => undefined);
    this.#readyByWorkload = new Int32Array(scene.castSize);
    this.#quotaSpare = scene.quotas.map(({ spare }) => spare);
    this.hosts = scene.sites.map((site) => ({
      site,
      used: new Float64Array(scene.resources.length),
      pods: new Set(),
      cordoned: site.start !== "serving",
      down: site.start === "rebooting" || (site.start === "out" && !site.node.spec.unschedulable),
      awaitsUpdate: false,
    }));
  }

  hostOf(site: Site): Host {
    return this.hosts[site.index] as Host;
  }

  /** An actor has at most one pod at a time. */
  podOf({ index }: Actor): SimPod | undefined {
    return this.#pods[index];
  }

  /** Where a cohort's members are, or the pods that carry an anti-affinity term. */
  censusOf(group: Cohort | Term): Census {
    let census = this.#censuses.get(group);
    if (!census) {
      census = new Census();
      this.#censuses.set(group, census);
    }
    return census;
  }

  domains(topologyKey: string): Domain[] {
    const domains = this.#domains.get(topologyKey) ?? [...groupBy(this.hosts, (host) => domainOf(host, topologyKey))];
    this.#domains.set(topologyKey, domains);
    return domains;
  }

  readyIn(workload: Workload): number {
    return this.#readyByWorkload[workload.index] ?? 0;
  }

  exhaustedQuota({ quotaUse }: Actor): Actor["quotaUse"][number] | undefined {
    return quotaUse.find(({ quota, amount }) => amount > (this.#quotaSpare[quota.index] ?? 0));
  }

  create(actor: Actor, isReplacement: boolean): SimPod {
    const blueprint = isReplacement ? actor.replacement : actor.blueprint;
    const pod: SimPod = {
      actor,
      blueprint,
      host: undefined,
      ready: false,
      isReplacement,
      unplaceable: blueprint.unplaceable,
    };
    this.#pods[actor.index] = pod;
    this.#count(actor, 1);
    // Quotas already count the pods that exist at the start.
    if (isReplacement) this.#chargeQuotas(actor, 1);
    return pod;
  }

  remove(pod: SimPod): void {
    const { host } = pod;
    this.setReady(pod, false);
    this.unbind(pod);
    this.#pods[pod.actor.index] = undefined;
    this.#chargeQuotas(pod.actor, -1);
    if (pod.actor.budgets.length > 0) this.#terminating.push(pod.actor);
    if (host && !host.cordoned) this.openings.push(host);
  }

  bind(pod: SimPod, host: Host): void {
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
    const { budgets, workload } = pod.actor;
    for (const { index } of budgets) this.#budgetAt(index).healthy += ready ? 1 : -1;
    if (workload) this.#readyByWorkload[workload.index] = this.readyIn(workload) + (ready ? 1 : -1);
  }

  /** The status that the disruption controller would write, or why it cannot. */
  statusOf(facts: BudgetFacts): BudgetCounts & { failure?: string } {
    const { matching, healthy, workloads } = this.#budgetAt(facts.index);
    let scale = 0;
    let hasUnknown = false;
    let failure = facts.syncFailure;
    for (const workload of workloads.keys()) {
      if (workload.scale === "none" && needsScale(facts.budget))
        failure = `${workload.ref.kind} ${workload.ref.name} has no replica count to measure it against`;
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
    for (const actor of this.#terminating.splice(0)) this.#count(actor, -1);
  }

  #count({ budgets, workload }: Actor, change: number): void {
    for (const { index } of budgets) {
      const state = this.#budgetAt(index);
      state.matching += change;
      if (!workload) continue;
      const total = (state.workloads.get(workload) ?? 0) + change;
      if (total === 0) state.workloads.delete(workload);
      else state.workloads.set(workload, total);
    }
  }

  #chargeQuotas({ quotaUse }: Actor, change: number): void {
    for (const { quota, amount } of quotaUse)
      this.#quotaSpare[quota.index] = (this.#quotaSpare[quota.index] ?? 0) - change * amount;
  }

  #occupy({ actor, blueprint, isReplacement }: SimPod, host: Host, change: number): void {
    if (actor.start === "finished" && !isReplacement) return;
    for (const { resource, amount } of blueprint.requests)
      host.used[resource] = (host.used[resource] ?? 0) + change * amount;
    for (const cohort of actor.cohorts) this.censusOf(cohort).add(host, change);
    for (const term of blueprint.relations.repels) this.censusOf(term).add(host, change);
    for (const claim of blueprint.exclusivePvcs)
      this.claimsInUse.set(claim, (this.claimsInUse.get(claim) ?? 0) + change);
  }
}
