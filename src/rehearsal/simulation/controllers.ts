// How pods come back.

import { type ModelPod, type Owner, ordinalOf } from "../model/model.ts";
import type { NotCreated } from "../model/reasons.ts";
import { type ClusterState, hasEnded, type SimPod } from "./cluster-state.ts";
import type { Scheduler } from "./scheduler.ts";

export class Controllers {
  /** Jobs that ran out of retries. */
  readonly failedJobs = new Set<Owner>();
  readonly #state: ClusterState;
  readonly #scheduler: Scheduler;
  /** The pods that should exist and do not. */
  readonly #missing = new Set<ModelPod>();
  readonly #jobFailures = new Map<Owner, number>();

  constructor(state: ClusterState, scheduler: Scheduler) {
    this.#state = state;
    this.#scheduler = scheduler;
  }

  expect(modelPod: ModelPod): void {
    this.#missing.add(modelPod);
  }

  /** Deletes a pod, as an eviction or a preemption does. */
  delete(pod: SimPod): void {
    const { modelPod } = pod;
    this.#state.remove(pod);
    if (modelPod.role === "lost" || hasEnded(pod)) return;
    if (modelPod.owner?.manner === "job") this.#spendRetry(modelPod.owner);
    if (!modelPod.owner || !this.failedJobs.has(modelPod.owner)) this.expect(modelPod);
  }

  /** Creates the pods that can be created now. Returns those that need no scheduler, or undefined if there were none at all. */
  reconcile(): SimPod[] | undefined {
    let bound: SimPod[] | undefined;
    for (const modelPod of this.#missing) {
      if (this.obstacleTo(modelPod)) continue;
      this.#missing.delete(modelPod);
      bound ??= [];
      const pod = this.#state.create(modelPod, true);
      if (modelPod.role === "guard" && modelPod.node) {
        this.#state.bind(pod, this.#state.hostOf(modelPod.node));
        bound.push(pod);
      } else this.#scheduler.submit(pod);
    }
    return bound;
  }

  /** Why a pod that is gone is not replaced. */
  obstacleTo(modelPod: ModelPod): NotCreated | undefined {
    const { owner, role, node } = modelPod;
    if (role === "lost") return { kind: "no-controller" };
    if (role === "guard") return node && this.#state.hostOf(node).cordoned ? { kind: "awaits-uncordon" } : undefined;
    if (owner && this.failedJobs.has(owner)) return { kind: "job-failed" };
    const outage = owner?.manner === "other" && modelPod.budgets.find(({ ruling }) => ruling?.outage)?.ruling?.outage;
    if (outage) return { kind: "operator-down", message: outage };
    const refusal = modelPod.refusal ?? owner?.refusal;
    if (refusal) return refusal;
    const overQuota = modelPod.charges && this.#state.quotaRoom.refusalOf(modelPod.charges.replacement);
    if (overQuota) return overQuota;
    if (owner?.manner !== "ordered") return undefined;
    const isAhead = (other: ModelPod): boolean =>
      other !== modelPod && !this.#state.podOf(other)?.ready && ordinalOf(other) < ordinalOf(modelPod);
    const earlier = owner.pods.find(isAhead);
    return earlier && { kind: "awaits-ordinal", pod: earlier.pod.metadata.name };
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
    for (const modelPod of job.pods) {
      const pod = this.#state.podOf(modelPod);
      if (pod && modelPod.start !== "finished") this.#state.remove(pod);
      this.#missing.delete(modelPod);
    }
  }
}
