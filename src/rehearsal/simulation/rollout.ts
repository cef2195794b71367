// The machine-config operator's part: pick, cordon, drain, reboot, uncordon. A NodePool may replace the node instead.
import { mostDrains } from "../../platform/nodes/pools.ts";
import { groupBy } from "../../util/collections.ts";
import { isDrained, isLeftOn, keepsReturning } from "../model/drained-pods.ts";
import type { Model, ModelNode, ModelPod, ModelPool, Owner } from "../model/model.ts";
import { hasEnded, type SimNode, type SimPod } from "./cluster-state.ts";
import type { Refusal } from "./eviction.ts";
import { furtherRefusals } from "./further-refusals.ts";
import { Simulation } from "./simulation.ts";
import { diagnose, type Stall } from "./stall.ts";
import type { Variant } from "./variants.ts";

export interface Move {
  modelPod: ModelPod;
  at: number;
  /** Absent if nothing replaces it, or no node ever takes it. */
  to?: ModelNode;
  /** It had no node until one came back from its reboot. */
  waited: boolean;
}

/** One node's update. Time is counted in node updates. */
export interface Turn {
  node: ModelNode;
  pool: ModelPool;
  position: number;
  startsAt: number;
  endsAt: number;
  moves: Move[];
  /** Its drain had to be taken as fixed. */
  stalled?: boolean;
  /** Of the storage that its drain took down. */
  failureDomain?: string;
}

export interface Rehearsal {
  turns: Turn[];
  stalls: Stall[];
  /** Those whose pod fitted on no node at some point. */
  unplaced: ReadonlySet<ModelPod>;
  interrupted: Simulation["interrupted"];
  failedJobs: ReadonlySet<Owner>;
}

interface NodeUpdate {
  turn: Turn;
  host: SimNode;
  progress: PoolProgress;
  /** The node does not come back. */
  destroys: boolean;
  /** The pods that the drain listed and has yet to see gone, with their last refusal. Present only while it drains. */
  toEvict?: Map<SimPod, Refusal | undefined>;
}

interface PoolProgress {
  pool: ModelPool;
  queue: ModelNode[];
  picked: number;
  inFlight: number;
  paused: boolean;
}

const isInFlight = ({ start }: ModelNode): boolean => start === "draining" || start === "rebooting";

interface EvictionRequest {
  update: NodeUpdate;
  pod: SimPod;
}

const requestsOf = (update: NodeUpdate): EvictionRequest[] =>
  [...(update.toEvict?.keys() ?? [])].map((pod) => ({ update, pod }));

export function rehearse(model: Model, variant: Variant): Rehearsal {
  return new Rollout(model, variant).play();
}

class Rollout {
  readonly #simulation: Simulation;
  readonly #variant: Variant;
  readonly #pools: PoolProgress[];
  readonly #updates = new Set<NodeUpdate>();
  /** Picked, and still uncordoned until the drain controller gets to them. */
  readonly #awaitingDrain: NodeUpdate[] = [];
  readonly #turns: Turn[] = [];
  readonly #stalls: Stall[] = [];
  /** By pod index: its latest eviction. */
  readonly #lastMoves: (Move | undefined)[];
  #clock = 0;
  #afterwards = false;

  constructor(model: Model, variant: Variant) {
    this.#simulation = new Simulation(model, variant);
    this.#variant = variant;
    this.#lastMoves = new Array(model.podCount).fill(undefined);
    this.#pools = model.pools.map((pool) => ({
      pool,
      queue: pool.ties.flatMap((tied) => variant.shuffled(tied)),
      picked: pool.size - pool.queue.length,
      inFlight: 0,
      paused: pool.paused,
    }));
    this.#simulation.onPlaced = ({ modelPod, host }) => {
      const move = this.#lastMoves[modelPod.index];
      if (!move || move.to) return;
      move.to = host?.node;
      move.waited = this.#clock > move.at;
    };
  }

  play(): Rehearsal {
    this.#finishUnqueued();
    for (const progress of this.#pools) this.#resume(progress);
    for (;;) {
      for (const progress of this.#pools) this.#pick(progress);
      this.#drain();
      const updates = [...this.#updates];
      const rebooting = updates.filter(({ toEvict }) => !toEvict);
      if (rebooting.length > 0) this.#finishFirst(rebooting);
      else if (updates[0]) this.#stall(updates[0]);
      else if (!this.#unpause()) break;
    }
    const { interrupted, controllers, scheduler } = this.#simulation;
    const [turns, stalls] = [this.#turns, this.#stalls];
    return { turns, stalls, unplaced: scheduler.unplaced, interrupted, failedJobs: controllers.failedJobs };
  }

  /** A node that is all but done, or whose pool is not being judged, comes back by itself. */
  #finishUnqueued(): void {
    const queued = new Set(this.#pools.flatMap(({ queue }) => queue));
    const unqueued = this.#simulation.state.hosts.filter(({ node }) => isInFlight(node) && !queued.has(node));
    for (const host of unqueued) this.#simulation.bringBack(host);
    this.#simulation.settle(true);
  }

  /** Takes up the nodes that are in flight already. */
  #resume(progress: PoolProgress): void {
    if (!progress.paused) this.#taint(progress);
    for (const node of progress.queue.filter(isInFlight)) {
      this.#begin(progress, node, node.start === "rebooting" && !progress.pool.undrained.has(node));
    }
  }

  #taint({ queue }: PoolProgress): void {
    for (const node of queue) this.#simulation.state.hostOf(node).awaitsUpdate = true;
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
    const { state } = this.#simulation;
    const leader = this.#pools.find((other) => other.pool.name === pool.follows);
    if (leader && (leader.inFlight > 0 || (!leader.paused && leader.queue.length > 0))) return;
    while (!progress.paused && queue.length > 0) {
      // Nodes that are out of service hold a slot. If they hold all, that is the pools check's finding.
      const held = queue.at(-1)?.start === "out" ? queue.filter(({ start }) => start === "out").length : 0;
      if (progress.inFlight >= Math.max(1, pool.maxUnavailable - held - pool.degraded)) return;
      const isFree = (node: ModelNode): boolean => node.start === "out" || !state.hostOf(node).cordoned;
      const runsOperator = (node: ModelNode): boolean =>
        pool.name === "master" &&
        state.model.modern &&
        [...state.hostOf(node).pods].some(
          ({ modelPod }) => modelPod.pod.metadata.labels["k8s-app"] === "machine-config-operator",
        );
      const node = queue.find((candidate) => isFree(candidate) && !runsOperator(candidate)) ?? queue.find(isFree);
      if (!node) return;
      this.#begin(progress, node, false);
    }
  }

  /** With `isEarlier` it is finishing an earlier config, and will have its turn for the target later. */
  #begin(progress: PoolProgress, node: ModelNode, isEarlier: boolean): void {
    const { pool, queue } = progress;
    const host = this.#simulation.state.hostOf(node);
    if (!isEarlier) queue.splice(queue.indexOf(node), 1);
    const position = isEarlier ? 0 : ++progress.picked;
    const turn: Turn = { node, pool, position, startsAt: this.#clock, endsAt: this.#clock, moves: [] };
    host.awaitsUpdate = isEarlier;
    progress.inFlight++;
    if (!isEarlier) this.#turns.push(turn);
    const successor = isEarlier ? undefined : node.successor;
    if (successor) this.#simulation.surge(host, this.#simulation.state.hostOf(successor));
    const update: NodeUpdate = { turn, host, progress, destroys: successor !== undefined };
    if (isEarlier || pool.undrained.has(node)) this.#cordon(update, []);
    else if (host.cordoned) this.#startDrain(update);
    else this.#awaitingDrain.push(update);
  }

  #startDrain(update: NodeUpdate): void {
    this.#cordon(
      update,
      [...update.host.pods].filter(({ modelPod }) => isDrained(modelPod) && !isLeftOn(modelPod, update.host.node)),
    );
  }

  #cordon(update: NodeUpdate, drained: readonly SimPod[]): void {
    this.#simulation.state.changeHost(update.host, { cordoned: true });
    update.toEvict = new Map(this.#variant.shuffled(drained).map((pod) => [pod, undefined]));
    this.#updates.add(update);
  }

  /** A drain that is refused gives up its worker when its attempt times out, so every picked node gets one. */
  #drain(): void {
    do {
      for (const update of this.#awaitingDrain.splice(0, mostDrains)) this.#startDrain(update);
      this.#evict();
    } while (this.#awaitingDrain.length > 0);
  }

  /** Every drain asks for all of its pods at once, and again whenever replacements have become ready. */
  #evict(): void {
    for (let progressed = true; progressed; ) {
      progressed = this.#ask(this.#requests(), (pod) => this.#simulation.evict(pod));
      this.#simulation.settle();
      for (const update of this.#updates) {
        if (update.toEvict?.size !== 0) continue;
        update.toEvict = undefined;
        update.turn.endsAt = this.#rebootsAt(update.turn) + 1 + 0.3 * this.#variant.chance();
        this.#simulation.shutDown(update.host);
      }
    }
  }

  /** The drain of a storage node ends only once those of other failure domains are back. */
  #rebootsAt({ failureDomain }: Turn): number {
    if (failureDomain === undefined) return this.#clock;
    const others = [...this.#updates].filter(({ turn }) => (turn.failureDomain ?? failureDomain) !== failureDomain);
    return Math.max(this.#clock, ...others.map(({ turn }) => turn.endsAt));
  }

  /** Drains that run together may each win a different budget, and then wait for each other for ever. */
  #requests(): EvictionRequest[] {
    const updates = this.#variant.shuffled(this.#updates).filter(({ toEvict }) => toEvict);
    const requests = updates.flatMap(requestsOf);
    return updates.length > 1 && this.#variant.chance() > 0.5 ? this.#variant.shuffled(requests) : requests;
  }

  /** Whether any pod left. */
  #ask(requests: readonly EvictionRequest[], evict: (pod: SimPod) => Refusal | undefined): boolean {
    let progressed = false;
    for (const { update, pod } of requests) {
      if (pod.host === update.host) {
        const refusal = evict(pod);
        if (refusal) {
          update.toEvict?.set(pod, refusal);
          continue;
        }
        // Only a migration leaves it with a node.
        const move: Move = { modelPod: pod.modelPod, at: this.#clock, to: pod.host?.node, waited: false };
        this.#lastMoves[pod.modelPod.index] = move;
        if (!hasEnded(pod)) {
          update.turn.moves.push(move);
          for (const { ruling } of pod.modelPod.budgets)
            update.turn.failureDomain ??= ruling?.failureDomainOf?.(update.turn.node.object);
          if (update.toEvict) this.#noteReturn(update.turn, pod.modelPod);
        }
      }
      update.toEvict?.delete(pod);
      progressed = true;
    }
    return progressed;
  }

  /** One stall a workload and node. It names every replica, so that all nodes and variants blame the same one. */
  #noteReturn(turn: Turn, modelPod: ModelPod): void {
    const { owner } = modelPod;
    if (!owner || !keepsReturning(modelPod, turn.node, this.#simulation.state.model)) return;
    if (turn.moves.find((move) => move.modelPod.owner === owner)?.modelPod !== modelPod) return;
    const [first = modelPod, ...others] = owner.pods.filter(({ start }) => start === "placed");
    this.#stalls.push({ ...this.#placeOf(turn), pods: [first, ...others], cause: "returns", unavailable: [] });
  }

  #placeOf({ node, pool, position }: Turn): Pick<Stall, "node" | "pool" | "position" | "poolSize" | "deferred"> {
    return { node, pool: pool.name, position, poolSize: pool.size, deferred: this.#afterwards };
  }

  #finishFirst(rebooting: readonly NodeUpdate[]): void {
    this.#clock = Math.min(...rebooting.map(({ turn }) => turn.endsAt));
    for (const update of rebooting.filter(({ turn }) => turn.endsAt === this.#clock)) {
      this.#updates.delete(update);
      update.progress.inFlight--;
      if (update.destroys) this.#destroy(update);
      else this.#simulation.bringBack(update.host);
    }
    this.#simulation.settle(true);
  }

  /** What the drain left goes with the node, whatever its budget. */
  #destroy(update: NodeUpdate): void {
    this.#simulation.state.changeHost(update.host, { exists: false });
    const left = [...update.host.pods].map((pod) => ({ update, pod }));
    this.#ask(left, (pod) => void this.#simulation.delete(pod));
  }

  /** Records why the drain cannot finish, then takes it as fixed, so that one run finds every stall. */
  #stall(update: NodeUpdate): void {
    const { state, controllers } = this.#simulation;
    update.turn.stalled = true;
    const refused = [...(update.toEvict ?? [])].flatMap(([pod, refusal]) => (refusal ? [{ pod, refusal }] : []));
    for (const [first, ...others] of groupBy(refused, ({ pod, refusal }) => refusal.budget ?? pod).values()) {
      const pods: Stall["pods"] = [first.pod.modelPod, ...others.map(({ pod }) => pod.modelPod)];
      const where = this.#placeOf(update.turn);
      const behind = furtherRefusals(state, [first, ...others]).map(
        ({ pod, refusal }): Stall => ({
          ...where,
          pods: [pod.modelPod],
          ...diagnose(state, controllers, pod, refusal),
        }),
      );
      this.#stalls.push({ ...where, pods, ...diagnose(state, controllers, first.pod, first.refusal), behind });
    }
    this.#ask(requestsOf(update), (pod) => void this.#simulation.delete(pod));
  }
}
