// What `pause` and `resume` share: the pools as they are now, a write that is decided anew on a conflict, and the output.
import { type Pool, pools } from "../../cluster/inputs/pools.ts";
import { findNamed, nameOf } from "../../cluster/meta.ts";
import type { PoolPatch } from "../../cluster/pause-record.ts";
import { Page } from "../../render/text/page.ts";
import { ApiClient, hasStatus } from "../../sources/live/api-client.ts";
import { project } from "../../sources/live/list.ts";
import { openLiveSource } from "../../sources/live/live-source.ts";
import { messageOf, UserError } from "../../util/errors.ts";
import { commandLine } from "../../util/wording.ts";
import { patchPool, poolPath } from "../../watch/pool-writer.ts";
import type { PlainFormat } from "../flags/parsers.ts";
import { type ConnectionRequest, logIn, requestTimeoutOf } from "../input/read-cluster.ts";
import { print } from "../output/outputs.ts";
import { clusterFlags } from "./judge.ts";

export interface PoolsRequest {
  connection: ConnectionRequest;
  pools: string[];
  format: PlainFormat;
}

export interface PoolChange<Result> {
  result: Result;
  message: string;
  /** The next step, which the message leads up to. */
  command?: string[];
  patch?: PoolPatch;
}

export type PoolResult<Result> = Omit<PoolChange<Result | "failed">, "patch"> & { pool: string };

interface LivePools {
  all: readonly Pool[];
  named: Pool[];
  change<Result>(
    pool: Pool,
    decide: (pool: Pool) => PoolChange<Result>,
    options?: { dryRun: boolean },
  ): Promise<PoolResult<Result>>;
}

const mostTries = 5;

export async function openPools(verb: "pause" | "resume", request: PoolsRequest): Promise<LivePools> {
  const connection = await logIn(request.connection);
  const timeoutMs = requestTimeoutOf(request.connection);
  const client = new ApiClient(connection, timeoutMs);
  const { items: all, shortfall } = await (await openLiveSource(client)).read(pools);
  if (shortfall) throw new UserError(`Cannot read the pools: ${shortfall.reason}. ${shortfall.remedy}`);
  const stranger = request.pools.find((name) => !findNamed(all, name));
  if (stranger !== undefined)
    throw new UserError(`There is no pool "${stranger}". The pools are: ${all.map(nameOf).join(", ") || "none"}.`);
  return {
    all,
    named: all.filter((pool) => request.pools.includes(nameOf(pool))),
    async change(listed, decide, options) {
      const name = nameOf(listed);
      for (let tries = 1; ; tries++) {
        try {
          const { patch, ...said } = decide(
            tries === 1 ? listed : project(pools.schema, await client.get(poolPath(name))),
          );
          if (patch) await patchPool(connection, name, patch, { timeoutMs, ...options });
          return { pool: name, ...said };
        } catch (error) {
          if (hasStatus(error, 409) && tries < mostTries) continue;
          const message = `Could not ${verb} the ${name} pool: ${messageOf(error)}. Fix that, and run this again.`;
          return { pool: name, result: "failed", message };
        }
      }
    },
  };
}

export function printResults(
  { format, connection }: PoolsRequest,
  results: readonly PoolResult<string>[],
  ifNone = "",
): Promise<void> {
  const typed = (command: string[]): string => commandLine([...command, ...clusterFlags(connection)]);
  const listed = results.map(({ command, message, ...rest }) => ({
    ...rest,
    message: command ? `${message} ${typed(command)}` : message,
  }));
  return print(format, { schemaVersion: 1, pools: listed }, (terminal) => {
    const page = new Page(terminal);
    for (const { message, command } of results) {
      page.text(message);
      if (command) page.command("", typed(command), 2);
    }
    if (results.length === 0) page.text(ifNone);
    return page.toString();
  });
}
