import type { Infrastructure } from "../../cluster/inputs/infrastructure.ts";
import type { Node } from "../../cluster/inputs/nodes.ts";
import { isArbiter, isMaster, machineConfigNote } from "./nodes.ts";

/** Open-ended, as later releases may add values; those are judged like a standard cluster. */
export type Topology =
  "HighlyAvailable" | "HighlyAvailableArbiter" | "DualReplica" | "SingleReplica" | "External" | (string & {});

export function topologyOf(infrastructure: Infrastructure | undefined, nodes: readonly Node[]): Topology | null {
  const stated =
    infrastructure?.status.controlPlaneTopology ||
    nodes.map((node) => machineConfigNote(node, "controlPlaneTopology")).find(Boolean);
  if (stated) return stated;
  if (nodes.some(isArbiter)) return "HighlyAvailableArbiter";
  // Two masters may be three less a lost one, and none may be a partial list: neither shows a topology.
  const masters = nodes.filter(isMaster).length;
  if (masters === 1) return "SingleReplica";
  return masters >= 3 ? "HighlyAvailable" : null;
}
