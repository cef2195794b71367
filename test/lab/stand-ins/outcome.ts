import { budgetsOver } from "./drain.ts";
import { fullName } from "./kinds.ts";
import type { Operator } from "./machine-config.ts";
import { isDegraded, isPicked } from "./node-state.ts";
import { isUpdated } from "./pool-status.ts";
import { membersOf, nextPick } from "./pools.ts";
import type { ClusterView } from "./view.ts";

export interface StuckNode {
  node: string;
  /** Pods and budgets are written "namespace/name". */
  refused: { pod: string; status: number; message: string; budgets: string[] }[];
}

export type Outcome = { result: "finished" } | { result: "stalled"; stuck: StuckNode[] };

export interface OutcomeOptions {
  settle(): Promise<void>;
  /** How long nothing may change, once all has settled, before the rollout counts as stalled. */
  stillMs?: number;
  /** Called when a rollout looks stalled, before the scheduler is made to try again. */
  onSuspicion?(): void;
  /** Ends the wait, by throwing. */
  signal?: AbortSignal;
}

/** Waits until every pool is updated, or until nothing moves any more. No deadline ever decides. */
export async function awaitOutcome(view: ClusterView, operator: Operator, options: OutcomeOptions): Promise<Outcome> {
  const { settle, stillMs = 2000, onSuspicion, signal } = options;
  const isFinished = () => view.pools.all().every((pool) => isUpdated(pool, membersOf(view, pool)));
  const isHeld = () => !isFinished() && isHeldSince(view, operator, view.lastChange);
  for (;;) {
    await view.life.until(() => signal?.aborted || isFinished() || isHeld());
    signal?.throwIfAborted();
    if (isFinished()) return { result: "finished" };
    await settle();
    await view.life.sleep(500);
    if (!isHeld()) continue;
    onSuspicion?.();
    // The scheduler can miss the event that frees a pod, and then looks again only after five minutes.
    if (view.pods.all().some((pod) => !pod.spec.nodeName)) await view.lab.restartScheduler();
    await settle();
    const { lastChange } = view;
    await view.life.sleep(stillMs);
    const stillAt = performance.now();
    await settle();
    await view.life.until(() => view.lastChange !== lastChange || isHeldSince(view, operator, stillAt) || !isHeld());
    if (view.lastChange === lastChange && isHeld()) return { result: "stalled", stuck: stuckNodes(view, operator) };
  }
}

/** No pool can pick, and every node in flight waits only for evictions that were refused after the given time. */
function isHeldSince(view: ClusterView, operator: Operator, time: number): boolean {
  if (view.pools.all().some((pool) => nextPick(view, pool))) return false;
  return view.nodes
    .all()
    .filter((node) => isPicked(node) && !isDegraded(node))
    .every((node) => {
      const refusals = [...(operator.drains().get(node.metadata.name)?.remaining.values() ?? [])];
      return refusals.length > 0 && refusals.every((refusal) => refusal && refusal.askedAt > time);
    });
}

function stuckNodes(view: ClusterView, operator: Operator): StuckNode[] {
  return [...operator.drains()].map(([node, drain]) => ({
    node,
    refused: [...drain.remaining].map(([pod, refusal]) => ({
      pod: fullName(pod),
      status: refusal?.status ?? 0,
      message: refusal?.message ?? "",
      budgets: budgetsOver(view, pod),
    })),
  }));
}
