// Paused pools, and those that are to be.

import type { Pool } from "../../src/cluster/inputs/pools.ts";
import { nameOf } from "../../src/cluster/meta.ts";
import { type Context, ref } from "../../src/engine/check.ts";
import { explainPause, type PauseExplanation, plannedEndOf } from "../../src/platform/nodes/pauses.ts";
import { isRequiredForUpgrade, poolChange } from "../../src/platform/nodes/pools.ts";
import { oc } from "../../src/platform/oc.ts";
import { manual } from "../../src/platform/proposals.ts";
import { pauseReason } from "../../src/platform/release/hops.ts";
import { atLeast } from "../../src/platform/release/versions.ts";
import { count } from "../../src/util/wording.ts";

import type { Found, PoolState } from "./codes.ts";

export function paused({ pool, size }: PoolState, { version, controlPlaneOnly, update }: Context): Found | undefined {
  const required = isRequiredForUpgrade(pool);
  const pause = explainPause(pool);
  if (!pause || (size === 0 && !required)) return undefined;
  if (!required && pause.by === "guard") return leftPaused(pool, pause);
  const certificates = atLeast(version, 4, 13)
    ? ""
    : " On this release a pause also withholds the rotated kubelet CA, which breaks logs and exec.";
  if (!required && controlPlaneOnly && update.target && !certificates) return undefined;
  const effect = required
    ? "The update cannot complete until it has rolled."
    : `The update will complete without its ${count(size, "node")}, which stay on the old release.`;
  const title = required ? "Unpause it" : "Unless that is the plan, unpause it";
  return {
    code: "pools/paused",
    severity: required ? "blocker" : "warning",
    objects: [ref("MachineConfigPool", pool)],
    message: `${pause.sentence} ${effect}${certificates}`,
    remedy: [
      pause.by === "person"
        ? manual(title, pause.resumeCommand)
        : { title, risk: "manual", changes: [poolChange(pool, "paused", false)] },
    ],
    evidence: { nodes: size, ...(pause.by === "person" && { since: pause.since, people: pause.people }) },
  };
}

export function pauseFirst(pool: Pool): Found {
  return {
    code: "pools/pause-first",
    severity: "note",
    objects: [ref("MachineConfigPool", pool)],
    message: `The ${nameOf(pool)} pool is to be paused before the first hop, or its nodes reboot in both.`,
    remedy: [manual("Pause it", oc`upgrade-preflight pause ${nameOf(pool)} --reason ${pauseReason}`)],
    evidence: { nodes: pool.status.machineCount ?? 0 },
  };
}

function leftPaused(pool: Pool, pause: PauseExplanation): Found {
  const { sentence, since, causes, window, soak, resumeCommand } = pause;
  const planned = plannedEndOf(pause);
  const otherwise = window ? "To go on now, with no window" : "To cut it short";
  return {
    code: "pools/left-paused",
    severity: "warning",
    objects: [ref("MachineConfigPool", pool)],
    message: `${sentence} An update would complete without its nodes.`,
    remedy: [manual(planned ? `${planned} ${otherwise}` : "Once the cause is fixed", resumeCommand)],
    evidence: { since, causes, ...(window && { window }), ...(soak && { soak }) },
  };
}
