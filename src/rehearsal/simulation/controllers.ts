// How pods come back.
import { type Actor, type Owner, ordinalOf } from "../model/model.ts";
import type { Scheduler } from "./scheduler.ts";
import { hasEnded, type SimPod, type World } from "./state.ts";

export class Controllers {
  /** Jobs that ran out of retries. */
  readonly failedJobs = new Set<Owner>();
  readonly #world: World;
  readonly #scheduler: Scheduler;
  /** The actors that have no pod and should. */
  readonly #missing = new Set<Actor>();
  readonly #jobFailures = new Map<Owner, number>();

  constructor(world: World, scheduler: Scheduler) {
    this.#world = world;
    this.#scheduler = scheduler;
  }

  expect(actor: Actor): void {
    this.#missing.add(actor);
  }

  /** Deletes a pod, as an eviction or a preemption does. */
  delete(pod: SimPod): void {
    const { actor } = pod;
    this.#world.remove(pod);
    if (actor.role === "lost" || hasEnded(pod)) return;
    if (actor.owner?.manner === "job") this.#spendRetry(actor.owner);
    if (!actor.owner || !this.failedJobs.has(actor.owner)) this.expect(actor);
  }

  /** Creates the pods that can be created now. Returns those that need no scheduler, or undefined if there were none at all. */
  reconcile(): SimPod[] | undefined {
    let bound: SimPod[] | undefined;
    for (const actor of this.#missing) {
      if (this.obstacleTo(actor)) continue;
      this.#missing.delete(actor);
      bound ??= [];
      const pod = this.#world.create(actor, true);
      if (actor.role === "guard" && actor.site) {
        this.#world.bind(pod, this.#world.hostOf(actor.site));
        bound.push(pod);
      } else this.#scheduler.submit(pod);
    }
    return bound;
  }

  /** Why an actor that has no pod gets none, as a clause. */
  obstacleTo(actor: Actor): string | undefined {
    const { owner, role, site } = actor;
    if (role === "guard")
      return site && this.#world.hostOf(site).cordoned ? "it returns only when its node is uncordoned" : undefined;
    if (owner && this.failedJobs.has(owner)) return "its Job has run out of retries";
    const refusal = actor.refusal ?? owner?.refusal;
    if (refusal) return `its replacement would be refused: ${refusal}`;
    const quota = this.#world.exhaustedQuota(actor)?.quota;
    if (quota) return `its replacement would exceed quota ${quota.name} (${quota.resource})`;
    if (owner?.manner !== "ordered") return undefined;
    const isAhead = (other: Actor): boolean =>
      other !== actor && !this.#world.podOf(other)?.ready && ordinalOf(other) < ordinalOf(actor);
    const earlier = owner.actors.find(isAhead);
    return earlier && `its StatefulSet recreates it only once ${earlier.pod.metadata.name} is ready`;
  }

  #spendRetry(job: Owner): void {
    const { spec, status } = job.object ?? {};
    const rule = spec?.podFailurePolicy.rules.find(({ onPodConditions }) =>
      onPodConditions.some(({ type }) => type === "DisruptionTarget"),
    );
    if (rule?.action === "Ignore") return;
    const failures = (this.#jobFailures.get(job) ?? status?.failed ?? 0) + 1;
    this.#jobFailures.set(job, failures);
    if (failures <= (spec?.backoffLimit ?? 6) && rule?.action !== "FailJob") return;
    // A failed Job deletes its other pods, which frees their budget.
    this.failedJobs.add(job);
    for (const actor of job.actors) {
      const pod = this.#world.podOf(actor);
      if (pod && actor.start !== "finished") this.#world.remove(pod);
      this.#missing.delete(actor);
    }
  }
}
