// What only a watch can find.

import type { Pool } from "../../cluster/inputs/pools.ts";
import { minutesSince, nameOf, qualifiedName } from "../../cluster/meta.ts";
import { type Cause, describeCauses, recordOf } from "../../cluster/pause-record.ts";
import { ref } from "../../engine/check.ts";
import type { Observation } from "../../engine/codes.ts";
import { manual, ocOn } from "../../engine/fixes.ts";
import type { View } from "../../engine/runner.ts";
import { resumeCommand } from "../../platform/nodes/pauses.ts";
import { writersOf } from "../../platform/nodes/pool-writers.ts";
import { oc } from "../../platform/oc.ts";
import { targetName } from "../../platform/release/target.ts";
import { forecastOf } from "../../rehearsal/forecast.ts";
import type { Progress } from "../../report/events.ts";
import type { CheckResult, ObjectRef } from "../../report/report.ts";
import { duration, listOf } from "../../util/wording.ts";
import type { codes } from "./codes.ts";
import type { Goal } from "./goal.ts";
import type { OtherRollout } from "./other-rollout.ts";
import type { PoolSituation, Recovery } from "./policy.ts";
import type { PoolView } from "./pool-views.ts";

type Found = Observation<typeof codes>;

const clusterRef = { kind: "ClusterVersion", name: "version" };
const poolRef = (name: string): ObjectRef => ({ kind: "MachineConfigPool", name });

/** With `autoPause`, a pause by hand would be one that the guard never lifts. */
export function hazardFindings({ name, hazards, pausable, hold }: PoolSituation, autoPause: boolean): Found[] {
  return hazards.map(({ hazard, node, message }) => ({
    code: "watch/hazard",
    qualifier: node ? hazard : `${hazard}:${name}`,
    severity: "warning",
    objects: node ? [{ kind: "Node", name: node }, poolRef(name)] : [clusterRef, poolRef(name)],
    message,
    remedy:
      pausable && hold === "none" && !autoPause
        ? [
            {
              title: "Fix it. To keep the pool from going on meanwhile",
              risk: "manual",
              changes: [{ object: poolRef(name), path: ["spec", "paused"], seen: false, wanted: true }],
            },
          ]
        : "Fix it; the other findings on this node say how.",
    evidence: { hazard, pool: name },
  }));
}

function whyNoResume(causes: PoolSituation["causes"]): string | undefined {
  const those = (state: Recovery): Cause[] => causes.filter(({ recovery }) => recovery === state);
  const gone = those("vanished").map(({ node, workloads }) => (workloads ? `the pods on ${node}` : `node ${node}`));
  if (gone.length > 0) return `What showed the hazard is gone (${listOf(gone)}), and that is no recovery`;
  const [waived, unwatched] = [those("waived"), those("unwatched")];
  if (waived.length > 0)
    return `The pause is for ${describeCauses(waived)}. This watch's waivers or thresholds accept that, but it is not fixed`;
  if (unwatched.length > 0) return `The pause is for ${describeCauses(unwatched)}, whose check this watch leaves out`;
  return undefined;
}

/** `pickedBefore` are the nodes that had been picked when the pause was decided, if this process saw that. */
export function pauseFindings(
  { name, pool, hold, inFlight }: PoolView,
  causes: PoolSituation["causes"],
  pickedBefore: ReadonlySet<string> | undefined,
): Found[] {
  if (hold !== "own") return [];
  const record = recordOf(pool);
  const about = { severity: "warning", objects: [poolRef(name)] } satisfies Partial<Found>;
  const findings: Found[] = [];
  const why = record ? whyNoResume(causes) : "This release cannot read the pause's annotation";
  if (why) {
    findings.push({
      code: "watch/pause-needs-a-person",
      ...about,
      message: `${why}, so the guard will not resume the ${name} pool.`,
      remedy: [manual("Once you are satisfied", resumeCommand(name))],
      evidence: {},
    });
  }
  // The update's own config may first be rendered during a pause, and is no fix.
  if (record?.causes.length && record.to !== record.from && record.to !== pool.spec.configuration.name) {
    findings.push({
      code: "watch/pause-holds-new-config",
      ...about,
      message: `A new config was rendered for the ${name} pool, and the guard's pause is holding back what may be the fix.`,
      remedy: [manual("To roll it out", resumeCommand(name))],
      evidence: { pausedAt: record.to, rendered: pool.spec.configuration.name },
    });
  }
  // A soak takes such a node into its batch.
  if (record?.soak && record.causes.length === 0) return findings;
  for (const node of inFlight.filter((candidate) => pickedBefore?.has(nameOf(candidate)) === false)) {
    findings.push({
      code: "watch/node-slipped-through",
      severity: "warning",
      objects: [ref("Node", node), poolRef(name)],
      message: `${nameOf(node)} was picked just as the ${name} pool was paused. A pause does not stop it, so it will be updated.`,
      remedy: causes.length > 0 ? "Expect the same trouble on it." : "It may not be back before the window ends.",
      evidence: {},
    });
  }
  return findings;
}

/** A drain that waits is normal; the drains check blocks if the wait cannot end. */
export function heldDrains({ inputs, context }: View, { nodes }: Progress): Found[] {
  const waiting = new Map(
    nodes
      .filter(({ step, since }) => step === "draining" && minutesSince(since, context.now) >= 0.25)
      .map(({ name, since }) => [name, since]),
  );
  if (waiting.size === 0) return [];
  const held = forecastOf(inputs, context).model.pods.filter(
    ({ pod, role, start }) => waiting.has(pod.spec.nodeName) && role !== "resident" && start === "placed",
  );
  return held.flatMap(({ pod, budgets }): Found[] => {
    const budget = budgets.find((facts) => facts.budget.status.disruptionsAllowed <= 0)?.budget;
    if (!budget) return [];
    const { nodeName } = pod.spec;
    const { currentHealthy, desiredHealthy } = budget.status;
    return [
      {
        code: "watch/drain-held",
        qualifier: nameOf(pod),
        severity: minutesSince(waiting.get(nodeName), context.now) >= 30 ? "warning" : "note",
        objects: [ref("PodDisruptionBudget", budget), ref("Pod", pod), { kind: "Node", name: nodeName }],
        message: `The drain of ${nodeName} waits for ${qualifiedName(pod)}: PDB ${qualifiedName(budget)} has ${currentHealthy} healthy pods, and wants to keep ${desiredHealthy}.`,
        remedy: [
          manual("If it lasts, look at the budget's pods", ocOn("describe", ref("PodDisruptionBudget", budget))),
        ],
        evidence: { currentHealthy, desiredHealthy },
      },
    ];
  });
}

/** No error, as one file serves many clusters, and a guard that refuses to start protects no pool at all. */
export function missingPools(named: readonly string[], pools: readonly PoolView[]): Found[] {
  const names = pools.map(({ name }) => name);
  return named
    .filter((name) => !names.includes(name))
    .map((name) => ({
      code: "watch/no-such-pool",
      severity: "warning",
      objects: [poolRef(name)],
      message: `The config file lets the guard pause the ${name} pool, and there is none. The pools are: ${listOf(names, 20) || "none"}.`,
      remedy: "If that is a typo, fix guard.pools and start the watch again.",
      evidence: { pools: names },
    }));
}

export function notTheTarget(goal: Goal, other: OtherRollout | undefined): Found[] {
  if (goal.kind !== "release" || !other) return [];
  const target = targetName(goal.target);
  const underWay = other.kind === "release" ? other.name : null;
  const what = underWay
    ? `The cluster is updating to ${underWay}, not to ${target}`
    : `Pools are still rolling, and the update to ${target} has not begun`;
  return [
    {
      code: "watch/other-rollout",
      severity: underWay ? "warning" : "note",
      objects: [clusterRef],
      message: `${what}. The watch guards what is rolling, and goes on waiting for its target.`,
      remedy: "To have it end with what is rolling, start it again without --to or --to-image.",
      evidence: { underWay },
    },
  ];
}

export function unreadInput(
  { id: check, essential, gaps }: CheckResult,
  awaited: readonly string[],
): Found | undefined {
  const gap = gaps.find(({ decisive, input }) => decisive && !awaited.includes(input));
  if (!essential || !gap) return undefined;
  const { input, reason, remedy } = gap;
  return {
    code: "watch/input-unread",
    qualifier: `${check}:${input}`,
    severity: "note",
    objects: [clusterRef],
    message: `The ${check} check is unknown: ${reason}.`,
    remedy,
    evidence: { check, input },
  };
}

export function blind(minutes: number, reason: string): Found {
  return {
    code: "watch/blind",
    severity: "blocker",
    objects: [clusterRef],
    message: `The cluster has been out of sight for ${duration(minutes)}, longer than a reboot should take: ${reason}.`,
    remedy: "Check the API server, the network and the credentials. Until then nothing is paused or resumed.",
    evidence: { minutes: Math.floor(minutes) },
  };
}

export function expiringCredentials(expiresAt: number, now: number, { timeLeft }: Progress): Found[] {
  const minutes = (expiresAt - now) / 60_000;
  if (minutes > (timeLeft?.highMinutes ?? 0) + 5) return [];
  const time = new Date(expiresAt).toISOString();
  return [
    {
      code: "watch/credentials-expire",
      severity: "warning",
      objects: [clusterRef],
      message: `The credentials expire in ${duration(Math.max(0, minutes))}, at ${time}, which may be before the upgrade ends. The guard is blind from then on.`,
      remedy: [manual("Log in again. The watch rereads the kubeconfig when its credentials are rejected", oc`login`)],
      evidence: { expiresAt: time },
    },
  ];
}

export function cannotPause(pool: string, reason: string): Found {
  return {
    code: "watch/cannot-pause",
    severity: "warning",
    objects: [poolRef(pool)],
    message: `The guard cannot pause or resume the ${pool} pool: ${reason}.`,
    remedy: "Run as a user who may patch machineconfigpools, or fix what the refusal names.",
    evidence: {},
  };
}

export function otherWriters(pool: Pool): Found[] {
  const writers = writersOf(pool);
  if (writers.length === 0) return [];
  return [
    {
      code: "watch/other-writer",
      severity: "warning",
      objects: [ref("MachineConfigPool", pool)],
      message: `The ${nameOf(pool)} pool is also written by ${listOf(writers)}, which may undo a pause.`,
      remedy: "Have it leave spec.paused alone during the upgrade.",
      evidence: { writers },
    },
  ];
}
