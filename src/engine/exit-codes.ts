import type { CheckResult, Report } from "../report/report.ts";
import { incompleteChecks } from "./findings.ts";

export const exitCodes = {
  ready: 0,
  couldNotRun: 1,
  blocked: 2,
  incomplete: 3,
  pauseHeld: 4,
  timedOut: 5,
  hungUp: 129,
  interrupted: 130,
  pipeClosed: 141,
  terminated: 143,
} as const;

export const failOnLevels = ["blocker", "warning", "never"] as const;

export interface ExitPolicy {
  failOn: (typeof failOnLevels)[number];
  allowUnknown?: readonly string[];
}

export function hasWarning({ findings }: Pick<CheckResult, "findings">): boolean {
  return findings.some(({ severity, waiver }) => severity === "warning" && !waiver);
}

export function exitCodeOf(
  { verdict, checks }: Pick<Report, "verdict" | "checks">,
  { failOn, allowUnknown = [] }: ExitPolicy,
): number {
  if (failOn === "never") return exitCodes.ready;
  if (verdict === "blocked" || (failOn === "warning" && checks.some(hasWarning))) return exitCodes.blocked;
  const unaccepted = incompleteChecks(checks).some((id) => !allowUnknown.includes(id));
  return unaccepted ? exitCodes.incomplete : exitCodes.ready;
}
