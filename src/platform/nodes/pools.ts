import type { Node } from "../../cluster/inputs/nodes.ts";
import type { Pool } from "../../cluster/inputs/pools.ts";
import { type Condition, findNamed, nameOf } from "../../cluster/meta.ts";
import type { Reading } from "../../cluster/reading.ts";
import type { Change, FieldValue } from "../proposals.ts";
import { isEmptySelector, selects } from "../workloads/selectors.ts";
import { isDone, isFailing, isWindows, machineConfigNote, notReadyReasons } from "./nodes.ts";
import { hasFrozenStatus } from "./pool-selection.ts";

export interface Membership {
  node: Node;
  /** The pool that updates it, if any. */
  pool?: Pool;
  /** The custom pools that select it. With two or more, no pool updates it. */
  customPools: Pool[];
}

export function membershipOf(node: Node, pools: readonly Pool[]): Membership {
  if (isWindows(node)) return { node, customPools: [] };
  const matching = pools.filter(
    ({ spec }) => !isEmptySelector(spec.nodeSelector) && selects(spec.nodeSelector, node.metadata.labels),
  );
  const customPools = matching.filter((pool) => !["master", "worker"].includes(nameOf(pool)));
  if (customPools.length > 1) return { node, customPools };
  return { node, customPools, pool: findNamed(matching, "master") ?? customPools[0] ?? findNamed(matching, "worker") };
}

export const controlPlanePools: readonly string[] = ["master", "arbiter"];

/** The update cannot complete until such a pool has rolled. */
export function isRequiredForUpgrade(pool: Pool): boolean {
  const labelled = "operator.machineconfiguration.openshift.io/required-for-upgrade" in pool.metadata.labels;
  return labelled || controlPlanePools.includes(nameOf(pool));
}

/** The nodes that a degraded pool blames. None if something else degrades it too. */
export function nodesBlamedIn(degraded: readonly Condition[]): string[] {
  const causes = degraded.filter(({ type }) => type !== "Degraded");
  if (causes.some(({ type }) => type !== "NodeDegraded")) return [];
  return causes.flatMap(({ message }) => message.match(/(?<=Node )\S+(?= is reporting)/g) ?? []);
}

/** It is paused, and the update can complete without it. */
export function isDeferred(pool: Pool): boolean {
  return pool.spec.paused && !isRequiredForUpgrade(pool);
}

export function masterFirst(a: { name: string }, b: { name: string }): number {
  return Number(b.name === "master") - Number(a.name === "master") || (a.name < b.name ? -1 : 1);
}

export function poolChange(
  { metadata: { name }, spec }: Pool,
  field: "paused" | "maxUnavailable",
  wanted: FieldValue,
): Change {
  return { object: { kind: "MachineConfigPool", name }, path: ["spec", field], seen: spec[field] ?? null, wanted };
}

/** How many nodes may be down at once. Undefined for a value with which no node ever starts. */
export function effectiveMaxUnavailable(value: number | string | undefined, nodeCount: number): number | undefined {
  if (value === undefined) return 1;
  // Pool percentages round down, unlike those of disruption budgets.
  const percent = typeof value === "string" ? /^([+-]?\d+)%$/.exec(value)?.[1] : undefined;
  const amount = percent === undefined ? value : Math.floor((Number(percent) * nodeCount) / 100);
  if (typeof amount === "string" || amount < 0 || !Number.isInteger(amount)) return undefined;
  return Math.max(1, amount);
}

/** How much of its pool's `maxUnavailable` a node uses. The operator counts a cordoned, failing node twice. */
export function slotsHeld(node: Node, pool: Pool): number {
  const failing = isFailing(node);
  const unavailable = notReadyReasons(node).length > 0 || !(isDone(node) || failing);
  const failingAtTarget = failing && machineConfigNote(node, "desiredConfig") === pool.spec.configuration.name;
  return Number(unavailable) + Number(failingAtTarget);
}

/** A config was rendered that not all of its nodes have yet. */
export function hasNewConfig(pool: Pool): boolean {
  return pool.spec.configuration.name !== pool.status.configuration.name && !hasFrozenStatus(pool);
}

/** The node runs the config that its pool aims for. It may not be Done yet. */
export function runsConfigOf(pool: Pool, node: Node): boolean {
  return machineConfigNote(node, "currentConfig") === pool.spec.configuration.name;
}

/** Nodes that were not read are counted by the pool's status. */
export function poolSize(pool: Pool, members: readonly Node[], nodes: Reading<Node>): number {
  const mayLackNodes = nodes.shortfall || nodes.assumedComplete;
  return Math.max(members.length, (mayLackNodes && pool.status.machineCount) || 0);
}

/** The drain controller's workers, for all pools together. Further picked nodes wait uncordoned. */
export const mostDrains = 5;
