import { type Pool, pools } from "../../cluster/inputs/pools.ts";
import { nameOf } from "../../cluster/meta.ts";
import { holdOf, recordOf, resumePatch } from "../../cluster/pause-record.ts";
import { exitCodes } from "../../engine/exit-codes.ts";
import { patchPoolCommand } from "../../platform/nodes/pools.ts";
import { Page } from "../../render/text/page.ts";
import { ApiClient, hasStatus } from "../../sources/live/api-client.ts";
import type { Connection } from "../../sources/live/connection.ts";
import { project } from "../../sources/live/list.ts";
import { openLiveSource } from "../../sources/live/live-source.ts";
import { messageOf, UserError } from "../../util/errors.ts";
import { patchPool, poolPath } from "../../watch/pool-writer.ts";
import type { PlainFormat } from "../flags/parsers.ts";
import { type ConnectionRequest, logIn, requestTimeoutOf } from "../input/read-cluster.ts";
import { print } from "../output/outputs.ts";

interface ResumeRequest {
  connection: ConnectionRequest;
  /** None means all that the guard holds. */
  pools: string[];
  format: PlainFormat;
}

interface Result {
  pool: string;
  result: "resumed" | "not-paused" | "paused-by-others" | "failed";
  message: string;
}

const mostTries = 5;

export async function runResume({ connection: login, pools: named, format }: ResumeRequest): Promise<number> {
  const connection = await logIn(login);
  const timeoutMs = requestTimeoutOf(login);
  const client = new ApiClient(connection, timeoutMs);
  const { items, shortfall } = await (await openLiveSource(client)).read(pools);
  if (shortfall) throw new UserError(`Cannot read the pools: ${shortfall.reason}. ${shortfall.remedy}`);
  const stranger = named.find((name) => !items.some((pool) => nameOf(pool) === name));
  if (stranger !== undefined)
    throw new UserError(`There is no pool "${stranger}". The pools are: ${items.map(nameOf).join(", ") || "none"}.`);

  const chosen = items.filter((pool) => (named.length > 0 ? named.includes(nameOf(pool)) : holdOf(pool) === "own"));
  const results = await Promise.all(chosen.map((pool) => resume(pool, client, connection, timeoutMs)));
  await print(format, { schemaVersion: 1, pools: results }, (terminal) => {
    const page = new Page(terminal);
    for (const { message } of results) page.command("", message, 0);
    if (results.length === 0) page.text("The guard holds no pool paused.");
    return page.toString();
  });
  return results.some(({ result }) => result === "failed" || result === "paused-by-others")
    ? exitCodes.couldNotRun
    : exitCodes.ready;
}

async function resume(listed: Pool, client: ApiClient, connection: Connection, timeoutMs: number): Promise<Result> {
  const name = nameOf(listed);
  const said = (result: Result["result"], message: string): Result => ({ pool: name, result, message });
  for (let tries = 1; ; tries++) {
    try {
      const pool = tries === 1 ? listed : project(pools.schema, await client.get(poolPath(name)));
      const hold = holdOf(pool);
      if (hold === "none") return said("not-paused", `The ${name} pool is not paused.`);
      if (hold === "foreign") {
        const unpause = patchPoolCommand(name, { paused: false });
        return said(
          "paused-by-others",
          `The pause of the ${name} pool is not the guard's, and is left alone. If it is yours to lift: ${unpause}`,
        );
      }
      // A guard that is running would otherwise pause it again for the same hazard.
      await patchPool(connection, name, resumePatch(pool, recordOf(pool)?.causes), { timeoutMs });
      return said("resumed", `Resumed the ${name} pool.`);
    } catch (error) {
      if (!hasStatus(error, 409) || tries === mostTries)
        return said("failed", `Could not resume the ${name} pool: ${messageOf(error)}. Fix that, and run this again.`);
    }
  }
}
