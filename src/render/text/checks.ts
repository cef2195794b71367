// The checks as text: a line each with its findings below, or one line for all that have nothing more to say.
import { waivedIn } from "../../engine/findings.ts";
import type { CheckResult, Finding } from "../../report/report.ts";
import { groupBy } from "../../util/collections.ts";
import { count, listOf } from "../../util/wording.ts";
import { entriesOf, problemEntries } from "../shared/entries.ts";
import { marks } from "../shared/phrases.ts";
import { describeWaiver } from "../shared/waivers.ts";
import { colours, writeEntries, writeEntry } from "./findings.ts";
import { ownGapsOf, writeGaps, writeSharedGaps } from "./gaps.ts";
import type { Page } from "./page.ts";

const shownNotes = 3;

export interface Detail {
  /** Every finding and gap by itself, in full. */
  all?: boolean;
  /** Which of the checks that have nothing below their line share one. */
  folds?(check: CheckResult): boolean;
}

export function writeChecks(page: Page, checks: readonly CheckResult[], { all = false, folds }: Detail = {}): void {
  const problems = problemEntries(checks, all);
  const ownGaps = ownGapsOf(checks, all);
  const checkOf = new Map(checks.flatMap(({ id, findings }) => findings.map((finding) => [finding, id])));
  const hasMore = (check: CheckResult): boolean =>
    check.findings.length + (ownGaps.get(check)?.gaps.length ?? 0) > 0 || /block|warn/.test(check.status);
  const folded = checks.filter((check) => folds?.(check) && !hasMore(check));
  const listed = checks.filter((check) => !folded.includes(check));
  const width = Math.max(...listed.map(({ id }) => id.length));
  const remedies = new Set<string>();
  for (const check of listed) {
    const own = (finding: Finding): boolean => checkOf.get(finding) === check.id;
    const explainers = problems
      .filter(({ lead, symptoms }) => !own(lead) && symptoms.some((symptom) => own(symptom.lead)))
      .flatMap(({ lead }) => checkOf.get(lead) ?? []);
    const { gaps = [], toldBy = [] } = ownGaps.get(check) ?? {};
    writeSummary(page, check, width, [...explainers, ...toldBy]);
    writeEntries(
      page,
      problems.filter(({ lead }) => own(lead)),
      all,
    );
    writeWaived(page, waivedIn([check]), all);
    writeNotes(page, check, all);
    writeGaps(page, gaps, remedies);
  }
  writeFolded(page, folded);
  writeSharedGaps(
    page,
    checks.flatMap(({ gaps }) => gaps),
  );
}

/** `explainers` are the checks under which its findings or gaps are told. */
function writeSummary(
  page: Page,
  { id, status, summary, hidden }: CheckResult,
  width: number,
  explainers: string[],
): void {
  const see = explainers.length > 0 ? ` (see ${listOf([...new Set(explainers)])})` : "";
  const elsewhere = hidden?.blocker || hidden?.warning ? " (findings outside the namespace are not shown)" : "";
  const label = `${marks[status]} ${id.padEnd(width)}  `;
  page.text(summary + see + elsewhere, { label, labelColour: colours[status], hanging: true });
}

function writeFolded(page: Page, checks: readonly CheckResult[]): void {
  const words = { pass: "passed", unknown: "unknown", skipped: "skipped" } as const;
  for (const status of ["pass", "unknown", "skipped"] as const) {
    const ids = checks.filter((check) => check.status === status).map(({ id }) => id);
    const label = `${marks[status]} ${words[status]}: `;
    if (ids.length > 0) page.text(ids.join(", "), { label, labelColour: colours[status] });
  }
}

function writeNotes(page: Page, { findings }: CheckResult, all: boolean): void {
  const notes = findings.filter(({ severity, waiver }) => severity === "note" && !waiver);
  const entries = entriesOf(notes, all);
  const shown = all ? entries : entries.slice(0, shownNotes);
  for (const entry of shown) writeEntry(page, entry);
  const rest = entries.slice(shown.length).flatMap((entry) => entry.findings).length;
  if (rest > 0) page.text(`--all shows ${count(rest, "more note")}.`, { indent: 4, colour: "dim" });
}

/** Each waiver's findings, then its reason. */
function writeWaived(page: Page, findings: readonly Finding[], all: boolean): void {
  for (const group of groupBy(findings, ({ code, waiver }) => JSON.stringify([code, waiver])).values()) {
    writeEntries(page, entriesOf(group, all), all);
    if (group[0].waiver) page.text(describeWaiver(group[0].waiver), { indent: 6 });
  }
}
