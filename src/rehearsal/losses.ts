// What goes for good with the nodes that a NodePool replaces.

import { nameOf, qualifiedName } from "../cluster/meta.ts";
import { reachesVolume, tieOf } from "../platform/nodes/node-fit.ts";
import type { Model, ModelPod, RehearsalInputs } from "./model/model.ts";

type Pvc = RehearsalInputs["pvcs"]["items"][number];

/** By qualified name: the PVCs whose volume only nodes that will be replaced can reach. */
export function lostPvcs({ nodes }: Model, { pvcs, volumes }: RehearsalInputs): Map<string, Pvc> {
  const replaced = nodes.filter(({ successor }) => successor);
  if (replaced.length === 0) return new Map();
  const remaining = nodes.filter(({ successor }) => !successor);
  const ties = new Map(volumes.items.map((volume) => [nameOf(volume), tieOf(volume)]));
  const lost = pvcs.items.filter(({ spec }) => {
    const tie = ties.get(spec.volumeName);
    const isReachedBy = (some: Model["nodes"]): boolean => some.some(({ object }) => tie && reachesVolume(object, tie));
    return tie && !isReachedBy(remaining) && isReachedBy(replaced);
  });
  return new Map(lost.map((pvc) => [qualifiedName(pvc), pvc]));
}

/** Every node that it may use will be replaced, by one that it may not. */
export function isTiedToOldNodes({ role, replacement }: ModelPod): boolean {
  const { nodes } = replacement.eligible;
  return role === "owned" && nodes.length > 0 && nodes.every(({ successor }) => successor);
}
