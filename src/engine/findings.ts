// Questions about a report's findings and checks, which the runner and every format ask alike.
import type { CheckResult, Finding, Gap, Severity } from "../report/report.ts";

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

/** The checks that keep the verdict from being ready without blocking it. */
export function unknownEssentials(checks: readonly CheckResult[]): string[] {
  return checks.filter((check) => check.essential && check.status === "unknown").map((check) => check.id);
}
