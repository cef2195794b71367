// Folds symptoms under their root causes, for every format to show alike.

import type { CheckResult, Finding } from "../report/report.ts";
import { groupBy } from "../util/collections.ts";

export interface Problem {
  root: Finding;
  /** All that it explains, directly or not. One with several causes is under the first alone. */
  symptoms: Finding[];
  /** The worst among them all. */
  severity: "blocker" | "warning";
}

/**
 * Every blocker and warning that is not waived, once, with the thing to fix first at the front. A cause that is waived,
 * or is not among `checks`, folds nothing.
 */
export function problemsIn(checks: readonly Pick<CheckResult, "findings">[]): Problem[] {
  const alarms = checks.flatMap(({ findings }) =>
    findings.filter(({ severity, waiver }) => severity !== "note" && !waiver),
  );
  const byId = new Map(alarms.map((finding) => [finding.id, finding]));
  const rootOf = (finding: Finding, path: readonly Finding[] = []): Finding => {
    const [cause] = finding.causedBy.flatMap((id) => byId.get(id) ?? []);
    return cause && !path.includes(cause) ? rootOf(cause, [...path, finding]) : finding;
  };
  const problems = [...groupBy(alarms, (finding) => rootOf(finding))].map(
    ([root, members]): Problem => ({
      root,
      symptoms: members.filter((member) => member !== root),
      severity: members.some(({ severity }) => severity === "blocker") ? "blocker" : "warning",
    }),
  );
  const blocks = ({ severity }: Problem): number => Number(severity === "blocker");
  return problems.sort((a, b) => blocks(b) - blocks(a) || b.symptoms.length - a.symptoms.length);
}
