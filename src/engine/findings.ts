// Questions about a report's findings and checks, which the runner and every format ask alike.
import type { CheckResult, Finding, Gap, ObjectRef, Severity } from "../report/report.ts";
import { groupBy } from "../util/collections.ts";

/** Such as `Pod shop/db-0`. */
export function describeRef({ kind, namespace, name }: ObjectRef): string {
  return `${kind} ${namespace ? `${namespace}/` : ""}${name}`;
}

/** A finding's id starts with its code. */
export function codeIn(codeOrId: string): string {
  return codeOrId.split(":")[0] ?? "";
}

/** Those of one code and severity, together. */
export function groupAlike<T extends Pick<Finding, "code" | "severity">>(findings: readonly T[]): [T, ...T[]][] {
  return [...groupBy(findings, ({ code, severity }) => `${code} ${severity}`).values()];
}

/** The worst is lowest. */
export function severityRank(level: Severity): number {
  return { blocker: 0, warning: 1, note: 2 }[level];
}

/** Those that count: waived ones are left out. */
export function findingsOf(checks: readonly CheckResult[], level: Severity): Finding[] {
  return checks.flatMap((check) => check.findings.filter((found) => found.severity === level && !found.waiver));
}

/** Only then does the lack of a finding prove anything. */
export function sawAll(check?: {
  status: string;
  gaps: readonly Pick<Gap, "decisive">[];
  stoppedShort?: true;
}): boolean {
  if (!check || check.status === "skipped" || check.stoppedShort) return false;
  return !check.gaps.some(({ decisive }) => decisive);
}

export function waivedIn(checks: readonly Pick<CheckResult, "findings">[]): Finding[] {
  return checks.flatMap(({ findings }) => findings.filter(({ waiver }) => waiver));
}

export function hasLostRead({ gaps }: CheckResult): boolean {
  return gaps.some(({ transient }) => transient);
}

/** Whether it keeps the verdict from being ready, without blocking it. */
export function makesIncomplete(check: CheckResult): boolean {
  const sawOnlySome = check.gaps.some(({ decisive, namespacesOnly }) => decisive && namespacesOnly);
  return check.status === "unknown" && (check.essential || hasLostRead(check) || sawOnlySome);
}

/** Where no check could tell anything, the advisory ones count too: nothing at all is no "ready". */
export function incompleteChecks(checks: readonly CheckResult[]): string[] {
  const ran = checks.filter(({ status }) => status !== "skipped");
  return (ran.every(({ status }) => status === "unknown") ? ran : ran.filter(makesIncomplete)).map(({ id }) => id);
}
