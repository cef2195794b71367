import page from "../docs/checks/operators.md";
import { type ClusterOperator, operatorVersion } from "../src/cluster/inputs/operators.ts";
import { type Condition, conditionAt, conditionOf, minutesSince, nameOf } from "../src/cluster/meta.ts";
import { type Context, defineCheck, needsSome, ref, unknown, wholeMinutes } from "../src/engine/check.ts";
import { code, type Observation } from "../src/engine/codes.ts";
import type { Fault } from "../src/engine/faults.ts";
import { manual, type Remedy } from "../src/engine/fixes.ts";
import { eachComplaint } from "../src/engine/subjects.ts";
import { missingPodsIn } from "../src/platform/control-plane/static-pods.ts";
import { oc } from "../src/platform/oc.ts";
import { wholeComplaint } from "../src/platform/operators/complaints.ts";
import {
  awaitedOperators,
  faultsOf,
  isHealthy,
  type OperatorFault,
  severityAfter,
} from "../src/platform/operators/health.ts";
import { updateUnderWay } from "../src/platform/release/update-state.ts";
import { count, duration, explanation } from "../src/util/wording.ts";
import { restartKubelet } from "./static-pods/restart-kubelet.ts";

type Lasting = { since: string; minutes: number | null; reason: string | null; says: string };
const shows: Fault[] = ["operator-down", "operator-unsettled"];
const symptomOf: Fault[] = ["node-failing", "operand-down", "guard-down", "pod-trouble", "pool-stopped"];

export const codes = {
  "operators/unavailable": code<Lasting>({ shows, symptomOf, parts: eachComplaint("Available") }),
  "operators/degraded": code<Lasting>({ shows, symptomOf, parts: eachComplaint("Degraded") }),
  "operators/progressing": code<Lasting>({
    shows: ["operator-unsettled"],
    symptomOf,
    parts: eachComplaint("Progressing"),
  }),
  "operators/wrong-version": code<{ version: string | null; expected: string }>(),
};
type Found = Observation<typeof codes>;

export const operatorsCheck = defineCheck({
  id: "operators",
  essential: true,
  page,
  inputs: ["operators", "clusterVersion"],
  codes,
  run({ operators, clusterVersion }, context) {
    const all = operators.items;
    if (all.length === 0) return unknown("no operators were read", needsSome(operators));
    const [version] = clusterVersion.items;
    const updating = version !== undefined && updateUnderWay(version) !== undefined;
    const desired = version?.status.desired.version;
    const inRelease = awaitedOperators(all, version);
    const behind = desired ? inRelease.filter((operator) => operatorVersion(operator) !== desired) : [];
    const findings = [
      ...all.flatMap((operator) => {
        const found = isHealthy(operator)
          ? [progressing(operator, updating, context) ?? []].flat()
          : faultsOf(operator).map((fault) => faulty(operator, fault, inRelease.includes(operator), context));
        return inRelease.includes(operator) ? found : found.map(notAwaited);
      }),
      ...(updating ? [] : behind.map((operator) => wrongVersion(operator, desired ?? ""))),
    ];
    const unhealthy = all.length - all.filter(isHealthy).length;
    const health =
      unhealthy > 0
        ? `${unhealthy} of ${all.length} unavailable or degraded`
        : `${count(all.length, "operator")} available, none degraded`;
    const summary = updating ? `${health}; ${inRelease.length - behind.length} at ${desired}` : health;
    return { summary, findings, gaps: needsSome(operators) };
  },
});

function notAwaited(finding: Found): Found {
  const message = `${finding.message} The release does not manage it, so no update waits for it.`;
  return { ...finding, severity: "note", message };
}

function why(condition: Condition | undefined): string {
  if (!condition) return "it does not report this condition";
  return explanation({ message: wholeComplaint(condition), reason: condition.reason });
}

function remedyFor(operator: ClusterOperator, condition: Condition | undefined): Remedy {
  const { namespace, node } = missingPodsIn(condition?.message)[0] ?? {};
  if (!namespace || !node)
    return [manual("Fix what it reports. For the whole message", oc`describe clusteroperator ${nameOf(operator)}`)];
  return [restartKubelet(node, `The kubelet on ${node} did not start the new static pod in ${namespace}. `)];
}

function faulty(
  operator: ClusterOperator,
  fault: OperatorFault,
  isAwaited: boolean,
  { now, settings }: Context,
): Found {
  const condition = conditionOf(operator, fault === "unavailable" ? "Available" : "Degraded");
  const since = condition ? condition.lastTransitionTime : operator.metadata.creationTimestamp;
  const minutes = minutesSince(since, now);
  const severity = severityAfter(minutes, settings.operatorToleranceMinutes[fault]);
  const node = missingPodsIn(condition?.message)[0]?.node;
  const state = condition?.status === "Unknown" ? `reported ${condition.type}=Unknown` : `been ${fault}`;
  return {
    code: fault === "unavailable" ? "operators/unavailable" : "operators/degraded",
    severity,
    objects: [ref("ClusterOperator", operator), ...(node ? [{ kind: "Node", name: node }] : [])],
    message: `${nameOf(operator)} has ${state} for ${duration(minutes)}: ${why(condition)}.${isAwaited && severity === "blocker" ? " An update waits at this operator until it recovers." : ""}`,
    remedy: remedyFor(operator, condition),
    evidence: { since, minutes: wholeMinutes(minutes), reason: condition?.reason ?? null, says: why(condition) },
  };
}

function progressing(operator: ClusterOperator, updating: boolean, { now }: Context): Found | undefined {
  const condition = conditionAt(operator, "Progressing", "True");
  if (!condition) return undefined;
  const minutes = minutesSince(condition.lastTransitionTime, now);
  const stuck = minutes >= (nameOf(operator) === "machine-config" ? 90 : 30);
  if (updating && !stuck) return undefined;
  return {
    code: "operators/progressing",
    // The cluster-version operator ignores Progressing, so it never blocks.
    severity: stuck ? "warning" : "note",
    objects: [ref("ClusterOperator", operator)],
    message: `${nameOf(operator)} has been progressing for ${duration(minutes)}: ${why(condition)}.`,
    links: { sharedCause: `progressing ${nameOf(operator)}` },
    remedy: stuck ? remedyFor(operator, condition) : "Let its rollout finish.",
    evidence: {
      since: condition.lastTransitionTime,
      minutes: wholeMinutes(minutes),
      reason: condition.reason,
      says: why(condition),
    },
  };
}

function wrongVersion(operator: ClusterOperator, desired: string): Found {
  const version = operatorVersion(operator);
  return {
    code: "operators/wrong-version",
    severity: "warning",
    objects: [ref("ClusterOperator", operator)],
    message: `${nameOf(operator)} reports ${version ? `version ${version}` : "no version"} on a cluster at ${desired}. An update waits for every operator to report the new version.`,
    remedy: [
      manual(
        "Check that the operator runs, and that no override holds it back",
        oc`describe clusteroperator ${nameOf(operator)}`,
      ),
    ],
    evidence: { version: version ?? null, expected: desired },
  };
}
