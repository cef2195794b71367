import { type Node, type Pool, selects } from "./kinds.ts";
import { isFailing, isReady, isUnavailable, updateState } from "./node-state.ts";
import type { ClusterView } from "./view.ts";

export function membersOf(view: ClusterView, pool: Pool): Node[] {
  const pools = view.pools.all();
  return view.nodes.all().filter((node) => poolNameOf(node, pools) === pool.metadata.name);
}

function poolNameOf(node: Node, pools: Pool[]): string | undefined {
  if (node.metadata.labels?.["kubernetes.io/os"] === "windows") return undefined;
  const matching = pools
    .filter(({ spec: { nodeSelector } }) => {
      const terms = Object.keys(nodeSelector?.matchLabels ?? {}).length + (nodeSelector?.matchExpressions?.length ?? 0);
      return terms > 0 && selects(nodeSelector, node);
    })
    .map((pool) => pool.metadata.name);
  const custom = matching.filter((name) => name !== "master" && name !== "worker");
  if (custom.length > 1) return undefined;
  return matching.includes("master") ? "master" : (custom[0] ?? matching[0]);
}

export const isAimedAtTarget = (node: Node, pool: Pool) =>
  updateState(node).desiredConfig === pool.spec.configuration.name;

/** The node that the pool would start on now, if any. */
export function nextPick(view: ClusterView, pool: Pool): Node | undefined {
  if (pool.spec.paused) return undefined;
  const members = membersOf(view, pool);
  const failing = members.filter((node) => isFailing(node) && isAimedAtTarget(node, pool));
  if (maxUnavailable(pool, members.length) <= members.filter(isUnavailable).length + failing.length) return undefined;
  const candidates = members.filter((node) => !isAimedAtTarget(node, pool) && isReady(node)).sort(byZoneThenAge);
  if (pool.metadata.name !== "master") return candidates[0];
  return candidates.find((node) => !runsOperator(view, node)) ?? candidates[0];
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
