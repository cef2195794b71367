// One run's cluster, with the controllers and the scheduler that act on it.
import { conditionAt } from "../../cluster/meta.ts";
import { excerpt } from "../../util/wording.ts";
import { type Actor, ordinalOf, type Scene, type Workload } from "../model/model.ts";
import { Controllers } from "./controllers.ts";
import { type Refusal, refusalOf } from "./eviction.ts";
import { filterFor } from "./filters.ts";
import { Scheduler } from "./scheduler.ts";
import { type Host, hasEnded, type SimPod, World } from "./state.ts";
import type { Variant } from "./variants.ts";

export class Stage {
  readonly world: World;
  readonly controllers: Controllers;
  /** Workloads that had no ready pod at some point. */
  readonly interrupted = new Set<Workload>();
  /** Told of each replacement as it is bound. */
  onPlaced?: (pod: SimPod) => void;
  readonly scheduler: Scheduler;

  constructor(scene: Scene, variant: Variant) {
    this.world = new World(scene);
    this.scheduler = new Scheduler(this.world, variant);
    this.controllers = new Controllers(this.world, this.scheduler);
    this.#populate(scene);
  }

  /** Lets controllers, scheduler and kubelets act until nothing changes. */
  settle(afterReturn = false): void {
    for (;;) {
      const created = this.controllers.reconcile();
      const placed = this.scheduler.run((victim) => this.delete(victim), afterReturn);
      for (const pod of created?.concat(placed) ?? placed) {
        this.#start(pod);
        if (pod.host) this.onPlaced?.(pod);
      }
      if (!created && placed.length === 0) break;
    }
    this.world.forgetTerminated();
  }

  evict(pod: SimPod): Refusal | undefined {
    const refusal = refusalOf(this.world, pod);
    if (refusal) return refusal;
    if (pod.actor.machine?.fate === "migrates") return this.#migrate(pod);
    this.delete(pod);
    return undefined;
  }

  delete(pod: SimPod): void {
    this.#stop(pod);
    this.controllers.delete(pod);
  }

  shutDown(host: Host): void {
    host.down = true;
    for (const pod of host.pods) this.#stop(pod);
  }

  bringBack(host: Host): void {
    Object.assign(host, { down: false, cordoned: false });
    this.world.openings.push(host);
    for (const pod of host.pods) this.#start(pod);
  }

  /** A virtual machine leaves only once it runs somewhere else. */
  #migrate(pod: SimPod): Refusal | undefined {
    const target = this.scheduler.choose(pod);
    if (!target || target === pod.host) return { kind: "no-room-to-migrate" };

    this.world.unbind(pod);
    this.world.bind(pod, target);
    return undefined;
  }

  #start(pod: SimPod): void {
    this.world.setReady(pod, pod.host !== undefined && !hasEnded(pod) && pod.actor.health !== "sick");
  }

  #stop(pod: SimPod): void {
    const { workload } = pod.actor;
    if (pod.ready && workload && this.world.readyIn(workload) === 1) this.interrupted.add(workload);
    this.world.setReady(pod, false);
  }

  #populate({ actors, owners }: Scene): void {
    const { world } = this;
    const waiting: SimPod[] = [];
    const leaving: SimPod[] = [];
    for (const actor of actors) {
      if (actor.start === "absent" || (actor.start === "finished" && actor.budgets.length === 0)) continue;
      const pod = world.create(actor, false);
      if (actor.site) world.bind(pod, world.hostOf(actor.site));
      if (actor.start === "pending") waiting.push(pod);
      else if (actor.start === "leaving") leaving.push(pod);
      else if (actor.site?.start !== "rebooting") this.#start(pod);
    }
    for (const pod of waiting) this.#enqueue(pod);
    for (const pod of leaving) world.remove(pod);
    for (const actor of actors)
      if (actor.role === "guard" && (actor.start === "absent" || actor.start === "leaving"))
        this.controllers.expect(actor);
    for (const owner of owners) for (const actor of unfilled(owner.actors)) this.controllers.expect(actor);
    this.settle();
  }

  /** If the real scheduler refuses a pod that seems to fit, it knows something that the rehearsal does not. */
  #enqueue(pod: SimPod): void {
    const refused = conditionAt(pod.actor.pod, "PodScheduled", "False");
    if (refused && pod.actor.health !== "starting") {
      const filter = filterFor(this.world, pod);
      if (this.world.hosts.some((host) => !filter(host)))
        pod.unplaceable = excerpt(refused.message, 200) || refused.reason;
    }
    this.scheduler.submit(pod);
  }
}

/** The actors of one owner whose pod is gone or going, and for which no replacement exists yet. */
function unfilled(actors: readonly Actor[]): Actor[] {
  const gone = actors.filter(({ start }) => start === "leaving" || start === "absent");
  const owner = gone[0]?.owner;
  if (!owner?.object || owner.manner === "job") return [];
  const { replicas, ordinals } = owner.object.spec;
  if (owner.manner !== "replicas") return gone.filter((actor) => ordinalOf(actor) < ordinals.start + replicas);
  const present = actors.filter(({ start }) => start === "placed" || start === "pending").length;
  return gone.slice(0, Math.max(0, replicas - present));
}
