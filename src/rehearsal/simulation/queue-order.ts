// The order of the scheduler's queue: by priority, and then by how long ago each pod was last tried.
import type { SimPod } from "./cluster-state.ts";
import type { Variant } from "./variants.ts";

/** Within one round of evictions. A StatefulSet's replacement waits for the old pod to stop, and a Job's backs off. */
const moments = { evicted: 0, stopped: 0.25, recreated: 0.5 };

export class QueueOrder {
  readonly #variant: Variant;
  readonly #createdAt = new Map<SimPod, number>();
  #round = 0;
  #lastEviction = 0;

  constructor(variant: Variant) {
    this.#variant = variant;
  }

  add(pod: SimPod): void {
    if (!pod.isReplacement) return;
    this.#lastEviction = this.#round;
    const moment = pod.modelPod.owner?.manner === "replicas" ? moments.evicted : moments.recreated;
    this.#createdAt.set(pod, this.#round + moment);
  }

  /**
   * What an eviction frees goes to whoever was waiting already. A node that returns is a race: a pod that has long
   * been Pending was tried again when the evicted pods stopped, and its long back-off may have put it behind others.
   */
  next(pods: Iterable<SimPod>, isRace: boolean): SimPod[] {
    this.#round++;
    const all = [...pods];
    if (all.length < 2) return all;
    const byPriority = (a: SimPod, b: SimPod): number => b.modelPod.priority - a.modelPod.priority;
    if (isRace && !this.#variant.isLikely) return this.#variant.shuffled(all).sort(byPriority);
    const retriedAt = isRace && this.#variant.chance() > 0.5 ? this.#lastEviction + moments.stopped : -1;
    const triedAt = (pod: SimPod): number => this.#createdAt.get(pod) ?? retriedAt;
    return all.sort((a, b) => byPriority(a, b) || triedAt(a) - triedAt(b) || byAge(a, b));
  }
}

function byAge(a: SimPod, b: SimPod): number {
  const createdAt = ({ modelPod }: SimPod): number => Date.parse(modelPod.pod.metadata.creationTimestamp);
  return a.isReplacement ? 0 : createdAt(a) - createdAt(b) || 0;
}
