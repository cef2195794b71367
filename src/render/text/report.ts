import { describeRef, incompleteChecks } from "../../engine/findings.ts";
import type { CheckResult, Finding, Report } from "../../report/report.ts";
import { commandLine, count } from "../../util/wording.ts";
import { type ProblemEntry, problemEntries, subjectOf } from "../shared/entries.ts";
import {
  describeAim,
  describeComparison,
  describeNodes,
  describeUpdate,
  type Heading,
  scopeRemarks,
  tallyOf,
  verdictWord,
} from "../shared/phrases.ts";
import { waiverRemarks } from "../shared/waivers.ts";
import { type Detail, writeChecks } from "./checks.ts";
import { colours, writeGone } from "./findings.ts";
import { Page, type Terminal } from "./page.ts";

const screenRows = 24;

/** What the flags said that a report does not record. */
export interface Invocation {
  allowUnknown?: readonly string[];
}

/** A check keeps a line of its own for as long as the report fits on a screen. The advisory ones give way first. */
export function renderText(report: Report, terminal: Terminal, invocation: Invocation = {}): string {
  const problems = problemEntries(report.checks);
  const pageWith = (detail: Detail): Page => writeReport(new Page(terminal), report, problems, invocation, detail);
  if (terminal.all) return pageWith({ all: true }).toString();
  const ran = report.checks.length - report.leftOut.length;
  // Folding so few would save nothing, and whoever chose them wants their figures.
  if (ran <= 4) return pageWith({}).toString();
  for (const folds of [() => false, ({ essential }: CheckResult) => !essential]) {
    const page = pageWith({ folds });
    if (page.height() <= screenRows) return page.toString();
  }
  return pageWith({ folds: () => true }).toString();
}

function writeReport(
  page: Page,
  report: Report,
  problems: ProblemEntry[],
  invocation: Invocation,
  detail: Detail,
): Page {
  writeHeader(page, report);
  writeFirstFix(page, problems);
  const ran = report.checks.filter(({ id }) => !report.leftOut.includes(id));
  const isWhole = detail.all || ran.length === 1 || ran.some(({ hidden }) => hidden);
  const shown = isWhole ? ran : ran.map((check) => abridged(check, report.verdict, problems));
  writeChecks(page, shown, detail);
  page.blank();
  writeGone(page, report.baseline?.gone ?? [], detail.all);
  writeSteps(page, report.steps);
  writeWaiverRemarks(page, report);
  for (const remark of scopeRemarks(report)) page.text(remark);
  if (report.upgradeCommand) page.command("Start it with: ", commandLine(report.upgradeCommand), 0);
  if (report.verdict === "blocked" && !isWhole)
    page.text("--all shows every finding in full, the notes, and all that was not seen.", { colour: "dim" });
  writeVerdict(page, report, invocation);
  return page;
}

/** Notes and lesser gaps can wait until the blockers are gone. And every cluster has applications that restart, which `plan` lists. */
function abridged(check: CheckResult, verdict: Report["verdict"], problems: readonly ProblemEntry[]): CheckResult {
  const isNote = ({ severity, waiver }: Finding): boolean => severity === "note" && !waiver;
  const findings = check.findings.filter((finding) => !isNote(finding));
  if (verdict === "blocked")
    return { ...check, findings, gaps: check.gaps.filter((gap) => gap.decisive || gap.denied) };
  if (findings.length === check.findings.length) return check;
  const isQuiet = verdict === "ready" && problems.length === 0;
  return isQuiet && check.id === "workloads" ? { ...check, summary: `${check.summary} (see plan)`, findings } : check;
}

export function writeHeader(page: Page, report: Heading & Pick<Report, "assumptions">): void {
  const { cluster, target, assumptions } = report;
  page.phrases([cluster.name, describeUpdate(report), describeNodes(cluster)].filter(Boolean), "bold");
  if (report.verification) page.text(describeComparison(report.verification), { colour: "dim" });
  // Whoever named the target need not be told where it came from.
  else if (target?.chosenBy !== "flag") page.text(describeAim(report), { colour: "dim" });
  for (const assumption of assumptions) page.text(assumption, { colour: "dim" });
  page.blank();
}

/** It only points, since the finding itself follows. */
function writeFirstFix(page: Page, [first]: readonly ProblemEntry[]): void {
  if (first?.severity !== "blocker") return;
  const { lead, findings, symptoms } = first;
  const others = findings.length > 1 ? ` and ${findings.length - 1} more` : "";
  const explained = symptoms.flatMap((symptom) => symptom.findings).length;
  const explains = explained > 0 ? ` That explains ${count(explained, "other finding")}.` : "";
  page.text(`${lead.code}, on ${describeRef(subjectOf(lead))}${others}.${explains}`, {
    label: "Fix first: ",
    labelColour: "red",
  });
  page.blank();
}

function writeSteps(page: Page, steps: Report["steps"]): void {
  if (steps.length === 0) return;
  page.text("Steps:", { colour: "bold" });
  for (const [index, { description, command }] of steps.entries()) {
    page.text(description, { label: `${String(index + 1).padStart(3)}. `, hanging: true });
    if (command) page.command("", command, 7);
  }
  page.blank();
}

export function writeWaiverRemarks(page: Page, report: Pick<Report, "waivers" | "checks">): void {
  for (const remark of waiverRemarks(report)) page.text(remark, { colour: "yellow" });
}

export function writeVerdict(
  page: Page,
  { verdict, checks, verification }: Pick<Report, "verdict" | "checks" | "verification">,
  { allowUnknown = [] }: Invocation,
): void {
  const unknown = incompleteChecks(checks);
  if (verdict === "incomplete") {
    const label = unknown.every((id) => allowUnknown.includes(id)) ? "Accepted by " : "To go ahead without knowing: ";
    page.command(label, `--allow-unknown ${unknown.join(",")}`, 0);
  }
  page.text(`: ${tallyOf(checks)}`, { label: verdictWord({ verdict, verification }), labelColour: colours[verdict] });
}
