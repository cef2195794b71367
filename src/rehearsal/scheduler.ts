import { groupBy } from "../collections.ts";
import { listOf } from "../wording.ts";
import { type Filter, filterFor } from "./filters.ts";
import { findPreemption, type Preemption } from "./preemption.ts";
import { scoresOf } from "./scoring.ts";
import type { Variant } from "./variants.ts";
import type { Host, SimPod, World } from "./world.ts";

/** Up to this many nodes are all scored. Past it the real scheduler samples too. */
const smallCluster = 24;
const sampleSize = 3;

/** What a pod that fitted nowhere had seen, so that it is tried again only where something changed. */
interface LastTry {
  openings: number;
  neighbours: number;
}

export class Scheduler {
  readonly #world: World;
  readonly #variant: Variant;
  readonly #pending = new Map<SimPod, LastTry | undefined>();
  #nextStart = 0;

  constructor(world: World, variant: Variant) {
    this.#world = world;
    this.#variant = variant;
  }

  submit(pod: SimPod): void {
    if (!pod.blueprint.unplaceable) this.#pending.set(pod, undefined);
  }

  /** Binds what fits, and returns those pods. `preempt` must remove the victim. */
  run(preempt: (victim: SimPod) => void): SimPod[] {
    const placed: SimPod[] = [];
    // Among equals it is a race: each failed try sends a pod to the back of the queue.
    const queue = this.#variant
      .shuffled(this.#pending.keys())
      .sort((a, b) => b.actor.pod.spec.priority - a.actor.pod.spec.priority);
    for (const pod of queue) {
      const isWanted = this.#world.pods.get(pod.actor) === pod;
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
    const filter = filterFor(this.#world, pod);
    const fitting = among ? among.filter((host) => !filter(host)) : this.#sample(pod, filter);
    if (fitting.length <= 1) return fitting[0];
    const scores = scoresOf(this.#world, pod, fitting).map((score) => this.#variant.blur(score));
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
    const preemption = findPreemption(world, pod, among ?? world.hosts, () => this.#variant.chance());
    this.#pending.set(pod, { openings: world.openings.length, neighbours: this.#neighboursOf(pod) });
    return preemption;
  }

  /** Changes whenever a pod moves that this one's placement refers to. */
  #neighboursOf({ actor, blueprint: { relations, exclusiveClaims } }: SimPod): number {
    const world = this.#world;
    let version = 0;
    for (const rules of [relations.attracts, relations.repels, relations.spreads])
      for (const { cohort } of rules) version += world.membersOf(cohort).version;
    for (const { shunnedBy } of actor.cohorts) for (const term of shunnedBy) version += world.repellersOf(term).version;
    return exclusiveClaims.some((claim) => world.claimsInUse.get(claim)) ? -1 : version;
  }

  #sample({ blueprint: { reach } }: SimPod, filter: Filter): Host[] {
    const world = this.#world;
    const { sites } = reach;
    if (sites.length <= smallCluster) return sites.map((site) => world.hostOf(site)).filter((host) => !filter(host));
    const fitting: Host[] = [];
    const consider = (host: Host | undefined): void => {
      if (host && !fitting.includes(host) && !filter(host)) fitting.push(host);
    };
    // Nodes that have just come back are empty and untainted, so they win most real samples.
    for (let back = 1; back <= smallCluster && fitting.length < sampleSize; back++) consider(world.openings.at(-back));
    const wanted = Math.max(sampleSize, fitting.length + 1);
    for (let tried = 0; tried < sites.length && fitting.length < wanted; tried++)
      consider(world.hosts[sites[this.#nextStart++ % sites.length]?.index ?? 0]);
    return fitting;
  }
}

/** Why no node takes a pod, in the manner of the scheduler's own message. */
export function explainNoFit(world: World, pod: SimPod): { text: string; objections: string[] } {
  if (pod.blueprint.unplaceable) return { text: pod.blueprint.unplaceable, objections: [] };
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
