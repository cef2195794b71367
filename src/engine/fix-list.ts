// The fixes that lead towards a ready verdict: applied and judged again until nothing more clears.
import type { FixList } from "../report/fixes.ts";
import type { Finding } from "../report/report.ts";
import { groupBy } from "../util/collections.ts";
import { describeRef, findingsOf, incompleteChecks } from "./findings.ts";
import { combined, independent, type Judged, judgeChanged, objectsOf, type Risk, tryFixes } from "./fix-trials.ts";
import { fixOf, type Proposal } from "./fixes.ts";
import { findingsOfRehearsal, withRehearsedFixes } from "./rehearsed-fixes.ts";
import type { Question } from "./runner.ts";

export interface FixTerms {
  accept: Exclude<Risk, "manual">;
  /** The check that rehearses the rollout. */
  rehearsal: string;
  /** The warnings that are fixed like blockers, since a verdict of ready would not be sure with them. */
  mayStall(finding: Finding): boolean;
}

export interface ChosenFix {
  fix: Proposal;
  /** The ids of those that it clears. */
  findings: string[];
  rehearsed: boolean;
}

export interface Solution {
  chosen: ChosenFix[];
  /** The cluster as it would be judged after them. */
  after: Judged;
}

/** Each round uncovers what stood behind the last one's blockers. Fixes that undo each other would go on for ever. */
const mostRounds = 20;

export function solve(before: Judged, question: Question, terms: FixTerms): Solution {
  const chosen: ChosenFix[] = [];
  const byObject = new Map<string, ChosenFix>();
  let after = before;
  const allows = (fix: Proposal): boolean => !fix.charges?.length || fitQuotas([...chosen.map((one) => one.fix), fix]);
  for (let round = 0; round < mostRounds; round++) {
    const trials = tryFixes(after, question, toFix(after, terms), { upTo: terms.accept, firstOnly: true, allows });
    const working = trials.filter(({ clears, tried }) => clears && allows(tried));
    // The harmless ones go first, since they may make the others needless.
    const harmless = working.filter(({ tried }) => tried.risk === "none");
    const clearing = independent(harmless.length > 0 ? harmless : working);
    if (clearing.length === 0) break;
    const stalls = new Set(findingsOfRehearsal(after.report, terms.rehearsal));
    for (const { tried, finding } of clearing) {
      // An earlier one of this round may have taken the room. The next round then tries another fix.
      if (!allows(tried)) continue;
      // An object changes once, so that a script has one value to expect and one to put back.
      const earlier = objectsOf(tried).flatMap((object) => byObject.get(object) ?? [])[0];
      const entry = earlier ?? { fix: tried, findings: [], rehearsed: stalls.has(finding) };
      if (earlier) earlier.fix = combined(earlier.fix, tried);
      else chosen.push(entry);
      entry.findings = [...new Set([...entry.findings, finding.id])];
      for (const object of objectsOf(tried)) byObject.set(object, entry);
    }
    after = judgeChanged(
      before.view,
      question,
      chosen.map(({ fix }) => fix),
    );
  }
  return { chosen, after };
}

/** Replicas that each have room in a quota may not have it together. */
function fitQuotas(fixes: readonly Proposal[]): boolean {
  const charges = fixes.flatMap((fix) => fix.charges ?? []);
  const byLimit = groupBy(charges, ({ limit }) => `${describeRef(limit.quota)} ${limit.resource}`);
  return [...byLimit.values()].every((own) => own.reduce((sum, { amount }) => sum + amount, 0) <= own[0].limit.spare);
}

/** The symptom of a blocker goes with its cause, so nothing is changed for its sake. */
function toFix({ report: { checks } }: Judged, { mayStall }: FixTerms): Finding[] {
  const blockers = findingsOf(checks, "blocker");
  const ids = new Set(blockers.map(({ id }) => id));
  const all = [...blockers, ...findingsOf(checks, "warning").filter(mayStall)];
  return all.filter(({ causedBy }) => !causedBy.some((id) => ids.has(id)));
}

export function fixListOf(
  { report }: Judged,
  { chosen, after }: Solution,
  question: Question,
  terms: FixTerms,
): FixList {
  const { checks, verdict } = withRehearsedFixes(after, question, terms.rehearsal);
  return {
    schemaVersion: 1,
    cluster: report.cluster,
    target: report.target,
    unresolvedTarget: report.unresolvedTarget,
    assumptions: report.assumptions,
    leftOut: report.leftOut,
    verdict: report.verdict,
    verdictAfter: verdict,
    fixes: chosen.map(({ fix, findings, rehearsed }) => ({
      ...fixOf(fix, question.clusterFlags),
      rehearsed,
      findings,
    })),
    left: findingsOf(checks, "blocker"),
    mayStall: findingsOf(checks, "warning").filter(terms.mayStall),
    unknown: checks.filter(({ id }) => incompleteChecks(checks).includes(id)).map(({ id, gaps }) => ({ id, gaps })),
  };
}
