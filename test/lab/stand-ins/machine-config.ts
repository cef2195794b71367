import pLimit from "p-limit";
import type { Drain } from "./drain.ts";
import { type Node, nodePath, type Pool, poolPath } from "./kinds.ts";
import { asAnnotations, isDegraded, isPicked } from "./node-state.ts";
import { NodeUpdate, type Timings, type UpdateContext } from "./node-update.ts";
import { writePoolStatuses } from "./pool-status.ts";
import { isAimedAtTarget, membersOf, nextPick, waitingTaint } from "./pools.ts";
import type { ClusterView } from "./view.ts";

export type { Damage, Step, Timings } from "./node-update.ts";

export interface OperatorOptions {
  timings?: Partial<Timings>;
  /** `false` on a single-node cluster, where no node is cordoned or drained. */
  drains?: boolean;
  /** Awaited during each reboot and before each pick. With `settler(view)`, a slow machine changes no outcome. */
  settle?: UpdateContext["settle"];
  onStep?: UpdateContext["onStep"];
  /** Called as a reboot ends, and may take its time. What it returns is wrong with the node from then on. */
  onNodeBack?: UpdateContext["onNodeBack"];
}

export interface Operator {
  /** The drain of each node in flight. Nothing holds it while the node is at another step. */
  drains(): Map<string, Drain>;
  /** Leaves each node at the step that it has reached. A new operator goes on from there. */
  stop(): Promise<void>;
}

const defaultTimings: Timings = {
  pickMs: 100,
  cordonMs: 150,
  retryMs: 200,
  attemptMs: 3600,
  rebootMs: 300,
  bootMs: 150,
};

/** A stand-in machine-config operator. A pool rolls when `spec.configuration.name` differs from its nodes' config. */
export function startMachineConfigOperator(view: ClusterView, options: OperatorOptions = {}): Operator {
  const { drains = true, settle = async () => {}, onStep = () => {}, onNodeBack = () => undefined } = options;
  const life = view.newLifetime();
  const timings = { ...defaultTimings, ...options.timings };
  const context: UpdateContext = { view, life, timings, drains, withWorker: pLimit(5), settle, onStep, onNodeBack };
  const inFlight = new Map<string, Drain>();

  life.repeat(() => Promise.all(view.pools.all().map((pool) => markWaitingNodes(view, pool))));
  life.repeat(() => writePoolStatuses(view));

  life.repeat(async () => {
    if (!view.pools.all().some((pool) => nextPick(view, pool))) return;
    await life.sleep(timings.pickMs);
    await settle();
    await Promise.all(view.pools.all().map((pool) => fillSlots(context, pool.metadata.name)));
  });

  life.repeat(async () => {
    for (const node of view.nodes.all()) {
      const { name } = node.metadata;
      if (!isPicked(node) || isDegraded(node) || inFlight.has(name)) continue;
      const update = new NodeUpdate(context, node);
      inFlight.set(name, update.drain);
      life.spawn(() => update.run().finally(() => inFlight.delete(name)));
    }
  });

  return { drains: () => inFlight, stop: life.stop };
}

async function fillSlots({ view, life, onStep }: UpdateContext, poolName: string): Promise<void> {
  for (;;) {
    // Read live, so that a pause which was written before this moment always wins.
    const pool = await life.insist(() => view.call<Pool>("GET", poolPath(poolName)));
    const node = nextPick(view, pool)?.metadata.name;
    if (!node || life.signal.aborted) return;
    const annotations = asAnnotations({ desiredConfig: pool.spec.configuration.name });
    await view.nodes.write("PATCH", nodePath(node), { metadata: { annotations } });
    onStep({ step: "picked", node, detail: `pool ${poolName}` });
  }
}

/** The taint steers evicted pods towards nodes that are already updated. */
async function markWaitingNodes(view: ClusterView, pool: Pool): Promise<void> {
  if (pool.spec.paused) return;
  const mark = async (node: Node) => {
    const { name, resourceVersion } = node.metadata;
    const { taints = [] } = node.spec;
    const others = taints.filter(({ key }) => key !== waitingTaint.key);
    const wanted = isAimedAtTarget(node, pool) ? others : [...others, waitingTaint];
    if (wanted.length === taints.length) return;
    await view.nodes.write("PATCH", nodePath(name), { metadata: { resourceVersion }, spec: { taints: wanted } });
  };
  await Promise.allSettled(membersOf(view, pool).map(mark));
}
