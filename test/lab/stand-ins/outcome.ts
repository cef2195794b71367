import { budgetsOver, type Hold } from "./drain.ts";
import { fullName, type Pool } from "./kinds.ts";
import type { Operator } from "./machine-config.ts";
import { isDegraded, isPicked } from "./node-state.ts";
import { isUpdated } from "./pool-status.ts";
import { hasEmptySelector, hasInvalidSelector, membersOf, nextPick } from "./pools.ts";
import type { ClusterView } from "./view.ts";

export interface StuckNode {
  node: string;
  /** Pods and budgets are written "namespace/name". */
  refused: { pod: string; status: number; message: string; budgets: string[] }[];
  /** The pods that hold the drain although their eviction was allowed. Older recordings lack it. */
  lingering?: { pod: string; why: Exclude<Hold["why"], "refused"> }[];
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
  const isFinished = () =>
    view.pools.all().every((pool) => !strandsNodes(pool) && isUpdated(pool, membersOf(view, pool)));
  const lastChange = () =>
    view.lastChangeOutside([...operator.drains().values()].flatMap((drain) => drain.restlessNamespaces()));
  const isHeld = () => !isFinished() && isHeldSince(view, operator, lastChange());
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
    const before = lastChange();
    await view.life.sleep(stillMs);
    const stillAt = performance.now();
    await settle();
    await view.life.until(() => lastChange() !== before || isHeldSince(view, operator, stillAt) || !isHeld());
    if (lastChange() === before && isHeld()) return { result: "stalled", stuck: stuckNodes(view, operator) };
  }
}

/** Such a pool has no members, which is not the same as having updated them. */
const strandsNodes = (pool: Pool) => hasInvalidSelector(pool) || (hasEmptySelector(pool) && pool.status?.machineCount);

/** No pool can pick, and the drain of every node in flight is held. A refusal counts if it came after the given time. */
function isHeldSince(view: ClusterView, operator: Operator, time: number): boolean {
  if (view.pools.all().some((pool) => nextPick(view, pool))) return false;
  return view.nodes
    .all()
    .filter((node) => isPicked(node) && !isDegraded(node))
    .every((node) => operator.drains().get(node.metadata.name)?.holdsSince(time).length);
}

function stuckNodes(view: ClusterView, operator: Operator): StuckNode[] {
  return [...operator.drains()].map(([node, drain]) => {
    const stuck: Required<StuckNode> = { node, refused: [], lingering: [] };
    for (const hold of drain.holdsSince(0)) {
      const pod = fullName(hold.pod);
      if (hold.why === "refused") {
        const { status, message } = hold.refusal;
        stuck.refused.push({ pod, status, message, budgets: budgetsOver(view, hold.pod) });
      } else stuck.lingering.push({ pod, why: hold.why });
    }
    return stuck;
  });
}
