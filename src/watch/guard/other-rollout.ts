// What rolls while the watch still waits for its target. That is where a pause can prevent harm.

import { holdOf } from "../../cluster/pause-record.ts";
import type { Inputs } from "../../cluster/snapshot.ts";
import type { View } from "../../engine/runner.ts";
import { targetName } from "../../platform/release/target.ts";
import { updateUnderWay } from "../../platform/release/update-state.ts";
import { type Goal, releaseGoal, rollingPools } from "./goal.ts";

export type OtherRollout = { kind: "release"; name: string } | { kind: "pools" };

/** `followsPools` is false once all has been at rest: pools that roll later, for some other reason, are left alone. */
export function otherRollout(inputs: Inputs, followsPools: boolean): OtherRollout | undefined {
  const [version] = inputs.clusterVersion.items;
  const underWay = version && updateUnderWay(version);
  if (underWay) return { kind: "release", name: targetName(underWay) };
  const isRolling = followsPools
    ? rollingPools(inputs).length > 0
    : inputs.pools.items.some((pool) => holdOf(pool) === "own");
  return isRolling ? { kind: "pools" } : undefined;
}

/** Judged for the target, every node would be still to go, and the wrong one next. */
export function withoutTarget(inputs: Inputs): Inputs {
  const { clusterVersion, releaseSizes } = inputs;
  const items = clusterVersion.items.map((item) => ({ ...item, spec: { ...item.spec, desiredUpdate: undefined } }));
  return { ...inputs, clusterVersion: { ...clusterVersion, items }, releaseSizes: { ...releaseSizes, items: [] } };
}

/** What a watch with no target of its own would follow, given a view `withoutTarget`. */
export function goalOf({ context: { update } }: View): Goal {
  return update.target ? releaseGoal(update.target) : { kind: "pools" };
}
