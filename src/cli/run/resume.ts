import type { Pool } from "../../cluster/inputs/pools.ts";
import { nameOf } from "../../cluster/meta.ts";
import { holdOf, isHeldByPerson, recordOf, resumePatch } from "../../cluster/pause-record.ts";
import { exitCodes } from "../../engine/exit-codes.ts";
import { describeGuardCauses, hasGuardCauses, resumeCommand, unpauseCommand } from "../../platform/nodes/pauses.ts";
import { openPools, type PoolChange, type PoolsRequest, printResults } from "./pool-changes.ts";

type Result = "resumed" | "not-paused" | "paused-by-others" | "held";

/** With no pools named, it lifts all that the guard alone holds. */
export async function runResume(request: PoolsRequest): Promise<number> {
  const { all, named, change } = await openPools("resume", request);
  const isNamed = named.length > 0;
  const chosen = isNamed ? named : all.filter((pool) => holdOf(pool) === "own" || isHeldByPerson(pool));
  const results = await Promise.all(chosen.map((listed) => change(listed, (pool) => resumption(pool, isNamed))));
  await printResults(request, results, "The guard holds no pool paused.");
  return results.some(({ result }) => result === "failed" || result === "paused-by-others")
    ? exitCodes.couldNotRun
    : exitCodes.ready;
}

export function resumption(pool: Pool, isNamed: boolean): PoolChange<Result> {
  const name = nameOf(pool);
  const isHeld = isHeldByPerson(pool);
  if (!pool.spec.paused) return { result: "not-paused", message: `The ${name} pool is not paused.` };
  if (isHeld && !isNamed) {
    const message = `The ${name} pool stays paused, as the pause command set that. To lift it:`;
    return { result: "held", message, command: resumeCommand(name) };
  }
  if (!isHeld && holdOf(pool) === "foreign") {
    const message = `The pause of the ${name} pool is not the guard's, and is left alone. If it is yours to lift:`;
    return { result: "paused-by-others", message, command: unpauseCommand(name) };
  }
  const record = recordOf(pool);
  const also =
    isHeld && record && hasGuardCauses(record)
      ? ` That also ends the guard's pause for ${describeGuardCauses(record)}.`
      : "";
  // A guard that is running would otherwise pause it again for the same cause.
  return { result: "resumed", message: `Resumed the ${name} pool.${also}`, patch: resumePatch(pool, record) };
}
