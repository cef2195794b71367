// Where files disagree, the newer one wins.
import type { Kubelet } from "../../cluster/inputs/kubelet.ts";
import { type KubeObject, qualifiedName } from "../../cluster/meta.ts";

/** Objects that were read together. */
export interface Batch {
  origin: string;
  objects: readonly KubeObject[];
  /** Whether it would hold this object, had that still existed when it was read. */
  wouldHold?: (object: KubeObject) => boolean;
}

/** One copy of each object, in the order of a live list, less those that another path shows were deleted since. */
export function newestObjects(batches: readonly Batch[]): KubeObject[] {
  const newest = new Map<string, { object: KubeObject; origin: string }>();
  for (const { origin, objects } of batches) {
    for (const object of objects) {
      const key = qualifiedName(object);
      const known = newest.get(key)?.object.metadata.resourceVersion;
      if (!(Number(known) > Number(object.metadata.resourceVersion))) newest.set(key, { object, origin });
    }
  }
  const isMerged = batches.some(({ origin }) => origin !== batches[0]?.origin);
  for (const { origin, objects, wouldHold } of isMerged ? batches : []) {
    if (!wouldHold) continue;
    const held = new Set(objects.map(qualifiedName));
    for (const [key, found] of newest)
      if (found.origin !== origin && !held.has(key) && wouldHold(found.object)) newest.delete(key);
  }
  return [...newest].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, { object }]) => object);
}

export function newerKubelet(first: Kubelet, second: Kubelet): Kubelet {
  const timeOf = ({ stats }: Kubelet): number => Date.parse(stats?.node.fs.time ?? "");
  const [newer, older] = !second.stats || timeOf(first) > timeOf(second) ? [first, second] : [second, first];
  return { node: newer.node, stats: newer.stats, config: newer.config ?? older.config };
}
