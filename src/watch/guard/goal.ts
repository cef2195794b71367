// The one thing that a watch is watching.

import { nameOf } from "../../cluster/meta.ts";
import { holdOf } from "../../cluster/pause-record.ts";
import type { Inputs } from "../../cluster/snapshot.ts";
import type { TargetRequest } from "../../cluster/target-request.ts";
import { isInFlight } from "../../platform/nodes/nodes.ts";
import { selectorErrorOf } from "../../platform/nodes/pool-selection.ts";
import { hasNewConfig, membershipOf } from "../../platform/nodes/pools.ts";
import { isMinor } from "../../platform/release/image-reference.ts";
import { chooseUpdate, type Target } from "../../platform/release/target.ts";
import { isSameRelease } from "../../platform/release/update-state.ts";
import { isOlder, updateKind } from "../../platform/release/versions.ts";
import { UserError } from "../../util/errors.ts";

export type ReleaseGoal = { kind: "release"; target: Pick<Target, "version" | "image" | "kind" | "chosenBy"> };
export type Goal = ReleaseGoal | { kind: "pools" } | { kind: "request" };

export function releaseGoal({ version, image, kind, chosenBy }: Target): ReleaseGoal {
  return { kind: "release", target: { version, image, kind, chosenBy } };
}

/** `isFirst` is false once it has begun to wait: pools that roll later, for some other reason, are not its business. */
export function chooseGoal({ clusterVersion, pools, nodes }: Inputs, request: TargetRequest, isFirst: boolean): Goal {
  const choice = chooseUpdate(clusterVersion, { ...request, scope: "asked" });
  const { target } = choice;
  const status = clusterVersion.items[0]?.status;
  if (target) {
    const { version, image } = target;
    const isPast = status?.history.some(
      (entry) =>
        entry.state === "Completed" && isSameRelease(request, entry) && isOlder(entry.version, status.desired.version),
    );
    if (isPast && target.stage === "planned")
      throw new UserError(
        `The cluster is already past ${version ?? image}, at ${status?.desired.version}. Name that, or no target.`,
      );
    return releaseGoal(target);
  }
  if (status && "unknown" in choice)
    throw new UserError(`There is no release to watch for: ${choice.unknown.reason}. ${choice.unknown.remedy}`);
  if (status && (request.version || request.image)) {
    const { version, image } = status.desired;
    const kind = updateKind(status.history[1]?.version ?? version, version);
    return { kind: "release", target: { version, image, kind, chosenBy: "flag" } };
  }
  const isRolling = rollingPools({ pools, nodes }).length > 0;
  return isFirst && (isRolling || request.pools?.length) ? { kind: "pools" } : { kind: "request" };
}

/** With `--to X.Y`, whichever release of that minor is started takes the place of the one that was expected. */
export function startedGoal({ clusterVersion }: Inputs, request: TargetRequest): ReleaseGoal | undefined {
  const target = isMinor(request.version) ? chooseUpdate(clusterVersion, request).target : null;
  return target && target.stage !== "planned" ? releaseGoal(target) : undefined;
}

/** A pause does not stop a node that has been picked, and the guard's own is only an interruption. */
export function rollingPools({ pools, nodes }: Pick<Inputs, "pools" | "nodes">): string[] {
  // A pool that reaches no node rolls nothing, whatever its status says, and would count as finished at once.
  const reached = pools.items.some(selectorErrorOf) ? [] : nodes.items;
  const moving = new Set(
    reached.flatMap((node) => {
      const { pool } = membershipOf(node, pools.items);
      return pool && hasNewConfig(pool) && (!pool.spec.paused || isInFlight(node)) ? [pool] : [];
    }),
  );
  return pools.items.filter((pool) => holdOf(pool) === "own" || moving.has(pool)).map(nameOf);
}

/** A version that the user named may be requested under a mirror's name, or for another architecture. */
export function releaseOf({ target }: ReleaseGoal, request: TargetRequest): { version?: string; image?: string } {
  if (!isMinor(request.version) && (request.version || request.image))
    return { version: request.version, image: request.image };
  return target.version ? { version: target.version } : { image: target.image ?? undefined };
}
