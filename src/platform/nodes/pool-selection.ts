// The ways in which a pool stops reaching its nodes. The operator reports none of them.

import type { Node } from "../../cluster/inputs/nodes.ts";
import type { Pool } from "../../cluster/inputs/pools.ts";
import { minutesSince, nameOf, type Requirement } from "../../cluster/meta.ts";
import { isEmptySelector } from "../workloads/selectors.ts";
import { configuredPoolOf, isJoining } from "./nodes.ts";

/** What the CRD lets into a `nodeSelector`, and the operator then cannot parse. */
export type SelectorError = Requirement & { kind: "operator" | "needs-values" | "takes-no-values" | "key" | "value" };

const labelName = /^[a-z\d]([\w.-]{0,61}[a-z\d])?$/i;
const labelPrefix = /^(?=[^/]{1,253}\/)[a-z\d]([a-z\d-]*[a-z\d])?(\.[a-z\d]([a-z\d-]*[a-z\d])?)*\//;

function errorIn({ key, operator, values }: Requirement): SelectorError["kind"] | undefined {
  const takesValues = ["In", "NotIn"].includes(operator);
  if (!takesValues && !["Exists", "DoesNotExist"].includes(operator)) return "operator";
  if (takesValues !== values.length > 0) return takesValues ? "needs-values" : "takes-no-values";
  if (!labelName.test(key.replace(labelPrefix, ""))) return "key";
  return values.every((value) => value === "" || labelName.test(value)) ? undefined : "value";
}

/** With one, on any pool, no pool has any node. */
export function selectorErrorOf({ spec: { nodeSelector } }: Pool): SelectorError | undefined {
  const labels = Object.entries(nodeSelector?.matchLabels ?? {});
  const rules = labels.map(([key, value]) => ({ key, operator: "In", values: [value] }));
  for (const rule of [...rules, ...(nodeSelector?.matchExpressions ?? [])]) {
    const kind = errorIn(rule);
    if (kind) return { ...rule, kind };
  }
  return undefined;
}

/** The operator refuses to sync a pool whose selector is `{}`. One with no selector merely has no nodes. */
export function hasEmptySelector({ spec: { nodeSelector } }: Pool): boolean {
  return nodeSelector !== undefined && isEmptySelector(nodeSelector);
}

/** Its status is never written again, so it says nothing of the present. */
export function hasFrozenStatus(pool: Pool): boolean {
  return hasEmptySelector(pool) || selectorErrorOf(pool) !== undefined;
}

/** It counts nodes, or some still run its config. */
export function hadNodes(pool: Pool, nodes: readonly Node[]): boolean {
  return Boolean(pool.status.machineCount) || nodes.some((node) => configuredPoolOf(node) === nameOf(pool));
}

export interface Miscount {
  counted: number;
  selected: number;
  /** It cannot be a node that was removed or relabelled a moment ago, which leaves no time behind. */
  isLasting: boolean;
}

/** The controller syncs a pool within seconds of a change. */
const syncMinutes = 2;

/** How a pool's `machineCount` disagrees with its `members`. A node that is joining or being deleted may count or not. */
export function miscountOf(
  pool: Pool,
  members: readonly Node[],
  pools: readonly Pool[],
  now: number,
): Miscount | undefined {
  const { machineCount, configuration, conditions } = pool.status;
  const counted = configuration.name === "" ? (machineCount ?? 0) : machineCount;
  if (counted === undefined) return undefined;
  const staying = members.filter((node) => !node.metadata.deletionTimestamp && !isJoining(node, now));
  if (counted >= staying.length && counted <= members.length) return undefined;
  const own = staying.filter(
    (node) =>
      configuredPoolOf(node) === nameOf(pool) && minutesSince(node.metadata.creationTimestamp, now) >= syncMinutes,
  );
  // A new pool takes its nodes from another.
  const changes = [
    ...pools.map(({ metadata }) => metadata.creationTimestamp),
    ...conditions.map(({ lastTransitionTime }) => lastTransitionTime),
  ];
  // However fresh, a count that misses every one of its own nodes is no lag.
  const mayLag = counted > 0 && changes.some((time) => minutesSince(time, now) < syncMinutes);
  return { counted, selected: members.length, isLasting: counted < own.length && !mayLag };
}
