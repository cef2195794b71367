import page from "../../docs/checks/cluster-version.md";
import type { ClusterVersion } from "../../src/cluster/inputs/cluster-version.ts";
import type { ClusterOperator } from "../../src/cluster/inputs/operators.ts";
import { conditionAt, minutesSince, nameOf } from "../../src/cluster/meta.ts";
import { type Context, defineCheck, needs, unknown, wholeMinutes } from "../../src/engine/check.ts";
import { undatedProgress } from "../../src/engine/progress-gaps.ts";
import { byRunning, oc } from "../../src/platform/oc.ts";
import { failureIn, isHealthy, severityAfter } from "../../src/platform/operators/health.ts";
import { rolloutWaits } from "../../src/platform/progress/pools.ts";
import { releaseWaits } from "../../src/platform/progress/release.ts";
import { manual, ocIn, type Proposal } from "../../src/platform/proposals.ts";
import { targetName } from "../../src/platform/release/target.ts";
import { pendingRequest, updateUnderWay } from "../../src/platform/release/update-state.ts";
import {
  type OperatorState,
  statusLag,
  versionOperator,
  versionOperatorState,
} from "../../src/platform/release/version-operator.ts";
import { atLeast } from "../../src/platform/release/versions.ts";
import type { Gap, Severity } from "../../src/report/report.ts";
import { duration, explanation } from "../../src/util/wording.ts";
import { about, codes, type Found } from "./codes.ts";
import { slow, stuck } from "./progress.ts";
import { clearRequest, forced, request } from "./request.ts";

const showUpdate = ["oc", "adm", "upgrade"];
const listOperators = ["oc", "get", "clusteroperators"];

export const clusterVersionCheck = defineCheck({
  id: "cluster-version",
  essential: true,
  page,
  inputs: ["clusterVersion", "operators", "pools", "nodes", "pods", "deployments"],
  codes,
  run(inputs, context) {
    const { clusterVersion, operators } = inputs;
    const [version] = clusterVersion.items;
    if (!version) return unknown("ClusterVersion was not read", needs(clusterVersion));
    const operator = versionOperatorState(inputs, context.now);
    const halt = stopped(operator);
    const failure = failing(version, operators.items, context);
    const waits = releaseWaits(inputs, context);
    const delay = slow(version, waits, context.now);
    const isStuck = [...waits, ...rolloutWaits(inputs, context)].some(({ pace }) => pace === "stuck");
    const findings = [
      halt,
      invalid(version),
      failure,
      updating(version, context, !halt && !failure && !delay && !isStuck),
      ...waits.map((wait) => stuck(version, wait)),
      delay,
      request(version, context),
      forced(version),
      oldRelease(version, context),
      hosted(version, context),
    ];
    return {
      summary: summarise(version),
      findings,
      gaps: [
        ...needs(clusterVersion),
        ...undatedProgress(operators.input, waits),
        ...staleStatus(version, clusterVersion.input, statusLag(version, operator, context.now) === "stale"),
      ],
    };
  },
});

function summarise(version: ClusterVersion): string {
  const pending = pendingRequest(version);
  const applied = version.status.desired.version;
  const state = updateUnderWay(version) ? `updating to ${applied}` : `at ${applied}`;
  const faults = ["Invalid", "Failing"]
    .filter((type) => conditionAt(version, type, "True"))
    .map((type) => type.toLowerCase());
  return [state, ...faults, ...(pending ? [`${targetName(pending)} is requested`] : [])].join(", ");
}

function staleStatus({ metadata, status }: ClusterVersion, input: string, isStale: boolean): Gap[] {
  const isBlank = status.conditions.length === 0;
  if (!isStale && !isBlank) return [];
  const reason = isBlank
    ? "ClusterVersion reports no conditions"
    : `its status describes generation ${status.observedGeneration}, but its spec is at ${metadata.generation}`;
  const look = byRunning(
    "Run again in five minutes. If it stays so, look at the operator",
    oc`-n openshift-cluster-version get pods`,
  );
  return [{ input, reason, ...look, decisive: true }];
}

/** Its pod is replaced in every update, and whenever its master is drained. */
const restartMinutes = 10;

function stopped(operator: OperatorState): Found | undefined {
  const { namespace } = versionOperator;
  const finding = (severity: Severity, how: string, fix: Proposal, minutes: number | null = null): Found => ({
    code: "cluster-version/operator-stopped",
    severity,
    objects: [versionOperator],
    message: `The cluster-version operator ${how}. No update starts or goes on without it.`,
    remedy: [fix],
    evidence: { minutes },
  });
  if (operator.state === "scaled-to-zero")
    return finding("blocker", "is scaled to 0", {
      ...manual("Scale it up"),
      changes: [{ object: versionOperator, path: ["spec", "replicas"], seen: 0, wanted: 1 }],
    });
  if (operator.state !== "down") return undefined;
  const { minutes } = operator;
  const look = manual("See why", ocIn(namespace, "describe", "deployment,replicaset,pod"));
  if (minutes === null) return finding("warning", "has no pod", look);
  if (minutes < restartMinutes) return undefined;
  return finding("blocker", `has had no ready pod for ${duration(minutes)}`, look, wholeMinutes(minutes));
}

function invalid(version: ClusterVersion): Found | undefined {
  const condition = conditionAt(version, "Invalid", "True");
  if (!condition) return undefined;
  return {
    code: "cluster-version/invalid",
    severity: "blocker",
    ...about(version, condition),
    message: `The ClusterVersion spec is invalid, so oc adm upgrade refuses any update: ${explanation(condition)}.`,
    remedy: [
      manual("Withdraw a bad request", clearRequest),
      manual("Fix the field", ["oc", "edit", "clusterversion", "version"]),
    ],
  };
}

function failing(version: ClusterVersion, operators: readonly ClusterOperator[], context: Context): Found | undefined {
  const { now, update, settings } = context;
  const condition = conditionAt(version, "Failing", "True");
  if (!condition) return undefined;
  const minutes = minutesSince(condition.lastTransitionTime, now);
  const tolerance = settings.operatorToleranceMinutes.unavailable;
  const running = update.target?.stage === "under-way";
  const { blamed, blamesHealth, blamesDegraded } = failureIn(condition, operators);
  const recovered = blamesHealth && blamed.length > 0 && blamed.every(isHealthy);
  const effect = running ? "The update waits until this clears" : "oc adm upgrade refuses to start while it is";
  return {
    code: "cluster-version/failing",
    // Mid-update it turns True the moment that an operator blinks. For a degraded one it has waited 40 minutes.
    severity: running && !blamesDegraded ? severityAfter(minutes, tolerance) : "blocker",
    ...about(version, condition),
    message: `The cluster has been Failing for ${duration(minutes)}: ${explanation(condition)}. ${effect}.`,
    links: { parts: (whole) => blamed.map((operator) => ({ ...whole, operand: [nameOf(operator)] })) },
    remedy: recovered
      ? "The operators that it blames have since recovered. Wait a few minutes for the condition to clear, and run again."
      : [
          manual(
            "Fix what it names; the condition then clears by itself. Start with",
            blamesHealth ? listOperators : ["oc", "describe", "clusterversion", "version"],
          ),
        ],
  };
}

function retarget(version: string): Proposal {
  const command = [...showUpdate, "--to", version, "--allow-upgrade-with-warnings"];
  return manual("If it needs a fix that this patch has, retarget it", command);
}

function updating(version: ClusterVersion, { update }: Context, isMoving: boolean): Found | undefined {
  const progressing = conditionAt(version, "Progressing", "True");
  const stage = update.target?.stage;
  if (!progressing && !updateUnderWay(version)) return undefined;
  const progress = progressing ? explanation(progressing) : `${version.status.desired.version} is partly applied`;
  if (stage === "under-way" || stage === "requested") {
    return {
      code: "cluster-version/updating",
      severity: "note",
      ...about(version, progressing),
      message: `An update is under way: ${progress}.`,
      remedy: [manual("Follow it with", showUpdate)],
    };
  }
  return {
    code: "cluster-version/already-updating",
    severity: "blocker",
    ...about(version, progressing),
    // oc looks only at the condition, not at the history.
    links: progressing && { acceptedBy: "--allow-upgrade-with-warnings" },
    message: `The cluster is already updating (${progress}), and oc adm upgrade refuses to start another update.`,
    remedy: [
      manual(
        `${isMoving ? "Let it finish first" : "It has stopped moving, so fix what holds it"}. To judge the update that is running, run again without a target`,
      ),
      ...(update.target?.kind === "patch" ? [retarget(targetName(update.target))] : []),
    ],
  };
}

function oldRelease(version: ClusterVersion, context: Context): Found | undefined {
  if (atLeast(context.version, 4, 12)) return undefined;
  const message = `These checks are made for 4.12 and later; ${context.version} may have rules that they do not know.`;
  const remedy = "Also follow that release's own update guide.";
  return { code: "cluster-version/old-release", severity: "note", ...about(version), message, remedy };
}

function hosted(version: ClusterVersion, { topology }: Context): Found | undefined {
  if (topology !== "External") return undefined;
  const message = "The control plane is hosted, and cannot be seen from here.";
  const remedy =
    "Start the update on the management cluster: set the release of the HostedCluster, then of each NodePool.";
  return { code: "cluster-version/hosted", severity: "note", ...about(version), message, remedy };
}
