// What time it is in the cluster. A load balancer may write the Date header, and any clock on the way may be wrong.
import type { Node } from "../../cluster/inputs/nodes.ts";

/** A kubelet writes its heartbeat every five minutes, so the true time is a little after the usual one. */
const beforeHeartbeatMs = 2 * 60_000;
const afterHeartbeatMs = 15 * 60_000;

export interface Clocks {
  /** By the API server's replies. */
  server: number;
  local: number;
}

/**
 * The server's time, unless the nodes' heartbeats speak against it. Ages count from this, and a wrong one would make
 * an old fault look like a blink, or a blink like an old fault.
 */
export function clusterTime({ server, local }: Clocks, nodes: readonly Node[]): { time: number; doubt?: string } {
  const heartbeats = nodes
    .flatMap((node) => node.status.conditions.filter(({ type, status }) => type === "Ready" && status === "True"))
    .map(({ lastHeartbeatTime }) => Date.parse(lastHeartbeatTime))
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  // The median, since one node's clock may be wrong too.
  const heartbeat = heartbeats[(heartbeats.length - 1) >> 1];
  const isPossible = (time: number): boolean => heartbeat === undefined || time >= heartbeat - beforeHeartbeatMs;
  if (heartbeat === undefined || (isPossible(server) && server <= heartbeat + afterHeartbeatMs))
    return { time: server };

  const possible = [server, local].filter(isPossible);
  const time = possible.length > 0 ? Math.min(...possible) : heartbeat;
  if (Math.abs(time - server) < beforeHeartbeatMs) return { time: server };
  const basis = time === local ? "this machine's clock" : "those";
  return {
    time,
    doubt: `The API server's replies are dated ${new Date(server).toISOString()}, which does not fit the nodes' heartbeats. Ages count from ${basis}.`,
  };
}
