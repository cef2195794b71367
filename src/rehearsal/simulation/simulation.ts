// One run's cluster, with the controllers and the scheduler that act on it.
import { conditionAt } from "../../cluster/meta.ts";
import { cached } from "../../util/collections.ts";
import { excerpt } from "../../util/wording.ts";
import { type Model, type ModelNode, type ModelPod, ordinalOf, type Workload } from "../model/model.ts";
import { ClusterState, hasEnded, pullFaultOf, type SimNode, type SimPod } from "./cluster-state.ts";
import { Controllers } from "./controllers.ts";
import { type Refusal, refusalOf } from "./eviction.ts";
import { filterFor } from "./filters.ts";
import { Scheduler } from "./scheduler.ts";
import type { Variant } from "./variants.ts";

export class Simulation {
  readonly state: ClusterState;
  readonly controllers: Controllers;
  /** Workloads that had no ready pod at some point, with the nodes where their last one stopped. */
  readonly interrupted = new Map<Workload, (ModelNode | undefined)[]>();
  /** Told of each replacement as it is bound. */
  onPlaced?: (pod: SimPod) => void;
  readonly scheduler: Scheduler;

  constructor(model: Model, variant: Variant) {
    this.state = new ClusterState(model);
    this.scheduler = new Scheduler(this.state, variant);
    this.controllers = new Controllers(this.state, this.scheduler);
    this.#populate(model);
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
    this.state.forgetTerminated();
  }

  evict(pod: SimPod): Refusal | undefined {
    const refusal = refusalOf(this.state, pod);
    if (refusal) return refusal;
    if (pod.modelPod.vm?.fate === "migrates") return this.#migrate(pod);
    this.delete(pod);
    return undefined;
  }

  delete(pod: SimPod): void {
    this.#stop(pod);
    this.controllers.delete(pod);
  }

  shutDown(host: SimNode): void {
    this.state.changeHost(host, { down: true });
    for (const pod of host.pods) this.#stop(pod);
  }

  bringBack(host: SimNode): void {
    this.state.changeHost(host, { exists: true, down: false, cordoned: false });
    this.state.openings.push(host);
    for (const pod of host.pods) this.#start(pod);
  }

  /** A new node joins to take an old one's place. Its DaemonSets' pods take the same room there. */
  surge(old: SimNode, fresh: SimNode): void {
    for (const pod of old.pods) {
      if (pod.modelPod.role !== "resident" || hasEnded(pod)) continue;
      this.state.unbind(pod);
      this.state.bind(pod, fresh);
    }
    this.bringBack(fresh);
    this.settle(true);
  }

  /** A virtual machine leaves only once it runs somewhere else. */
  #migrate(pod: SimPod): Refusal | undefined {
    const target = this.scheduler.choose(pod);
    if (!target || target === pod.host) return { kind: "no-room-to-migrate" };

    this.state.unbind(pod);
    this.state.bind(pod, target);
    return undefined;
  }

  #start(pod: SimPod): void {
    const runs = pod.host !== undefined && !hasEnded(pod) && !pullFaultOf(pod);
    this.state.setReady(pod, runs && pod.modelPod.health !== "failing");
  }

  #stop(pod: SimPod): void {
    const { workload } = pod.modelPod;
    if (pod.ready && workload && this.state.readyIn(workload) === 1)
      cached(this.interrupted, workload, () => []).push(pod.host?.node);
    this.state.setReady(pod, false);
  }

  #populate({ pods, owners }: Model): void {
    const { state } = this;
    const waiting: SimPod[] = [];
    const leaving: SimPod[] = [];
    for (const modelPod of pods) {
      if (modelPod.start === "absent" || (modelPod.start === "finished" && modelPod.budgets.length === 0)) continue;
      const pod = state.create(modelPod, false);
      if (modelPod.node) state.bind(pod, state.hostOf(modelPod.node));
      if (modelPod.start === "pending") waiting.push(pod);
      else if (modelPod.start === "leaving") leaving.push(pod);
      else if (modelPod.node?.start !== "rebooting") this.#start(pod);
    }
    for (const pod of waiting) this.#enqueue(pod);
    for (const pod of leaving) state.remove(pod);
    for (const modelPod of pods)
      if (modelPod.role === "guard" && (modelPod.start === "absent" || modelPod.start === "leaving"))
        this.controllers.expect(modelPod);
    for (const owner of owners) for (const modelPod of unfilled(owner.pods)) this.controllers.expect(modelPod);
    this.settle();
  }

  /** If the real scheduler refuses a pod that seems to fit, it knows something that the rehearsal does not. */
  #enqueue(pod: SimPod): void {
    const refused = conditionAt(pod.modelPod.pod, "PodScheduled", "False");
    const message = refused && (excerpt(refused.message, 200) || refused.reason);
    if (message && pod.modelPod.health !== "starting") {
      const filter = filterFor(this.state, pod);
      if (this.state.hosts.some((host) => !filter(host))) pod.unplaceable = { kind: "unschedulable", message };
    }
    this.scheduler.submit(pod);
  }
}

/** The pods of one owner that are gone or going, and for which no replacement exists yet. */
function unfilled(pods: readonly ModelPod[]): ModelPod[] {
  const gone = pods.filter(({ start }) => start === "leaving" || start === "absent");
  const owner = gone[0]?.owner;
  if (!owner?.object || owner.manner === "job") return [];
  const { replicas, ordinals } = owner.object.spec;
  if (owner.manner !== "replicas") return gone.filter((modelPod) => ordinalOf(modelPod) < ordinals.start + replicas);
  const present = pods.filter(({ start }) => start === "placed" || start === "pending").length;
  return gone.slice(0, Math.max(0, replicas - present));
}
