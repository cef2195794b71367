// The machine-config operator's part: pick, cordon, drain, reboot, uncordon.
import { groupBy } from "../../util/collections.ts";
import type { Actor, Owner, PoolFacts, Scene, Site, Workload } from "../model/model.ts";
import type { Refusal } from "./eviction.ts";
import { Stage } from "./simulation.ts";
import { diagnose, type Stall } from "./stall.ts";
import { type Host, hasEnded, type SimPod } from "./state.ts";
import type { Variant } from "./variants.ts";

export interface Move {
  actor: Actor;
  at: number;
  /** Absent if nothing replaces it, or no node ever takes it. */
  to?: Site;
  /** It had no node until one came back from its reboot. */
  waited: boolean;
}

/** One node's update. Time is counted in node updates. */
export interface Turn {
  site: Site;
  pool: PoolFacts;
  position: number;
  startsAt: number;
  endsAt: number;
  moves: Move[];
  /** Its drain had to be taken as mended. */
  stalled?: boolean;
}

export interface Rehearsal {
  turns: Turn[];
  stalls: Stall[];
  /** Those whose pod fitted on no node at some point. */
  unplaced: ReadonlySet<Actor>;
  interrupted: ReadonlySet<Workload>;
  failedJobs: ReadonlySet<Owner>;
}

interface Flight {
  turn: Turn;
  host: Host;
  progress: PoolProgress;
  /** The pods that the drain listed and has yet to see gone, with their last refusal. Absent once it reboots. */
  toEvict?: Map<SimPod, Refusal | undefined>;
  /** It is finishing an earlier config, and will have its turn for the target later. */
  isEarlier: boolean;
}

interface PoolProgress {
  pool: PoolFacts;
  queue: Site[];
  picked: number;
  inFlight: number;
  paused: boolean;
}

const isInFlight = ({ start }: Site): boolean => start === "draining" || start === "rebooting";

interface EvictionRequest {
  flight: Flight;
  pod: SimPod;
}

const requestsOf = (flight: Flight): EvictionRequest[] =>
  [...(flight.toEvict?.keys() ?? [])].map((pod) => ({ flight, pod }));

export function rehearse(scene: Scene, variant: Variant): Rehearsal {
  return new Rollout(scene, variant).play();
}

class Rollout {
  readonly #stage: Stage;
  readonly #variant: Variant;
  readonly #pools: PoolProgress[];
  readonly #flights = new Set<Flight>();
  readonly #turns: Turn[] = [];
  readonly #stalls: Stall[] = [];
  /** By actor index: its latest eviction. */
  readonly #lastMoves: (Move | undefined)[];
  #clock = 0;
  #afterwards = false;

  constructor(scene: Scene, variant: Variant) {
    this.#stage = new Stage(scene, variant);
    this.#variant = variant;
    this.#lastMoves = new Array(scene.castSize).fill(undefined);
    this.#pools = scene.pools.map((pool) => ({
      pool,
      queue: [...pool.queue],
      picked: pool.size - pool.queue.length,
      inFlight: 0,
      paused: pool.paused,
    }));
    this.#stage.onPlaced = ({ actor, host }) => {
      const move = this.#lastMoves[actor.index];
      if (!move || move.to) return;
      move.to = host?.site;
      move.waited = this.#clock > move.at;
    };
  }

  play(): Rehearsal {
    this.#landStragglers();
    for (const progress of this.#pools) this.#resume(progress);
    for (;;) {
      for (const progress of this.#pools) this.#pick(progress);
      this.#drain();
      const flights = [...this.#flights];
      const rebooting = flights.filter(({ toEvict }) => !toEvict);
      if (rebooting.length > 0) this.#landFirst(rebooting);
      else if (flights[0]) this.#stall(flights[0]);
      else if (!this.#unpause()) break;
    }
    const { interrupted, controllers, scheduler } = this.#stage;
    return {
      turns: this.#turns,
      stalls: this.#stalls,
      unplaced: scheduler.unplaced,
      interrupted,
      failedJobs: controllers.failedJobs,
    };
  }

  /** A node that is all but done, or whose pool is not being judged, comes back by itself. */
  #landStragglers(): void {
    const queued = new Set(this.#pools.flatMap(({ queue }) => queue));
    const stragglers = this.#stage.world.hosts.filter(({ site }) => isInFlight(site) && !queued.has(site));
    for (const host of stragglers) this.#stage.bringBack(host);
    this.#stage.settle(true);
  }

  /** Takes up the nodes that are in flight already. */
  #resume(progress: PoolProgress): void {
    if (!progress.paused) this.#taint(progress);
    for (const site of progress.queue.filter(isInFlight)) {
      this.#launch(progress, site, site.start === "rebooting" && !progress.pool.undrained.has(site));
    }
  }

  #taint({ queue }: PoolProgress): void {
    for (const site of queue) this.#stage.world.hostOf(site).awaitsUpdate = true;
  }

  #unpause(): boolean {
    const paused = this.#pools.filter((progress) => progress.paused);
    for (const progress of paused) {
      progress.paused = false;
      this.#taint(progress);
    }
    this.#afterwards = true;
    return paused.length > 0;
  }

  #pick(progress: PoolProgress): void {
    const { pool, queue } = progress;
    const { world } = this.#stage;
    while (!progress.paused && queue.length > 0) {
      // Nodes that are out of service hold a slot. If they hold all, that is the pools check's finding.
      const held = queue.at(-1)?.start === "out" ? queue.filter(({ start }) => start === "out").length : 0;
      if (progress.inFlight >= Math.max(1, pool.maxUnavailable - held)) return;
      const isFree = (site: Site): boolean => site.start === "out" || !world.hostOf(site).cordoned;
      const runsOperator = (site: Site): boolean =>
        pool.name === "master" &&
        world.scene.modern &&
        [...world.hostOf(site).pods].some(
          ({ actor }) => actor.pod.metadata.labels["k8s-app"] === "machine-config-operator",
        );
      const site = queue.find((candidate) => isFree(candidate) && !runsOperator(candidate)) ?? queue.find(isFree);
      if (!site) return;
      this.#launch(progress, site, false);
    }
  }

  #launch(progress: PoolProgress, site: Site, isEarlier: boolean): void {
    const { pool, queue } = progress;
    const host = this.#stage.world.hostOf(site);
    if (!isEarlier) queue.splice(queue.indexOf(site), 1);
    const turn: Turn = {
      site,
      pool,
      position: isEarlier ? 0 : ++progress.picked,
      startsAt: this.#clock,
      endsAt: this.#clock,
      moves: [],
    };
    const drained =
      isEarlier || pool.undrained.has(site)
        ? []
        : [...host.pods].filter(({ actor }) => actor.role !== "resident" || actor.start === "finished");
    Object.assign(host, { cordoned: true, awaitsUpdate: isEarlier });
    progress.inFlight++;
    if (!isEarlier) this.#turns.push(turn);
    this.#flights.add({
      turn,
      host,
      progress,
      isEarlier,
      toEvict: new Map(this.#variant.shuffled(drained).map((pod) => [pod, undefined])),
    });
  }

  /** Every drain asks for all of its pods at once, and again whenever replacements have become ready. */
  #drain(): void {
    for (let progressed = true; progressed; ) {
      progressed = this.#ask(this.#requests(), (pod) => this.#stage.evict(pod));
      this.#stage.settle();
      for (const flight of this.#flights) {
        if (flight.toEvict?.size !== 0) continue;
        flight.toEvict = undefined;
        flight.turn.endsAt = this.#clock + 1 + 0.3 * this.#variant.chance();
        this.#stage.shutDown(flight.host);
      }
    }
  }

  /** Drains that run together may each win a different budget, and then wait for each other for ever. */
  #requests(): EvictionRequest[] {
    const flights = this.#variant.shuffled(this.#flights).filter(({ toEvict }) => toEvict);
    const requests = flights.flatMap(requestsOf);
    return flights.length > 1 && this.#variant.chance() > 0.5 ? this.#variant.shuffled(requests) : requests;
  }

  /** Whether any pod left. */
  #ask(requests: readonly EvictionRequest[], evict: (pod: SimPod) => Refusal | undefined): boolean {
    let progressed = false;
    for (const { flight, pod } of requests) {
      if (pod.host === flight.host) {
        const refusal = evict(pod);
        if (refusal) {
          flight.toEvict?.set(pod, refusal);
          continue;
        }
        // Only a migration leaves it with a node.
        const move: Move = { actor: pod.actor, at: this.#clock, to: pod.host?.site, waited: false };
        this.#lastMoves[pod.actor.index] = move;
        if (!hasEnded(pod)) flight.turn.moves.push(move);
      }
      flight.toEvict?.delete(pod);
      progressed = true;
    }
    return progressed;
  }

  #landFirst(rebooting: readonly Flight[]): void {
    this.#clock = Math.min(...rebooting.map(({ turn }) => turn.endsAt));
    for (const flight of rebooting.filter(({ turn }) => turn.endsAt === this.#clock)) {
      this.#flights.delete(flight);
      flight.progress.inFlight--;
      this.#stage.bringBack(flight.host);
    }
    this.#stage.settle(true);
  }

  /** Records why the drain cannot finish, then takes it as mended, so that one run finds every stall. */
  #stall(flight: Flight): void {
    const { world, controllers } = this.#stage;
    const { site, pool, position } = flight.turn;
    flight.turn.stalled = true;
    const refused = [...(flight.toEvict ?? [])].flatMap(([pod, refusal]) => (refusal ? [{ pod, refusal }] : []));
    for (const [first, ...others] of groupBy(refused, ({ pod, refusal }) => refusal.budget ?? pod).values()) {
      const actors: Stall["actors"] = [first.pod.actor, ...others.map(({ pod }) => pod.actor)];
      const where = { site, pool: pool.name, position, poolSize: pool.size, deferred: this.#afterwards };
      this.#stalls.push({ ...where, actors, ...diagnose(world, controllers, first.pod, first.refusal) });
    }
    this.#ask(requestsOf(flight), (pod) => void this.#stage.delete(pod));
  }
}
