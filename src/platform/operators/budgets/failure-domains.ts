// Rook lets the OSDs of one failure domain go at a time.
import type { Node } from "../../../cluster/inputs/nodes.ts";
import { type KubeObject, nameOf } from "../../../cluster/meta.ts";

const [rack, zone] = ["topology.rook.io/rack", "topology.kubernetes.io/zone"];

/**
 * Ceph's pools are not read, so this goes by their defaults: the host, or what ODF chooses. ODF takes zones where
 * there are three, else makes up racks, and with flexible scaling does neither.
 */
export function failureDomains(ceph: KubeObject | undefined, osdNodes: readonly Node[]): (node: Node) => string {
  const isOdf = ceph?.metadata.ownerReferences.some(({ kind }) => kind === "StorageCluster");
  const divides = (key: string): boolean =>
    new Set(osdNodes.flatMap(({ metadata }) => metadata.labels[key] ?? [])).size >= 3;
  const key = isOdf ? [rack, zone].find(divides) : undefined;
  return (node) => (key && node.metadata.labels[key]) || nameOf(node);
}
