// Where an update stands: the watch's view of its progress, and the checks' judgement of what holds it.
import { clusterVersionCheck } from "../../checks/cluster-version/index.ts";
import { drainsCheck } from "../../checks/drains/index.ts";
import { machinesCheck } from "../../checks/machines/index.ts";
import { nodesCheck } from "../../checks/nodes/index.ts";
import { operatorsCheck } from "../../checks/operators.ts";
import { platformPodsCheck } from "../../checks/platform-pods/index.ts";
import { codes as poolCodes } from "../../checks/pools/codes.ts";
import { poolsCheck } from "../../checks/pools/index.ts";
import { quorumCheck } from "../../checks/quorum/index.ts";
import { staticPodsCheck } from "../../checks/static-pods/index.ts";
import { webhooksCheck } from "../../checks/webhooks/index.ts";
import { nameOf } from "../cluster/meta.ts";
import type { InputId } from "../cluster/snapshot.ts";
import type { Check } from "../engine/check.ts";
import { withCode } from "../engine/codes.ts";
import { findingsOf } from "../engine/findings.ts";
import { withFlags } from "../engine/fixes.ts";
import { type Question, report, type View } from "../engine/runner.ts";
import { explainPause, plannedEndOf } from "../platform/nodes/pauses.ts";
import { hasNewConfig, poolSize } from "../platform/nodes/pools.ts";
import { rolloutWaits } from "../platform/progress/pools.ts";
import { releaseWaits } from "../platform/progress/release.ts";
import { latest } from "../platform/progress/wait.ts";
import type { Status } from "../report/status.ts";
import { goalOf } from "../watch/guard/other-rollout.ts";
import { type PoolView, poolViewsOf } from "../watch/guard/pool-views.ts";
import { progressOf } from "../watch/guard/progress.ts";
import { gapsOf } from "./gaps.ts";
import { blockersOf, holdingOf, type Wait } from "./holding.ts";

/** All that is read while nothing is stuck. */
export const progressInputs: readonly InputId[] = ["clusterVersion", "infrastructure", "operators", "pools", "nodes"];
export const progressChecks: readonly Check[] = [clusterVersionCheck, nodesCheck, operatorsCheck, poolsCheck];
/** With those that can name a cause. */
export const causeChecks: readonly Check[] = [
  ...progressChecks,
  quorumCheck,
  drainsCheck,
  staticPodsCheck,
  platformPodsCheck,
  webhooksCheck,
  machinesCheck,
];

/** MachineConfigs are large, hold the pull secret and take a grant of their own. */
export const causeInputs: readonly InputId[] = causeChecks
  .flatMap(({ inputs }) => inputs)
  .filter((id) => id !== "machineConfigs");

export function waitsOf({ inputs, context }: View): Wait[] {
  return [...releaseWaits(inputs, context), ...rolloutWaits(inputs, context)];
}

const isPause = withCode(poolCodes, "pools/paused");
const timeOf = (ms: number | undefined): string | null => (ms === undefined ? null : new Date(ms).toISOString());

export function statusOf(view: View, question: Question): Status {
  const { inputs, context } = view;
  const judged = report(view, question);
  const waits = waitsOf(view);
  const findings = judged.checks.flatMap((check) => check.findings);
  const holding = holdingOf(waits, inputs, findings);
  const pools = poolViewsOf(inputs.pools.items, inputs, context);
  const progress = progressOf(view, goalOf(view), pools, waits.length === 0, undefined);
  const gaps = gapsOf(view, waits, judged, question.checks === causeChecks, question.clusterFlags);
  const state = holding.length > 0 ? "stuck" : gaps.some(({ decisive }) => decisive) ? "unknown" : paceOf(waits, pools);
  const pauses = findings.filter(isPause).map(({ id }) => id);
  const held = waits.filter((wait) => blockersOf(wait, findings).length > 0);
  return {
    schemaVersion: 1,
    cluster: judged.cluster,
    target: judged.target,
    state,
    lastProgressAt: timeOf(latest((held.length > 0 ? held : waits).map(({ since }) => since))),
    operators: {
      updated: progress.operators.done,
      total: progress.operators.total,
      awaited: waits.flatMap((wait) => (wait.on === "operator" ? nameOf(wait.operator) : [])),
    },
    pools: pools.map((pool) => poolStatus(pool, view, question)).filter(({ total }) => total > 0),
    nodes: waits
      .filter((wait) => wait.on === "node")
      .sort((a, b) => Number(held.includes(b)) - Number(held.includes(a)) || (a.since ?? 0) - (b.since ?? 0))
      .map(({ node, pool, step, since }) => ({
        name: nameOf(node),
        pool: pool ? nameOf(pool) : null,
        step,
        since: timeOf(since),
      })),
    holding,
    otherBlockers: findingsOf(judged.checks, "blocker")
      .filter(
        (finding) => !holding.includes(finding) && ![finding.id, ...finding.causedBy].some((id) => pauses.includes(id)),
      )
      .map(({ id, code, severity, objects, message }) => ({ id, code, severity, objects, message })),
    remaining: state === "stuck" || state === "progressing" ? progress.timeLeft : null,
    gaps,
    assumptions: judged.assumptions,
  };
}

/** A pause does not stop the nodes that had been picked, but they are the last to go. */
function paceOf(waits: readonly Wait[], pools: readonly PoolView[]): Status["state"] {
  if (waits.some((wait) => !(wait.on === "node" && wait.pool?.spec.paused))) return "progressing";
  const isHeld = ({ pool, members, waiting, inFlight }: PoolView): boolean =>
    pool.spec.paused && (waiting.length + inFlight.length > 0 || (members.length > 0 && hasNewConfig(pool)));
  return pools.some(isHeld) ? "paused" : "idle";
}

function poolStatus(
  { name, pool, members, updated, inFlight }: PoolView,
  { inputs }: View,
  { clusterFlags }: Question,
): Status["pools"][number] {
  const pause = explainPause(pool);
  return {
    name,
    updated: updated.length,
    total: poolSize(pool, members, inputs.nodes),
    paused: pool.spec.paused,
    pause: pause
      ? {
          by: pause.by,
          since: pause.since,
          message: [pause.sentence, plannedEndOf(pause)].filter(Boolean).join(" "),
          resumeCommand: withFlags(pause.resumeCommand, clusterFlags),
        }
      : null,
    inFlight: inFlight.map(nameOf),
  };
}
