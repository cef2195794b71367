// Reads a cluster for `route`, and then the way from its release.
import type { Snapshot } from "../cluster/snapshot.ts";
import { noTarget } from "../cluster/target-request.ts";
import { isPast, type Searched } from "../platform/release/graph/route.ts";
import { gather, type Order } from "./gather.ts";
import { searchRoute } from "./graph/search-route.ts";
import type { Source } from "./source.ts";

/** Where the answer is plain without a graph, none is fetched. */
export async function readRoute(
  source: Source,
  order: Order,
  to: string,
): Promise<{ snapshot: Snapshot; searched?: Searched }> {
  const snapshot = await gather(source, { ...order, target: noTarget, registry: undefined, skipsPayload: true });
  const [clusterVersion] = snapshot.inputs.clusterVersion.items;
  const from = clusterVersion?.status.desired.version;
  if (!order.graph || !clusterVersion || !from || from === to || isPast(from, to)) return { snapshot };
  order.onProgress?.(["the update graph"]);
  return { snapshot, searched: await searchRoute(source, snapshot.inputs, { clusterVersion, from, to }, order.graph) };
}
