import type { Pool } from "../../cluster/inputs/pools.ts";
import { nameOf } from "../../cluster/meta.ts";
import { holdOf, isHeldByPerson, pausePatch, recordOf } from "../../cluster/pause-record.ts";
import { exitCodes } from "../../engine/exit-codes.ts";
import { describeGuardCauses, resumeCommand } from "../../platform/nodes/pauses.ts";
import { controlPlanePools, isRequiredForUpgrade } from "../../platform/nodes/pools.ts";
import { UserError } from "../../util/errors.ts";
import { openPools, type PoolChange, type PoolResult, type PoolsRequest, printResults } from "./pool-changes.ts";

type Result = "paused" | "already-paused" | "paused-by-others" | "not-tried";

function isFailure({ result }: PoolResult<Result>): boolean {
  return result === "failed" || result === "paused-by-others";
}

function refuse(name: string | undefined): void {
  if (name)
    throw new UserError(`The ${name} pool must not be paused: no update can complete without it. Leave it out.`);
}

export async function runPause(request: PoolsRequest & { reason?: string }): Promise<number> {
  refuse(request.pools.find((name) => controlPlanePools.includes(name)));
  const { named, change } = await openPools("pause", request);
  refuse(named.filter(isRequiredForUpgrade).map(nameOf)[0]);
  const pauseAll = (dryRun: boolean): Promise<PoolResult<Result>[]> =>
    Promise.all(named.map((listed) => change(listed, (pool) => pausing(pool, request.reason, Date.now()), { dryRun })));

  // Roles and admission policies may refuse one pool and not another.
  const tried = await pauseAll(true);
  const results = tried.some(isFailure) ? tried.map(unwritten) : await pauseAll(false);
  await printResults(request, results);
  return results.some(isFailure) ? exitCodes.couldNotRun : exitCodes.ready;
}

function unwritten(tried: PoolResult<Result>): PoolResult<Result> {
  const { pool, result } = tried;
  const message = `The ${pool} pool is left as it was, since not all of the pools can be paused.`;
  return result === "paused" ? { pool, result: "not-tried", message } : tried;
}

export function pausing(pool: Pool, reason: string | undefined, now: number): PoolChange<Result> {
  const name = nameOf(pool);
  const isHeld = isHeldByPerson(pool);
  const record = isHeld || holdOf(pool) === "own" ? recordOf(pool) : undefined;
  if (pool.spec.paused && !record) {
    const message = `Someone else has paused the ${name} pool, and that pause is not taken over. Leave the pool out.`;
    return { result: "paused-by-others", message };
  }
  const command = resumeCommand(name);
  if (record?.people?.some((earlier) => !reason || earlier.reason === reason))
    return { result: "already-paused", message: `The ${name} pool is paused already. To lift that:`, command };
  const done = !record
    ? `Paused the ${name} pool. A node that is being updated goes on.`
    : isHeld
      ? `Added your reason to the pause of the ${name} pool.`
      : `The guard had paused the ${name} pool for ${describeGuardCauses(record)}. Now no guard resumes it.`;
  const patch = pausePatch(pool, { people: [{ time: new Date(now).toISOString(), reason }] }, now);
  return { result: "paused", message: `${done} To lift the pause:`, command, patch };
}
