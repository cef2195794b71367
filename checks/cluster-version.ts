import page from "../docs/checks/cluster-version.md";
import type { ClusterVersion } from "../src/cluster/inputs/cluster-version.ts";
import type { ClusterOperator } from "../src/cluster/inputs/operators.ts";
import { type Condition, conditionAt, conditionOf, minutesSince } from "../src/cluster/meta.ts";
import type { Reading } from "../src/cluster/reading.ts";
import { type Context, defineCheck, needs, type Observation, ref, unknown, wholeMinutes } from "../src/engine/check.ts";
import { blamedIn, isHealthy, severityAfter } from "../src/platform/operators/health.ts";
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

export const clusterVersionCheck = defineCheck({
  id: "cluster-version",
  essential: true,
  page,
  inputs: ["clusterVersion", "operators"],
  run({ clusterVersion, operators }, context) {
    const [version] = clusterVersion.items;
    if (!version) return unknown("ClusterVersion was not read", needs(clusterVersion));
    const findings = [
      ...invalid(version),
      ...failing(version, operators, context),
      ...updating(version, context),
      ...slow(version, operators.items, context),
      ...request(version, context),
      ...forced(version),
      ...circumstances(version, context),
    ];
    return {
      summary: summarise(version),
      findings,
      gaps: [...needs(clusterVersion), ...staleStatus(version, clusterVersion.input)],
    };
  },
});

function about(version: ClusterVersion, condition?: Condition): Pick<Observation, "objects" | "evidence"> {
  const evidence = condition
    ? { condition: condition.type, reason: condition.reason, since: condition.lastTransitionTime }
    : {};
  return { objects: [ref("ClusterVersion", version)], evidence };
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

function invalid(version: ClusterVersion): Observation[] {
  const condition = conditionAt(version, "Invalid", "True");
  if (!condition) return [];
  return [
    {
      code: "cluster-version/invalid",
      severity: "blocker",
      ...about(version, condition),
      message: `The ClusterVersion spec is invalid, so oc adm upgrade refuses any update: ${explanation(condition)}.`,
      remedy: "Withdraw a bad request with oc adm upgrade --clear, or mend the field: oc edit clusterversion version",
    },
  ];
}

function failing(
  version: ClusterVersion,
  operators: Reading<ClusterOperator>,
  { now, update, settings }: Context,
): Observation[] {
  const condition = conditionAt(version, "Failing", "True");
  if (!condition) return [];
  const minutes = minutesSince(condition.lastTransitionTime, now);
  const running = update.target?.stage === "under-way";
  const blamesOperators = /^ClusterOperators?(NotAvailable|Degraded)/.test(condition.reason);
  const blamed = blamedIn(condition, operators.items);
  const recovered = blamesOperators && blamed.length > 0 && blamed.every(isHealthy);
  const effect = running ? "The update waits until this clears" : "oc adm upgrade refuses to start while it is";
  return [
    {
      code: "cluster-version/failing",
      // Mid-update it turns True the moment that an operator blinks. For a degraded one it has waited 40 minutes.
      severity:
        running && !/Degraded/.test(condition.reason)
          ? severityAfter(minutes, settings.operatorToleranceMinutes.unavailable)
          : "blocker",
      ...about(version, condition),
      message: `The cluster has been Failing for ${duration(minutes)}: ${explanation(condition)}. ${effect}.`,
      remedy: recovered
        ? "The operators that it blames have since recovered. Wait a few minutes for the condition to clear, and run again."
        : `Mend what it names; the condition then clears by itself. Start with: ${blamesOperators ? "oc get clusteroperators" : "oc describe clusterversion version"}`,
    },
  ];
}

function updating(version: ClusterVersion, { update }: Context): Observation[] {
  const progressing = conditionAt(version, "Progressing", "True");
  const stage = update.target?.stage;
  if (!progressing && !updateUnderWay(version)) return [];
  const progress = progressing ? explanation(progressing) : `${version.status.desired.version} is partly applied`;
  if (stage === "under-way" || stage === "requested") {
    return [
      {
        code: "cluster-version/updating",
        severity: "note",
        ...about(version, progressing),
        message: `An update is under way: ${progress}.`,
        remedy: "Follow it with: oc adm upgrade",
      },
    ];
  }
  return [
    {
      code: "cluster-version/already-updating",
      severity: "blocker",
      ...about(version, progressing),
      message: `The cluster is already updating (${progress}), and oc adm upgrade refuses to start another update.`,
      remedy: "Let it finish first. To judge the update that is running, run again without a target.",
    },
  ];
}

function slow(version: ClusterVersion, operators: readonly ClusterOperator[], { now }: Context): Observation[] {
  const entry = updateUnderWay(version);
  if (!entry) return [];
  const elapsed = minutesSince(entry.startedTime, now);
  const usual = lastUpdateMinutes(version) ?? 60;
  const quietFor = Math.min(
    ...operators.map((operator) => minutesSince(conditionOf(operator, "Progressing")?.lastTransitionTime, now)),
  );
  const waiting = conditionAt(version, "Failing", "Unknown");
  if (!waiting && (elapsed <= usual + 10 || quietFor < 30)) return [];
  return [
    {
      code: "cluster-version/update-slow",
      severity: "warning",
      objects: [ref("ClusterVersion", version)],
      message: `The update has run for ${duration(elapsed)}, where about ${duration(usual)} is usual${waiting ? `: ${explanation(waiting)}` : ""}.`,
      remedy: "See which operator it waits for: oc adm upgrade; oc get clusteroperators",
      evidence: { elapsedMinutes: wholeMinutes(elapsed), usualMinutes: wholeMinutes(usual) },
    },
  ];
}

function request(version: ClusterVersion, { update, now }: Context): Observation[] {
  const pending = pendingRequest(version);
  if (!pending) return [];
  const name = targetName(pending);
  const startsByItself = "The request stays pending, so fixing what holds it back starts the update by itself.";
  const withdraw = "Unless it should start then, withdraw it first: oc adm upgrade --clear";
  const refusal = conditionAt(version, "ReleaseAccepted", "False");
  if (!refusal || (awaitsEtcdBackup(refusal) && minutesSince(refusal.lastTransitionTime, now) < 10)) {
    return [
      {
        code: "cluster-version/request-pending",
        severity: "note",
        ...about(version, conditionOf(version, "ReleaseAccepted")),
        message: `An update to ${name} is requested and not yet accepted${refusal ? "; the cluster first takes an etcd backup" : ""}. ${startsByItself}`,
        remedy: withdraw,
      },
    ];
  }
  return [
    {
      code: "cluster-version/request-refused",
      // Asking for another target replaces the request.
      severity: update.target?.stage === "planned" ? "warning" : "blocker",
      ...about(version, refusal),
      message: `The cluster has refused the update to ${name}: ${explanation(refusal)}. ${startsByItself}`,
      remedy: withdraw,
    },
  ];
}

function forced(version: ClusterVersion): Observation[] {
  const wanted = version.spec.desiredUpdate;
  const pending = pendingRequest(version);
  if (!wanted?.force || !(pending || updateUnderWay(version))) return [];
  return [
    {
      code: "cluster-version/request-forced",
      severity: "warning",
      ...about(version),
      message: `The update to ${targetName(wanted)} was requested with --force, so the cluster checks neither its signature nor its preconditions.`,
      remedy: pending
        ? "Withdraw it with oc adm upgrade --clear, and request it again without forcing."
        : "It has begun and cannot be withdrawn. Make sure that the image came from where you think.",
    },
  ];
}

function circumstances(version: ClusterVersion, context: Context): Observation[] {
  const findings: Observation[] = [];
  if (!atLeast(context.version, 4, 12)) {
    findings.push({
      code: "cluster-version/old-release",
      severity: "note",
      ...about(version),
      message: `These checks are made for 4.12 and later; ${context.version} may have rules that they do not know.`,
      remedy: "Also follow that release's own update guide.",
    });
  }
  if (context.topology === "External") {
    findings.push({
      code: "cluster-version/hosted",
      severity: "note",
      ...about(version),
      message: "The control plane is hosted, and cannot be seen from here.",
      remedy:
        "Start the update on the management cluster: set the release of the HostedCluster, then of each NodePool.",
    });
  }
  return findings;
}
