// A report in which each stall offers first the least risky fix that clears it, and none that does not.
import type { Finding, Fix, Report } from "../report/report.ts";
import { groupBy } from "../util/collections.ts";
import { isFollowed } from "./changed-inputs.ts";
import { type Judged, riskRank, type Trial, tryFixes } from "./fix-trials.ts";
import { fixOf, manual, ocOn, proseOf } from "./fixes.ts";
import type { Question } from "./runner.ts";

/** The findings of the check that rehearses the rollout, whose fixes can therefore be rehearsed too. */
export function findingsOfRehearsal({ checks }: Report, checkId: string): Finding[] {
  return checks.find(({ id }) => id === checkId)?.findings ?? [];
}

export function withRehearsedFixes(judged: Judged, question: Question, checkId: string): Report {
  const { report } = judged;
  const stalls = findingsOfRehearsal(report, checkId).filter(({ severity, waiver }) => severity !== "note" && !waiver);
  const trials = groupBy(tryFixes(judged, question, stalls, { upTo: "manual" }), ({ finding }) => finding);
  function rehearsed(finding: Finding): Finding {
    const own = trials.get(finding);
    if (!own) return finding;
    const fixes = fixesLeft(judged, own, question.clusterFlags);
    return { ...finding, remedy: proseOf(fixes), fixes };
  }
  return { ...report, checks: report.checks.map((check) => ({ ...check, findings: check.findings.map(rehearsed) })) };
}

function fixesLeft({ proposals }: Judged, trials: [Trial, ...Trial[]], flags: readonly string[]): Fix[] {
  const [{ finding }] = trials;
  const proven = trials
    .filter(({ clears }) => clears)
    .map(({ tried }) => ({ ...fixOf(tried, flags), rehearsed: true }))
    .sort((a, b) => riskRank(a.risk) - riskRank(b.risk));
  const decided = trials.filter(({ clears, offered }) => clears || isFollowed(offered));
  const others = (proposals.get(finding.id) ?? []).filter((fix) => !decided.some(({ offered }) => offered === fix));
  if (proven.length + others.length > 0) return [...proven, ...others.map((fix) => fixOf(fix, flags))];
  const look = finding.objects.slice(0, 1).map((object) => ocOn("describe", object));
  return [fixOf(manual("Take it to its owner, since no usual change clears it in the rehearsal", ...look), flags)];
}
