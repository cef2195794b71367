import page from "../docs/checks/cluster-version.md";
import type { ClusterVersion } from "../src/cluster/inputs/cluster-version.ts";
import type { ClusterOperator } from "../src/cluster/inputs/operators.ts";
import { type Condition, conditionAt, conditionOf, minutesSince, nameOf } from "../src/cluster/meta.ts";
import { type Context, defineCheck, needs, ref, unknown, wholeMinutes } from "../src/engine/check.ts";
import { code, type Observation } from "../src/engine/codes.ts";
import { failureIn, isHealthy, severityAfter } from "../src/platform/operators/health.ts";
import { targetName } from "../src/platform/release/target.ts";
import {
  awaitsEtcdBackup,
  lastUpdateMinutes,
  pendingRequest,
  updateUnderWay,
} from "../src/platform/release/update-state.ts";
import { atLeast } from "../src/platform/release/versions.ts";
import type { Gap } from "../src/report/report.ts";
import { duration, explanation } from "../src/util/wording.ts";

/** Empty where no condition says it. */
type Reported = { condition?: string; reason?: string; since?: string };

export const codes = {
  "cluster-version/invalid": code<Reported>({ acceptedBy: "--allow-upgrade-with-warnings" }),
  "cluster-version/failing": code<Reported>({
    acceptedBy: "--allow-upgrade-with-warnings",
    shows: ["cluster-failing"],
    symptomOf: ["operator-down"],
  }),
  "cluster-version/updating": code<Reported>(),
  "cluster-version/already-updating": code<Reported>(),
  "cluster-version/update-slow": code<{ elapsedMinutes: number | null; usualMinutes: number | null }>(),
  "cluster-version/request-pending": code<Reported>(),
  "cluster-version/request-refused": code<Reported>(),
  "cluster-version/request-forced": code(),
  "cluster-version/old-release": code(),
  "cluster-version/hosted": code(),
};
type Found = Observation<typeof codes>;

export const clusterVersionCheck = defineCheck({
  id: "cluster-version",
  essential: true,
  page,
  inputs: ["clusterVersion", "operators"],
  codes,
  run({ clusterVersion, operators }, context) {
    const [version] = clusterVersion.items;
    if (!version) return unknown("ClusterVersion was not read", needs(clusterVersion));
    const findings = [
      invalid(version),
      failing(version, operators.items, context),
      updating(version, context),
      slow(version, operators.items, context),
      request(version, context),
      forced(version),
      oldRelease(version, context),
      hosted(version, context),
    ];
    return {
      summary: summarise(version),
      findings,
      gaps: [...needs(clusterVersion), ...staleStatus(version, clusterVersion.input)],
    };
  },
});

function about(version: ClusterVersion, condition?: Condition): { objects: Found["objects"]; evidence: Reported } {
  const own = condition && { condition: condition.type, reason: condition.reason, since: condition.lastTransitionTime };
  return { objects: [ref("ClusterVersion", version)], evidence: own ?? {} };
}

function summarise(version: ClusterVersion): string {
  const pending = pendingRequest(version);
  const applied = version.status.desired.version;
  const state = updateUnderWay(version) ? `updating to ${applied}` : `at ${applied}`;
  const faults = ["Invalid", "Failing"]
    .filter((type) => conditionAt(version, type, "True"))
    .map((type) => type.toLowerCase());
  return [state, ...faults, ...(pending ? [`${targetName(pending)} is requested`] : [])].join(", ");
}

function staleStatus({ metadata, status }: ClusterVersion, input: string): Gap[] {
  const isBlank = status.conditions.length === 0;
  if (status.observedGeneration >= metadata.generation && !isBlank) return [];
  const reason = isBlank
    ? "ClusterVersion reports no conditions"
    : `its status describes generation ${status.observedGeneration}, but its spec is at ${metadata.generation}`;
  const remedy =
    "Run again in a minute. If it stays so, look at the operator: oc -n openshift-cluster-version get pods";
  return [{ input, reason, remedy, decisive: true }];
}

function invalid(version: ClusterVersion): Found | undefined {
  const condition = conditionAt(version, "Invalid", "True");
  if (!condition) return undefined;
  return {
    code: "cluster-version/invalid",
    severity: "blocker",
    ...about(version, condition),
    message: `The ClusterVersion spec is invalid, so oc adm upgrade refuses any update: ${explanation(condition)}.`,
    remedy: "Withdraw a bad request with oc adm upgrade --clear, or fix the field: oc edit clusterversion version",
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
      : `Fix what it names; the condition then clears by itself. Start with: ${blamesHealth ? "oc get clusteroperators" : "oc describe clusterversion version"}`,
  };
}

function updating(version: ClusterVersion, { update }: Context): Found | undefined {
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
      remedy: "Follow it with: oc adm upgrade",
    };
  }
  return {
    code: "cluster-version/already-updating",
    severity: "blocker",
    ...about(version, progressing),
    // oc looks only at the condition, not at the history.
    links: progressing && { acceptedBy: "--allow-upgrade-with-warnings" },
    message: `The cluster is already updating (${progress}), and oc adm upgrade refuses to start another update.`,
    remedy: "Let it finish first. To judge the update that is running, run again without a target.",
  };
}

function slow(version: ClusterVersion, operators: readonly ClusterOperator[], { now }: Context): Found | undefined {
  const entry = updateUnderWay(version);
  if (!entry) return undefined;
  const elapsed = minutesSince(entry.startedTime, now);
  const usual = lastUpdateMinutes(version) ?? 60;
  const quietFor = Math.min(
    ...operators.map((operator) => minutesSince(conditionOf(operator, "Progressing")?.lastTransitionTime, now)),
  );
  const waiting = conditionAt(version, "Failing", "Unknown");
  if (!waiting && (elapsed <= usual + 10 || quietFor < 30)) return undefined;
  return {
    code: "cluster-version/update-slow",
    severity: "warning",
    objects: [ref("ClusterVersion", version)],
    message: `The update has run for ${duration(elapsed)}, where about ${duration(usual)} is usual${waiting ? `: ${explanation(waiting)}` : ""}.`,
    remedy: "See which operator it waits for: oc adm upgrade; oc get clusteroperators",
    evidence: { elapsedMinutes: wholeMinutes(elapsed), usualMinutes: wholeMinutes(usual) },
  };
}

function request(version: ClusterVersion, { update, now }: Context): Found | undefined {
  const pending = pendingRequest(version);
  if (!pending) return undefined;
  const name = targetName(pending);
  const startsByItself = "The request stays pending, so fixing what holds it back starts the update by itself.";
  const withdraw = "Unless it should start then, withdraw it first: oc adm upgrade --clear";
  const refusal = conditionAt(version, "ReleaseAccepted", "False");
  if (!refusal || (awaitsEtcdBackup(refusal) && minutesSince(refusal.lastTransitionTime, now) < 10)) {
    return {
      code: "cluster-version/request-pending",
      severity: "note",
      ...about(version, conditionOf(version, "ReleaseAccepted")),
      message: `An update to ${name} is requested and not yet accepted${refusal ? "; the cluster first takes an etcd backup" : ""}. ${startsByItself}`,
      remedy: withdraw,
    };
  }
  return {
    code: "cluster-version/request-refused",
    // Asking for another target replaces the request.
    severity: update.target?.stage === "planned" ? "warning" : "blocker",
    ...about(version, refusal),
    message: `The cluster has refused the update to ${name}: ${explanation(refusal)}. ${startsByItself}`,
    remedy: withdraw,
  };
}

function forced(version: ClusterVersion): Found | undefined {
  const wanted = version.spec.desiredUpdate;
  const pending = pendingRequest(version);
  if (!wanted?.force || !(pending || updateUnderWay(version))) return undefined;
  return {
    code: "cluster-version/request-forced",
    severity: "warning",
    ...about(version),
    message: `The update to ${targetName(wanted)} was requested with --force, so the cluster checks neither its signature nor its preconditions.`,
    remedy: pending
      ? "Withdraw it with oc adm upgrade --clear, and request it again without forcing."
      : "It has begun and cannot be withdrawn. Make sure that the image came from where you think.",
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
