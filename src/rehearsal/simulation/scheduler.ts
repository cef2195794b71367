import type { ModelPod } from "../model/model.ts";
import type { ClusterState, SimNode, SimPod } from "./cluster-state.ts";
import { type Filter, filterFor } from "./filters.ts";
import { findPreemption, type Preemption } from "./preemption.ts";
import { QueueOrder } from "./queue-order.ts";
import { roughScore, scoresOf } from "./scoring.ts";
import type { Variant } from "./variants.ts";

/** Up to this many nodes are all scored. Past it the real scheduler samples too. */
export const smallCluster = 24;
const sampleSize = 2;

/** What a pod that fitted nowhere had seen, so that it is tried again only where something changed. */
interface LastTry {
  openings: number;
  neighbours: number;
}

export class Scheduler {
  readonly unplaced = new Set<ModelPod>();
  readonly #state: ClusterState;
  readonly #variant: Variant;
  readonly #order: QueueOrder;
  readonly #pending = new Map<SimPod, LastTry | undefined>();
  /** By owner index: where its last sampled pod went. */
  readonly #lastSampled: (SimNode | undefined)[];
  #nextStart = 0;

  constructor(state: ClusterState, variant: Variant) {
    this.#state = state;
    this.#variant = variant;
    this.#order = new QueueOrder(variant);
    this.#lastSampled = new Array(state.model.podCount).fill(undefined);
  }

  submit(pod: SimPod): void {
    if (pod.unplaceable) return;
    this.#pending.set(pod, undefined);
    this.#order.add(pod);
  }

  /** Binds what fits, and returns those pods. `preempt` must remove the victim. */
  run(preempt: (victim: SimPod) => void, isRace: boolean): SimPod[] {
    const placed: SimPod[] = [];
    for (const pod of this.#order.next(this.#pending.keys(), isRace)) {
      const isWanted = this.#state.podOf(pod.modelPod) === pod;
      const choice = isWanted ? this.#try(pod) : undefined;
      if (choice || !isWanted) this.#pending.delete(pod);
      if (!choice) continue;
      for (const victim of choice.victims) preempt(victim);
      this.#state.bind(pod, choice.host);
      placed.push(pod);
    }
    return placed;
  }

  /** Where it would go, without preempting. */
  choose(pod: SimPod, among?: readonly SimNode[]): SimNode | undefined {
    const state = this.#state;
    const filter = filterFor(state, pod);
    const { nodes } = pod.requirements.eligible;
    if (!among && nodes.length > smallCluster) return this.#sample(pod, filter);
    const fitting = (among ?? nodes.map((node) => state.hostOf(node))).filter((host) => !filter(host));
    if (fitting.length <= 1) return fitting[0];
    const scores = scoresOf(state, pod, fitting).map((score) => this.#variant.blur(score));
    return fitting[scores.indexOf(Math.max(...scores))];
  }

  #try(pod: SimPod): Preemption | undefined {
    const state = this.#state;
    const last = this.#pending.get(pod);
    const hasWideRules = pod.requirements.relations.spreads.length > 0 || pod.requirements.eligible.toleratesCordon;
    const isSettled = last !== undefined && last.neighbours === this.#neighboursOf(pod);
    if (isSettled && last.openings === state.openings.length) return undefined;
    const among = isSettled && !hasWideRules ? [...new Set(state.openings.slice(last.openings))] : undefined;
    const host = this.choose(pod, among);
    if (host) return { host, victims: [] };
    this.unplaced.add(pod.modelPod);
    const preemption = findPreemption(state, pod, among ?? state.hosts, () => this.#variant.chance());
    this.#pending.set(pod, { openings: state.openings.length, neighbours: this.#neighboursOf(pod) });
    return preemption;
  }

  /** Changes whenever a pod moves that this one's placement refers to. */
  #neighboursOf({ modelPod, requirements: { relations, exclusivePvcs } }: SimPod): number {
    const state = this.#state;
    let version = 0;
    for (const rules of [relations.affinities, relations.antiAffinities, relations.spreads])
      for (const { podSet } of rules) version += state.podCountsOf(podSet).version;
    for (const { avoidedBy } of modelPod.podSets)
      for (const term of avoidedBy) version += state.podCountsOf(term).version;
    return exclusivePvcs.some((pvc) => state.pvcsInUse.get(pvc)) ? -1 : version;
  }

  /** The best of a few nodes that fit. It fails only if none does. */
  #sample(pod: SimPod, filter: Filter): SimNode | undefined {
    const state = this.#state;
    const { nodes } = pod.requirements.eligible;
    const recent = Math.min(smallCluster, state.openings.length);
    const { owner } = pod.modelPod;
    const siblingsHost = owner && this.#lastSampled[owner.index];
    let best: SimNode | undefined;
    let bestScore = Number.NEGATIVE_INFINITY;
    // Nodes that have just come back are empty and untainted, so they win most real samples.
    for (let tried = 0, found = 0; tried < recent + nodes.length && found < sampleSize; tried++) {
      const turn = this.#nextStart++;
      const host =
        tried < recent
          ? state.openings[state.openings.length - 1 - (turn % recent)]
          : state.hosts[nodes[turn % nodes.length]?.index ?? 0];
      if (!host || filter(host)) continue;
      const score = this.#variant.blur(roughScore(state, pod, host, host === siblingsHost));
      if (score > bestScore) [best, bestScore] = [host, score];
      found++;
    }
    if (owner) this.#lastSampled[owner.index] = best;
    return best;
  }
}
