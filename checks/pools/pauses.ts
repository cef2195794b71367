// Paused pools, and those that are to be.

import { type Pool, pausedAnnotation } from "../../src/cluster/inputs/pools.ts";
import { nameOf } from "../../src/cluster/meta.ts";
import { describeCauses, holdOf, recordOf } from "../../src/cluster/pause-record.ts";
import { type Context, ref } from "../../src/engine/check.ts";
import { isRequiredForUpgrade, poolChange } from "../../src/platform/nodes/pools.ts";
import { manual } from "../../src/platform/proposals.ts";
import { atLeast } from "../../src/platform/release/versions.ts";
import { count } from "../../src/util/wording.ts";

import type { Found, PoolState } from "./codes.ts";

export function paused({ pool, size }: PoolState, { version, controlPlaneOnly, update }: Context): Found | undefined {
  const required = isRequiredForUpgrade(pool);
  if (!pool.spec.paused || (size === 0 && !required)) return undefined;
  if (
    !required &&
    pausedAnnotation in pool.metadata.annotations &&
    (pool.metadata.managedFields.length === 0 || holdOf(pool) === "own")
  )
    return leftPaused(pool);
  const certificates = atLeast(version, 4, 13)
    ? ""
    : " On this release a pause also withholds the rotated kubelet CA, which breaks logs and exec.";
  if (!required && controlPlaneOnly && update.target && !certificates) return undefined;
  const effect = required
    ? "The update cannot complete until it has rolled."
    : `The update will complete without its ${count(size, "node")}, which stay on the old release.`;
  return {
    code: "pools/paused",
    severity: required ? "blocker" : "warning",
    objects: [ref("MachineConfigPool", pool)],
    message: `The ${nameOf(pool)} pool is paused. ${effect}${certificates}`,
    remedy: [
      {
        title: required ? "Unpause it" : "Unless that is the plan, unpause it",
        risk: "manual",
        changes: [poolChange(pool, "paused", false)],
      },
    ],
    evidence: { nodes: size },
  };
}

export function pauseFirst(pool: Pool): Found {
  return {
    code: "pools/pause-first",
    severity: "note",
    objects: [ref("MachineConfigPool", pool)],
    message: `The ${nameOf(pool)} pool is to be paused before the first hop, or its nodes reboot in both.`,
    remedy: [{ title: "Pause it", risk: "manual", changes: [poolChange(pool, "paused", true)] }],
    evidence: { nodes: pool.status.machineCount ?? 0 },
  };
}

/** `oc get` leaves the managed fields out, so in saved state the annotation alone has to tell. */
function leftPaused(pool: Pool): Found {
  const record = recordOf(pool);
  const why = record ? ` at ${record.time}, for ${describeCauses(record.causes)}` : "";
  return {
    code: "pools/left-paused",
    severity: "warning",
    objects: [ref("MachineConfigPool", pool)],
    message: `The guard paused the ${nameOf(pool)} pool${why}, and it is still paused. An update would complete without its nodes.`,
    remedy: [manual("Once the cause is fixed", ["oc", "upgrade-preflight", "resume", nameOf(pool)])],
    evidence: { since: record?.time ?? null, causes: record?.causes ?? [] },
  };
}
