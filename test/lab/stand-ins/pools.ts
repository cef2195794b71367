import { type Node, type Pool, selects } from "./kinds.ts";
import { isFailing, isReady, isUnavailable, updateState } from "./node-state.ts";
import type { ClusterView } from "./view.ts";

export const waitingTaint = { key: "UpdateInProgress", effect: "PreferNoSchedule" };

/** The CRD accepts these, and the controller cannot parse them. */
export function hasInvalidSelector({ spec }: Pool): boolean {
  return (spec.nodeSelector?.matchExpressions ?? []).some(
    ({ operator, values = [] }) =>
      !(values.length > 0 ? ["In", "NotIn"] : ["Exists", "DoesNotExist"]).includes(operator),
  );
}

export function hasEmptySelector({ spec: { nodeSelector } }: Pool): boolean {
  if (!nodeSelector) return false;
  return Object.keys(nodeSelector.matchLabels ?? {}).length === 0 && !nodeSelector.matchExpressions?.length;
}

export function membersOf(view: ClusterView, pool: Pool): Node[] {
  const pools = view.pools.all();
  if (pools.some(hasInvalidSelector)) return [];
  return view.nodes.all().filter((node) => poolNameOf(node, pools) === pool.metadata.name);
}

function poolNameOf(node: Node, pools: Pool[]): string | undefined {
  if (node.metadata.labels?.["kubernetes.io/os"] === "windows") return undefined;
  const matching = pools
    .filter((pool) => !hasEmptySelector(pool) && selects(pool.spec.nodeSelector, node))
    .map((pool) => pool.metadata.name);
  const custom = matching.filter((name) => name !== "master" && name !== "worker");
  if (custom.length > 1) return undefined;
  return matching.includes("master") ? "master" : (custom[0] ?? matching[0]);
}

export const isAimedAtTarget = (node: Node, pool: Pool) =>
  updateState(node).desiredConfig === pool.spec.configuration.name;

/** A picked node loses its taint before it is cordoned, unless its pool was paused meanwhile. */
export function isAboutToLoseTaint(view: ClusterView, name: string): boolean {
  const node = view.nodes.named(name);
  if (!node?.spec.taints?.some(({ key }) => key === waitingTaint.key)) return false;
  return view.pools
    .all()
    .some((pool) => !pool.spec.paused && isAimedAtTarget(node, pool) && membersOf(view, pool).includes(node));
}

/** The node that the pool would start on now, if any. Chance decides between nodes of one zone and age. */
export function nextPick(view: ClusterView, pool: Pool): Node | undefined {
  if (pool.spec.paused || waitsForControlPlane(view, pool)) return undefined;
  const members = membersOf(view, pool);
  const failing = members.filter((node) => isFailing(node) && isAimedAtTarget(node, pool));
  if (maxUnavailable(pool, members.length) <= members.filter(isUnavailable).length + failing.length) return undefined;
  const candidates = members
    .filter((node) => !isAimedAtTarget(node, pool) && isReady(node))
    .map((node) => ({ node, lot: Math.random() }))
    .sort((a, b) => byZoneThenAge(a.node, b.node) || a.lot - b.lot)
    .map(({ node }) => node);
  if (pool.metadata.name !== "master") return candidates[0];
  return candidates.find((node) => !runsOperator(view, node)) ?? candidates[0];
}

/** The arbiter is never down beside a master, and goes after the masters unless they are paused. */
function waitsForControlPlane(view: ClusterView, { metadata: { name } }: Pool): boolean {
  const [master, arbiter] = [view.pools.named("master"), view.pools.named("arbiter")];
  if (!master || !arbiter) return false;
  if (name === "master") return membersOf(view, arbiter).some(isUnavailable);
  const isDue = (node: Node) => !master.spec.paused && !isAimedAtTarget(node, master);
  return name === "arbiter" && membersOf(view, master).some((node) => isUnavailable(node) || isDue(node));
}

function maxUnavailable({ spec: { maxUnavailable = 1 } }: Pool, size: number): number {
  if (typeof maxUnavailable === "number") return maxUnavailable || 1;
  if (!/^\d+%$/.test(maxUnavailable)) return 0;
  return Math.floor((Number.parseInt(maxUnavailable, 10) * size) / 100) || 1;
}

function byZoneThenAge(a: Node, b: Node): number {
  // "~" sorts after every character that a label may hold.
  const [zoneA = "~", zoneB = "~"] = [a, b].map((node) => node.metadata.labels?.["topology.kubernetes.io/zone"]);
  if (zoneA !== zoneB) return zoneA < zoneB ? -1 : 1;
  return Date.parse(a.metadata.creationTimestamp) - Date.parse(b.metadata.creationTimestamp);
}

function runsOperator(view: ClusterView, node: Node): boolean {
  return view.pods
    .all()
    .some(
      ({ metadata, spec }) =>
        spec.nodeName === node.metadata.name && metadata.labels?.["k8s-app"] === "machine-config-operator",
    );
}
