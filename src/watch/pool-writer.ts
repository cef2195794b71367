// The guard's only writes.

import { fieldManager, type Pool, pools } from "../cluster/inputs/pools.ts";
import type { PoolPatch } from "../cluster/pause-record.ts";
import { apiPath } from "../cluster/resource.ts";
import { ApiError } from "../sources/live/api-client.ts";
import type { Connection } from "../sources/live/connection.ts";
import { project } from "../sources/live/list.ts";
import { readAll, send } from "../sources/net/http.ts";
import { parseJson } from "../util/json.ts";

export function poolPath(name: string): string {
  return apiPath({ ...pools, name: encodeURIComponent(name) });
}

/** Never retried here: whether it is still wanted has to be decided again, on the pool as it is then. */
export async function patchPool(
  connection: Connection,
  name: string,
  patch: PoolPatch,
  options: { timeoutMs: number; dryRun?: boolean },
): Promise<Pool> {
  const query = new URLSearchParams({ fieldManager, ...(options.dryRun && { dryRun: "All" }) });
  const headers = { ...connection.headers, "content-type": "application/merge-patch+json" };
  const request = {
    agent: connection.agent,
    headers,
    method: "PATCH",
    body: JSON.stringify(patch),
    timeoutMs: options.timeoutMs,
  };
  const reply = await send(new URL(`${connection.server}${poolPath(name)}?${query}`), request, async (body) =>
    parseJson(await readAll(body, 8e6)),
  );
  if (reply.status !== 200) throw new ApiError(reply);
  return project(pools.schema, reply.body);
}
