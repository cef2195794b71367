// Findings as text: one alone, or an entry for all that share a cause.
import { groupAlike } from "../../engine/findings.ts";
import type { CheckResult, Finding, PastFinding, Report } from "../../report/report.ts";
import { groupBy } from "../../util/collections.ts";
import { count, listOf } from "../../util/wording.ts";
import { type Advice, adviceOn, asksForFix } from "../shared/advice.ts";
import { type FindingEntry, type ProblemEntry, subjectName, subjectOf } from "../shared/entries.ts";
import { likenessOf } from "../shared/likeness.ts";
import { type Labelled, labelOf } from "../shared/phrases.ts";
import type { Colour, Page } from "./page.ts";

/** Of a check's status, a finding's severity, or a verdict. */
export const colours: Record<CheckResult["status"] | Finding["severity"] | Report["verdict"], Colour> = {
  pass: "green",
  ready: "green",
  warn: "yellow",
  warning: "yellow",
  block: "red",
  blocker: "red",
  blocked: "red",
  unknown: "magenta",
  incomplete: "magenta",
  skipped: "dim",
  note: "dim",
};

/** One fault on five hundred nodes should not bury the other findings. */
const shownPerCode = 5;
const shownRows = 20;
const shownNames = 8;
const longestSymptom = 240;

function writeFinding(
  page: Page,
  finding: Labelled & Pick<Finding, "message" | "remedy" | "fixes" | "code" | "reminder">,
  indent = 4,
  withFix = asksForFix(finding),
): void {
  const { severity, message, code, waiver } = finding;
  page.text(`${message} [${code}]`, {
    indent,
    label: `${labelOf(finding)}: `,
    labelColour: waiver ? "dim" : colours[severity],
  });
  if (withFix && !waiver) writeFix(page, finding, indent + 2);
}

function writeFix(page: Page, finding: Pick<Finding, "severity" | "remedy" | "fixes">, indent: number): void {
  const advice = adviceOn(finding);
  const [command] = advice.flatMap(({ commands }) => commands);
  // A healthy cluster's report stays short.
  if (finding.severity === "note" && command) page.command("Do: ", command, indent);
  else writeAdvice(page, advice, indent);
}

export function writeAdvice(page: Page, advice: readonly Advice[], indent: number): void {
  for (const { label, text, commands, undo } of advice) {
    page.text(text, { indent, label: `${label}: `, labelColour: "bold", hanging: true });
    for (const command of commands) page.command("", command, indent + 2);
    if (undo.length > 0) page.text("Undo:", { indent, colour: "dim" });
    for (const command of undo) page.command("", command, indent + 2);
  }
}

/** A blocker is always named. Of the rest, a few will do. */
function namesOf(findings: readonly PastFinding[]): string {
  const names = [...new Set(findings.map(subjectName))];
  return listOf(names, findings.some(({ severity }) => severity === "blocker") ? names.length : shownNames);
}

export function writeEntry(page: Page, entry: FindingEntry, indent = 4, withFix = asksForFix(entry.lead)): void {
  const { lead, findings, table, hasOtherCommands } = entry;
  writeFinding(page, lead, indent, false);
  const inner = { indent: indent + 2 };
  const hasFigures = table !== undefined && table.columns.at(-1) !== "name" && lead.severity !== "note";
  if (hasFigures) {
    page.text(`${findings.length} like this:`, inner);
    const headings = table.columns.map((heading) => heading.toUpperCase());
    page.table(headings, table.rows.slice(0, shownRows), indent + 4);
  }
  const rest = findings.slice(hasFigures ? shownRows : 1);
  if (rest.length > 0) page.text(`${namesOf(rest)}.`, { ...inner, label: "Likewise " });
  if (!withFix) return;
  writeFix(page, lead, inner.indent);
  if (hasOtherCommands)
    page.text(`That is for ${subjectName(lead)}; --all has the fix of each.`, { ...inner, colour: "dim" });
}

/** Each with what it explains. With `all`, nothing is abridged. */
export function writeEntries(
  page: Page,
  entries: readonly (FindingEntry | ProblemEntry)[],
  all = false,
  indent = 4,
): void {
  for (const ofCode of groupBy(entries, ({ lead }) => `${lead.code} ${lead.severity}`).values()) {
    const shown = all ? ofCode : ofCode.slice(0, shownPerCode);
    const symptomsOf = (entry: FindingEntry | ProblemEntry): Finding[] =>
      "symptoms" in entry ? entry.symptoms.flatMap(({ findings }) => findings) : [];
    for (const entry of shown) {
      writeEntry(page, entry, indent);
      writeSymptoms(page, symptomsOf(entry), all, indent + 2);
    }
    const others = ofCode.slice(shown.length);
    const rest = others.flatMap(({ findings }) => findings);
    if (!rest[0]) continue;
    page.text(`${namesOf(rest)}. --all tells of each. [${rest[0].code}]`, {
      indent,
      label: `${count(rest.length, `more ${rest[0].severity}`)}: `,
      labelColour: colours[rest[0].severity],
    });
    writeSymptoms(page, others.flatMap(symptomsOf), all, indent + 2);
  }
}

/** A symptom has no fix of its own. Where they are many or long, their objects' names stand for them. */
function writeSymptoms(page: Page, symptoms: readonly Finding[], all: boolean, indent: number): void {
  const keyOf = (one: Finding): unknown => (all ? one : `${one.code} ${labelOf(one)} ${kindOf(one)}`);
  const kinds = [...groupBy(symptoms, keyOf).values()];
  for (const [first, ...others] of kinds) {
    const isTold = all || (kinds.length <= shownPerCode && first.message.length <= longestSymptom);
    const likewise = others.length > 0 ? ` Likewise ${namesOf(others)}.` : "";
    const text = isTold ? first.message + likewise : `${kindOf(first)} ${namesOf([first, ...others])}`;
    page.text(`${text} [${first.code}]`, {
      indent,
      label: `↳ ${labelOf(first)}: `,
      labelColour: colours[first.severity],
    });
  }
}

function kindOf(finding: Finding): string {
  const title = likenessOf(finding.code).title?.(finding.evidence);
  return `${title ? `${title}, on ` : ""}${subjectOf(finding).kind}`;
}

export function writeGone(page: Page, gone: readonly PastFinding[], all = false): void {
  for (const alike of groupAlike(gone)) {
    const shown = all ? alike : alike.slice(0, shownPerCode);
    for (const { severity, message, code } of shown)
      page.text(`${message} [${code}]`, { label: `gone ${severity}: `, labelColour: "green" });
    if (shown.length < alike.length) page.text(`Likewise ${namesOf(alike.slice(shown.length))}.`, { indent: 2 });
  }
  if (gone.length > 0) page.blank();
}
