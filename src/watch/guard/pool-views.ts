// Each pool's rollout as it stands.

import type { Node } from "../../cluster/inputs/nodes.ts";
import type { Pool } from "../../cluster/inputs/pools.ts";
import { conditionAt, nameOf } from "../../cluster/meta.ts";
import { type Hold, holdOf } from "../../cluster/pause-record.ts";
import type { Inputs } from "../../cluster/snapshot.ts";
import { isDone, isFailing, isInFlight, notReadyReasons } from "../../platform/nodes/nodes.ts";
import {
  effectiveMaxUnavailable,
  hasNewConfig,
  masterFirst,
  membershipOf,
  runsConfigOf,
  slotsHeld,
} from "../../platform/nodes/pools.ts";
import { inPickOrder, nextInTurn, pendingNodes, type RolloutQuestion } from "../../platform/nodes/rollout.ts";
import { groupBy } from "../../util/collections.ts";

export interface PoolView {
  name: string;
  /** As it is in the cluster, whatever the checks were shown. */
  pool: Pool;
  hold: Hold;
  members: Node[];
  updated: Node[];
  /** Picked, and not finished. */
  inFlight: Node[];
  /** On the old release, and not picked. */
  waiting: Node[];
  /** Those that the next free slots may go to: more than there are slots, if some are tied. */
  next: Node[];
  /** Every node is on its config and in service, and the operator agrees. */
  isUpdated: boolean;
}

/** `pools` are the real ones; `inputs` may show some of them unpaused. */
export function poolViewsOf(pools: readonly Pool[], inputs: Inputs, question: RolloutQuestion): PoolView[] {
  const pending = new Set(pendingNodes(inputs, { ...question, unpausing: [] }).map(({ node }) => node));
  const members = groupBy(inputs.nodes.items.toSorted(inPickOrder), (node) => membershipOf(node, pools).pool);
  const views = pools.map((pool): PoolView => {
    const nodes: Node[] = members.get(pool) ?? [];
    const isAtConfig = (node: Node): boolean => isDone(node) && runsConfigOf(pool, node);
    const inFlight = nodes.filter((node) => isInFlight(node) || isFailing(node));
    const atRest = nodes.filter((node) => !inFlight.includes(node));
    const isOld = (node: Node): boolean => pending.has(node) || !runsConfigOf(pool, node);
    const waiting = atRest.filter(isOld);
    const free =
      (effectiveMaxUnavailable(pool.spec.maxUnavailable, nodes.length) ?? 0) -
      nodes.reduce((held, node) => held + slotsHeld(node, pool), 0);
    return {
      name: nameOf(pool),
      pool,
      hold: holdOf(pool),
      members: nodes,
      updated: atRest.filter((node) => !isOld(node)),
      inFlight,
      waiting,
      next: nextInTurn(
        waiting.filter((node) => notReadyReasons(node).length === 0),
        Math.max(1, free),
      ),
      isUpdated:
        nodes.length === 0 ||
        (nodes.every(isAtConfig) &&
          inFlight.length === 0 &&
          !hasNewConfig(pool) &&
          conditionAt(pool, "Updated", "True") !== undefined),
    };
  });
  return views.sort(masterFirst);
}
