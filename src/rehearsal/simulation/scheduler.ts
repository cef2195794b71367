import { groupBy } from "../../util/collections.ts";
import { listOf } from "../../util/wording.ts";
import type { Actor } from "../model/model.ts";
import { type Filter, filterFor } from "./filters.ts";
import { findPreemption, type Preemption } from "./preemption.ts";
import { roughScore, scoresOf } from "./scoring.ts";
import type { Host, SimPod, World } from "./state.ts";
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
  readonly unplaced = new Set<Actor>();
  readonly #world: World;
  readonly #variant: Variant;
  readonly #pending = new Map<SimPod, LastTry | undefined>();
  /** By owner index: where its last sampled pod went. */
  readonly #lastSampled: (Host | undefined)[];
  #nextStart = 0;

  constructor(world: World, variant: Variant) {
    this.#world = world;
    this.#variant = variant;
    this.#lastSampled = new Array(world.scene.castSize).fill(undefined);
  }

  submit(pod: SimPod): void {
    if (!pod.unplaceable) this.#pending.set(pod, undefined);
  }

  /** Binds what fits, and returns those pods. `preempt` must remove the victim. */
  run(preempt: (victim: SimPod) => void, isRace: boolean): SimPod[] {
    const placed: SimPod[] = [];
    // A replacement fails its first try while the pod that it replaces is still there, and backs off. So what an
    // eviction frees goes to whoever was already waiting. By the time that a node returns, all have waited.
    const waiting = isRace ? this.#variant.shuffled(this.#pending.keys()) : [...this.#pending.keys()];
    const queue = waiting.sort((a, b) => b.actor.priority - a.actor.priority);
    for (const pod of queue) {
      const isWanted = this.#world.podOf(pod.actor) === pod;
      const choice = isWanted ? this.#try(pod) : undefined;
      if (choice || !isWanted) this.#pending.delete(pod);
      if (!choice) continue;
      for (const victim of choice.victims) preempt(victim);
      this.#world.bind(pod, choice.host);
      placed.push(pod);
    }
    return placed;
  }

  /** Where it would go, without preempting. */
  choose(pod: SimPod, among?: readonly Host[]): Host | undefined {
    const world = this.#world;
    const filter = filterFor(world, pod);
    const { sites } = pod.blueprint.reach;
    if (!among && sites.length > smallCluster) return this.#sample(pod, filter);
    const fitting = (among ?? sites.map((site) => world.hostOf(site))).filter((host) => !filter(host));
    if (fitting.length <= 1) return fitting[0];
    const scores = scoresOf(world, pod, fitting).map((score) => this.#variant.blur(score));
    return fitting[scores.indexOf(Math.max(...scores))];
  }

  #try(pod: SimPod): Preemption | undefined {
    const world = this.#world;
    const last = this.#pending.get(pod);
    const hasWideRules = pod.blueprint.relations.spreads.length > 0 || pod.blueprint.reach.toleratesCordon;
    const isSettled = last !== undefined && last.neighbours === this.#neighboursOf(pod);
    if (isSettled && last.openings === world.openings.length) return undefined;
    const among = isSettled && !hasWideRules ? [...new Set(world.openings.slice(last.openings))] : undefined;
    const host = this.choose(pod, among);
    if (host) return { host, victims: [] };
    this.unplaced.add(pod.actor);
    const preemption = findPreemption(world, pod, among ?? world.hosts, () => this.#variant.chance());
    this.#pending.set(pod, { openings: world.openings.length, neighbours: this.#neighboursOf(pod) });
    return preemption;
  }

  /** Changes whenever a pod moves that this one's placement refers to. */
  #neighboursOf({ actor, blueprint: { relations, exclusivePvcs } }: SimPod): number {
    const world = this.#world;
    let version = 0;
    for (const rules of [relations.attracts, relations.repels, relations.spreads])
      for (const { cohort } of rules) version += world.censusOf(cohort).version;
    for (const { shunnedBy } of actor.cohorts) for (const term of shunnedBy) version += world.censusOf(term).version;
    return exclusivePvcs.some((claim) => world.claimsInUse.get(claim)) ? -1 : version;
  }

  /** The best of a few nodes that fit. It fails only if none does. */
  #sample(pod: SimPod, filter: Filter): Host | undefined {
    const world = this.#world;
    const { sites } = pod.blueprint.reach;
    const recent = Math.min(smallCluster, world.openings.length);
    const { owner } = pod.actor;
    const siblingsHost = owner && this.#lastSampled[owner.index];
    let best: Host | undefined;
    let bestScore = Number.NEGATIVE_INFINITY;
    // Nodes that have just come back are empty and untainted, so they win most real samples.
    for (let tried = 0, found = 0; tried < recent + sites.length && found < sampleSize; tried++) {
      const turn = this.#nextStart++;
      const host =
        tried < recent
          ? world.openings[world.openings.length - 1 - (turn % recent)]
          : world.hosts[sites[turn % sites.length]?.index ?? 0];
      if (!host || filter(host)) continue;
      const score = this.#variant.blur(roughScore(world, pod, host, host === siblingsHost));
      if (score > bestScore) [best, bestScore] = [host, score];
      found++;
    }
    if (owner) this.#lastSampled[owner.index] = best;
    return best;
  }
}

/** Why no node takes a pod, in the manner of the scheduler's own message. */
export function explainNoFit(world: World, pod: SimPod): { text: string; objections: string[] } {
  if (pod.unplaceable) return { text: pod.unplaceable, objections: [] };
  const filter = filterFor(world, pod);
  const groups = [...groupBy(world.hosts, (host) => filter(host) ?? "has room")];
  const parts = groups.map(([objection, hosts]) =>
    hosts.length === 1 ? `${hosts[0].site.name} ${objection}` : `${hosts.length} nodes ${inPlural(objection)}`,
  );
  return { text: listOf(parts, 6), objections: groups.map(([objection]) => objection) };
}

const plurals: Readonly<Record<string, string>> = { is: "are", has: "have", does: "do", lacks: "lack" };

function inPlural(objection: string): string {
  return objection.replace(/^\w+/, (verb) => plurals[verb] ?? verb).replace("its limit", "their limit");
}
