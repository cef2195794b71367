// Tries fixes on a copy of the snapshot. One judgement tries a fix of every finding at once.
import type { Finding, Fix, Report } from "../report/report.ts";
import { groupBy } from "../util/collections.ts";
import { withoutFullStop } from "../util/wording.ts";
import { withChanges } from "./changed-inputs.ts";
import { describeRef } from "./findings.ts";
import type { Change, Proposal, ProposalsById } from "./fixes.ts";
import { type Question, report, type View, viewOf } from "./runner.ts";

export type Risk = Fix["risk"];

/** A report, with what it was made from and the typed values behind its fixes. */
export interface Judged {
  view: View;
  report: Report;
  proposals: ProposalsById;
}

export interface Trial {
  finding: Finding;
  offered: Proposal;
  /** What was offered, and whatever more it took. */
  tried: Proposal;
  attempts: number;
  /** Undefined if it was not tried. */
  clears?: boolean;
}

/** A budget that is relaxed for one node's drain may hold the next one's, so a fix is taken further this often. */
const mostAttempts = 8;

export function riskRank(risk: Risk): number {
  return { none: 0, downtime: 1, manual: 2 }[risk];
}

export function judge(view: View, question: Question): Judged {
  const proposals: ProposalsById = new Map();
  return { view, report: report(view, question, proposals), proposals };
}

export function judgeChanged(view: View, question: Question, fixes: readonly Proposal[]): Judged {
  const changes = fixes.flatMap((fix) => [...changesOf(fix), ...(fix.effects ?? [])]);
  const inputs = withChanges(view.inputs, changes, view.observedAt);
  const changed = viewOf({ ...view, inputs }, question);
  return judge({ ...changed, context: { ...changed.context, follows: view.context } }, question);
}

function changesOf({ changes = [] }: Proposal): readonly Change[] {
  return changes;
}

export function objectsOf(fix: Proposal): string[] {
  return [...new Set(changesOf(fix).map(({ object }) => describeRef(object)))];
}

function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** Both as one fix, which leads from what the first saw to what the second wants. */
export function combined(first: Proposal, second: Proposal): Proposal {
  const fieldOf = ({ object, path }: Change): string => JSON.stringify([describeRef(object), path]);
  const byField = [...groupBy([first, second].flatMap(changesOf), fieldOf).values()];
  const replaces = byField.length === changesOf(second).length || first.title === second.title;
  return {
    ...first,
    title: replaces ? second.title : `${withoutFullStop(first.title)}. ${second.title}`,
    risk: riskRank(first.risk) > riskRank(second.risk) ? first.risk : second.risk,
    effects: [first, second].flatMap(({ effects = [] }) => effects),
    charges: [first, second].flatMap(({ charges = [] }) => charges),
    changes: byField
      .map(([earlier, later = earlier]) => ({ ...earlier, wanted: later.wanted }))
      .filter(({ seen, wanted }) => !isSame(seen, wanted)),
  };
}

interface Terms {
  /** The greatest risk that is tried. */
  upTo: Risk;
  /** A finding's other fixes are left untried once one clears it. */
  firstOnly?: true;
  /** Those that it refuses are not tried. */
  allows?(fix: Proposal): boolean;
}

/** Each finding's fixes that change something, the least risky first. */
export function tryFixes(before: Judged, question: Question, findings: readonly Finding[], terms: Terms): Trial[] {
  const trials = findings.flatMap((finding) =>
    changingFixes(before, finding, terms).map((offered): Trial => ({ finding, offered, tried: offered, attempts: 0 })),
  );
  let waiting = trials;
  while (waiting.length > 0) {
    const batch = independent(waiting);
    const after = judgeChanged(
      before.view,
      onlyAbout(question, before.report, batch),
      batch.map(({ tried }) => tried),
    );
    const remnantOf = remnants(before.report, after.report);
    for (const trial of batch) {
      const remnant = remnantOf(trial.finding);
      const further = remnant && furtherFix(trial, before, changingFixes(after, remnant, terms));
      if (further && ++trial.attempts < mostAttempts) trial.tried = further;
      else trial.clears = !remnant;
    }
    const cleared = groupBy(
      trials.filter(({ clears }) => clears),
      ({ finding }) => finding,
    );
    // A second way to change the same object is of no use once a less risky one works.
    const isOutdone = ({ finding, offered }: Trial): boolean =>
      cleared.get(finding)?.some(({ tried }) => terms.firstOnly || isSame(objectsOf(tried), objectsOf(offered))) ??
      false;
    waiting = waiting.filter((trial) => trial.clears === undefined && !isOutdone(trial));
  }
  return trials;
}

function changingFixes({ proposals }: Judged, { id }: Finding, { upTo, allows = () => true }: Terms): Proposal[] {
  return (proposals.get(id) ?? [])
    .filter((fix) => changesOf(fix).length > 0 && !fix.elsewhere && riskRank(fix.risk) <= riskRank(upTo))
    .filter(allows)
    .sort((a, b) => riskRank(a.risk) - riskRank(b.risk));
}

/** The next trial of each finding, but no two that change the same object. */
export function independent(trials: readonly Trial[]): Trial[] {
  const taken = new Set<string>();
  return [...groupBy(trials, ({ finding }) => finding).values()].flatMap(([next]) => {
    const objects = objectsOf(next.tried);
    if (objects.some((object) => taken.has(object))) return [];
    for (const object of objects) taken.add(object);
    return next;
  });
}

/** Only the checks that made the findings have to run again. */
function onlyAbout(question: Question, { checks }: Report, trials: readonly Trial[]): Question {
  const tried = new Set(trials.map(({ finding }) => finding));
  const ids = checks.filter(({ findings }) => findings.some((finding) => tried.has(finding))).map(({ id }) => id);
  return { ...question, checks: question.checks.filter(({ id }) => ids.includes(id)) };
}

/** What is left of a finding: itself, or a new one about its object, as when a certain stall becomes a possible one. */
function remnants(before: Report, after: Report): (finding: Finding) => Finding | undefined {
  const alarmsIn = ({ checks }: Report): Finding[] =>
    checks.flatMap(({ findings }) => findings).filter(({ severity }) => severity !== "note");
  const subjectOf = ({ objects }: Finding): string => objects.slice(0, 1).map(describeRef).join();
  const known = new Set(alarmsIn(before).map(({ id }) => id));
  const bySubject = groupBy(alarmsIn(after), subjectOf);
  return (finding) => bySubject.get(subjectOf(finding))?.find(({ id }) => id === finding.id || !known.has(id));
}

/** The fix taken further on its own objects, by one of those that the remnant offers. */
function furtherFix({ finding, tried }: Trial, before: Judged, offers: readonly Proposal[]): Proposal | undefined {
  const objects = objectsOf(tried);
  const alternatives = before.proposals.get(finding.id) ?? [];
  const further = offers.find(
    (fix) =>
      objectsOf(fix).every((object) => objects.includes(object)) &&
      // What a script could do must not grow into something that needs a person.
      (fix.risk !== "manual" || tried.risk === "manual") &&
      // Those get a trial of their own.
      !alternatives.some(({ changes }) => isSame(changes, fix.changes)),
  );
  const next = further && combined(tried, further);
  return next && changesOf(next).length > 0 && !isSame(next.changes, tried.changes) ? next : undefined;
}
