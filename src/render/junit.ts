// A suite for each cluster and a case for each check, so that a CI system's history follows stable names.

import { type ExitPolicy, hasWarning } from "../engine/exit-codes.ts";
import { incompleteChecks } from "../engine/findings.ts";
import type { Fleet } from "../report/fleet.ts";
import type { CheckResult, Report } from "../report/report.ts";
import { commandLine } from "../util/wording.ts";
import { adviceLines, adviceOn } from "./shared/advice.ts";
import { describeUnseen, withOneDenial } from "./shared/denied.ts";
import { type Markup, markup } from "./shared/markup.ts";
import {
  describeHidden,
  describeUpdate,
  labelOf,
  remarksOn,
  stepLines,
  tallyOf,
  verdictWord,
} from "./shared/phrases.ts";
import { describeWaiver } from "./shared/waivers.ts";

interface Case {
  name: string;
  outcome: "passed" | "failure" | "error" | "skipped";
  message: string;
  details: string[];
}

interface Suite {
  name: string;
  properties: Record<string, string | null | undefined>;
  observedAt?: string;
  cases: Case[];
  output: string[];
}

export function renderJunit(report: Report, policy: ExitPolicy): string {
  return writeSuites([suiteOf(report.cluster.name, report, policy)]);
}

export function renderFleetJunit({ clusters }: Fleet, policy: ExitPolicy): string {
  return writeSuites(
    clusters.map(({ context, verdict, report, error }): Suite => {
      const message = error ?? "";
      const connection: Case = report
        ? { name: "connection", outcome: "passed", message, details: [] }
        : { name: "connection", outcome: "error", message, details: [message] };
      if (!report) return { name: context, properties: { verdict }, cases: [connection], output: [] };
      const suite = suiteOf(context, report, policy);
      return { ...suite, cases: [connection, ...suite.cases] };
    }),
  );
}

function suiteOf(name: string, report: Report, policy: ExitPolicy): Suite {
  const { cluster, target, verdict, checks, upgradeCommand, baseline } = report;
  return {
    name,
    properties: { verdict, version: cluster.version, target: target?.version ?? target?.image },
    observedAt: cluster.observedAt,
    cases: checks.map((check) => caseOf(check, policy, incompleteChecks(checks))),
    output: [
      `${cluster.name}  ${describeUpdate(report)}`,
      ...report.assumptions,
      ...remarksOn(report),
      ...(baseline?.gone ?? []).map(({ severity, message, code }) => `gone ${severity}: ${message} [${code}]`),
      ...stepLines(report),
      ...(upgradeCommand ? [`Start it with: ${commandLine(upgradeCommand)}`] : []),
      `${verdictWord(report)}: ${tallyOf(checks)}`,
    ],
  };
}

function caseOf(check: CheckResult, policy: ExitPolicy, incomplete: readonly string[]): Case {
  const findings = check.findings.flatMap((finding) => [
    `${labelOf(finding)}: ${finding.message} [${finding.code}]`,
    ...finding.causedBy.map((id) => `  Caused by: ${id}`),
    ...(finding.waiver ? [describeWaiver(finding.waiver)] : adviceLines(adviceOn(finding))).map((line) => `  ${line}`),
  ]);
  const gaps = withOneDenial(check.gaps).flatMap((gap) =>
    gap.decisive ? [`unknown: ${gap.reason}.`, `  Next: ${gap.remedy}`] : [`not seen: ${describeUnseen(gap)}.`],
  );
  const hidden = describeHidden([check]);
  return {
    name: check.id,
    outcome: outcomeOf(check, policy, incomplete),
    message: check.status === "unknown" ? `unknown: ${check.summary}` : check.summary,
    details: [check.summary, ...findings, ...gaps, ...(hidden ? [`Outside the namespace, not shown: ${hidden}.`] : [])],
  };
}

/** As the exit code, but for `--fail-on never`: that is how a pipeline leaves the failing to this file. */
function outcomeOf(
  check: CheckResult,
  { failOn, allowUnknown = [] }: ExitPolicy,
  incomplete: readonly string[],
): Case["outcome"] {
  const { id, status, hidden } = check;
  const warns = hasWarning(check) || hidden?.warning;
  if (status === "block" || (failOn === "warning" && warns)) return "failure";
  if (status === "unknown") return incomplete.includes(id) && !allowUnknown.includes(id) ? "error" : "skipped";
  return status === "skipped" ? "skipped" : "passed";
}

function amount(cases: readonly Case[], wanted: Case["outcome"]): number {
  return cases.filter(({ outcome }) => outcome === wanted).length;
}

function counts(cases: readonly Case[]): Markup {
  return markup`tests="${cases.length}" failures="${amount(cases, "failure")}" errors="${amount(cases, "error")}"`;
}

function lines(texts: readonly string[]): Markup[] {
  return texts.map((text) => markup`${text}\n`);
}

function writeSuites(suites: readonly Suite[]): string {
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="upgrade-preflight" ${counts(suites.flatMap(({ cases }) => cases))} time="0">
${suites.map(writeSuite)}</testsuites>
`.source;
}

function writeSuite({ name, properties, observedAt, cases, output }: Suite): Markup {
  const known = Object.entries(properties).filter(([, value]) => value);
  // Readers that follow Ant take no zone and no fraction.
  const timestamp = observedAt && markup` timestamp="${observedAt.slice(0, 19)}"`;
  return markup`  <testsuite name="${name}" ${counts(cases)} skipped="${amount(cases, "skipped")}" time="0"${timestamp}>
    <properties>
${known.map(([key, value]) => markup`      <property name="${key}" value="${value}"/>\n`)}    </properties>
${cases.map((one) => writeCase(name, one))}    <system-out>${lines(output)}</system-out>
  </testsuite>
`;
}

function writeCase(suite: string, { name, outcome, message, details }: Case): Markup {
  const output = markup`<system-out>${lines(details)}</system-out>`;
  const bodies: Record<Case["outcome"], Markup> = {
    passed: output,
    skipped: markup`<skipped message="${message}"/>${output}`,
    failure: markup`<failure type="blocked" message="${message}">${lines(details)}</failure>`,
    error: markup`<error type="incomplete" message="${message}">${lines(details)}</error>`,
  };
  return markup`    <testcase classname="upgrade-preflight.${suite}" name="${name}" time="0">
      ${bodies[outcome]}
    </testcase>
`;
}
