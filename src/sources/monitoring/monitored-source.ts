import { ApiClient } from "../live/api-client.ts";
import type { Connection } from "../live/connection.ts";
import { discoverGroups } from "../live/discovery.ts";
import { liveSource } from "../live/live-source.ts";
import type { Source } from "../source.ts";
import { Thanos } from "./thanos.ts";

/** The live cluster, and its monitoring. */
export async function openMonitoredSource(
  connection: Connection,
  timeoutMs: number,
  thanosTimeoutMs: number,
): Promise<Source & Required<Pick<Source, "readFeed">>> {
  const client = new ApiClient(connection, timeoutMs);
  const groups = await discoverGroups(client);
  const api = liveSource(client, groups);
  const thanos = new Thanos(api, groups, connection, thanosTimeoutMs);
  return { ...api, readFeed: (feed) => thanos.read(feed) };
}
