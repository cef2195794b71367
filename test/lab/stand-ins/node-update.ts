import type { LimitFunction } from "p-limit";
import { Drain } from "./drain.ts";
import { holds, type Node, nodePath } from "./kinds.ts";
import type { Lifetime } from "./lifetime.ts";
import { asAnnotations, type UpdateState, updateState } from "./node-state.ts";
import { isAboutToLoseTaint } from "./pools.ts";
import type { ClusterView } from "./view.ts";

export interface Timings {
  /** From a free slot to the next pick. */
  pickMs: number;
  /** From the cordon to the first eviction. */
  cordonMs: number;
  /** Between tries of a refused eviction. */
  retryMs: number;
  /** The time limit of one attempt to drain: 90 s on a cluster, where `retryMs` is 5 s. */
  attemptMs: number;
  /** The least time that a node is down. */
  rebootMs: number;
  /** From Ready to the uncordon. */
  bootMs: number;
}

export interface Step {
  step: "picked" | "cordoned" | "evicted" | "refused" | "drained" | "down" | "back" | "done";
  node: string;
  detail?: string;
}

/** What is wrong with a node after its reboot. */
export interface Damage {
  /** Such as `{ DiskPressure: "True" }`. A node that is not Ready stays cordoned until a test makes it Ready. */
  conditions?: Record<string, string>;
  /** The node turns Degraded with this reason, and stays cordoned. */
  degraded?: string;
}

export interface UpdateContext {
  view: ClusterView;
  life: Lifetime;
  timings: Timings;
  drains: boolean;
  /** The drain controller's workers, which all pools share. An attempt to drain takes one, and so does an uncordon. */
  withWorker: LimitFunction;
  settle(): Promise<void>;
  onStep(step: Step): void;
  onNodeBack(node: string): Damage | undefined | Promise<Damage | undefined>;
}

/** Takes one picked node to its desired config, from whichever step its annotations show. */
export class NodeUpdate {
  readonly drain: Drain;
  private readonly name: string;

  constructor(
    private readonly context: UpdateContext,
    private readonly picked: Node,
  ) {
    this.name = picked.metadata.name;
    this.drain = new Drain(context, this.name, (...told) => this.tell(...told));
  }

  async run(): Promise<void> {
    const { desiredConfig, desiredDrain, lastAppliedDrain } = updateState(this.picked);
    const [drain, uncordon] = [`drain-${desiredConfig}`, `uncordon-${desiredConfig}`];
    if (desiredDrain !== uncordon) {
      if (!this.context.drains) await this.record({ state: "Working" });
      else if (lastAppliedDrain !== drain) await this.cordonAndDrain(drain);
      const { degraded } = await this.reboot();
      if (degraded) return this.record({ state: "Degraded", reason: degraded });
      await this.record({ desiredDrain: uncordon });
    }
    await this.context.withWorker(() => this.record({ lastAppliedDrain: uncordon }, { unschedulable: null }));
    await this.record({ currentConfig: desiredConfig, state: "Done" });
    this.tell("done");
  }

  private async cordonAndDrain(request: string): Promise<void> {
    const { view, life, timings, withWorker } = this.context;
    await life.until(() => !isAboutToLoseTaint(view, this.name));
    await this.record({ state: "Working", desiredDrain: request });
    let result = await withWorker(async () => {
      await this.record({}, { unschedulable: true });
      this.tell("cordoned");
      await life.sleep(timings.cordonMs);
      return this.drain.attempt();
    });
    for (let failures = 0; result !== "drained"; result = await withWorker(() => this.drain.attempt())) {
      // On a cluster: at once after a timeout, and otherwise after 5 s, then each minute.
      if (result === "failed") await life.sleep(failures++ === 0 ? timings.retryMs : (timings.attemptMs * 60) / 90);
    }
    await this.record({ lastAppliedDrain: request });
    this.tell("drained");
  }

  private async reboot(): Promise<Damage> {
    const { view, life, timings, settle, onNodeBack } = this.context;
    await this.setConditions({ Ready: "Unknown" });
    this.tell("down");
    await life.sleep(timings.rebootMs);
    await settle();
    life.signal.throwIfAborted();
    const damage = (await onNodeBack(this.name)) ?? {};
    await this.setConditions({ Ready: "True", ...damage.conditions });
    await life.until(() => holds(view.nodes.named(this.name) ?? {}, "Ready"));
    this.tell("back");
    await life.sleep(timings.bootMs);
    return damage;
  }

  private record(state: UpdateState, spec?: object): Promise<void> {
    const { view, life } = this.context;
    const patch = { metadata: { annotations: asAnnotations(state) }, spec };
    return life.insist(() => view.nodes.write("PATCH", nodePath(this.name), patch));
  }

  private setConditions(statuses: Record<string, string>): Promise<void> {
    const { view, life } = this.context;
    const now = new Date().toISOString();
    const changed = Object.entries(statuses).map(([type, status]) => ({
      type,
      status,
      lastHeartbeatTime: now,
      lastTransitionTime: now,
    }));
    return life.insist(() => {
      const kept = view.nodes.named(this.name)?.status.conditions?.filter(({ type }) => !(type in statuses)) ?? [];
      const status = { conditions: [...kept, ...changed] };
      return view.nodes.write("PATCH", `${nodePath(this.name)}/status`, { status });
    });
  }

  private tell(step: Step["step"], detail?: string): void {
    this.context.onStep({ step, node: this.name, detail });
  }
}
