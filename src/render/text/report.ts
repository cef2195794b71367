import { groupAlike, incompleteChecks, waivedIn } from "../../engine/findings.ts";
import { problemsIn } from "../../engine/problems.ts";
import type { CheckResult, Finding, Gap, PastFinding, Report } from "../../report/report.ts";
import { groupBy } from "../../util/collections.ts";
import { commandLine, count, listOf } from "../../util/wording.ts";
import { type Advice, adviceOn, asksForFix } from "../shared/advice.ts";
import { denialIn, describeUnseen } from "../shared/denied.ts";
import {
  describeComparison,
  describeNodes,
  describeTarget,
  describeUpdate,
  type Heading,
  type Labelled,
  labelOf,
  marks,
  scopeRemarks,
  tallyOf,
  verdictWord,
} from "../shared/phrases.ts";
import { describeWaiver, waiverRemarks } from "../shared/waivers.ts";
import { type Colour, Page, type Terminal } from "./page.ts";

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
const shownNotes = 3;

/** What the flags said that a report does not record. */
export interface Invocation {
  allowUnknown?: readonly string[];
}

export function renderText(report: Report, terminal: Terminal, invocation: Invocation = {}): string {
  const page = new Page(terminal);
  writeHeader(page, report);
  writeFirstFix(page, report.checks);
  const ran = report.checks.filter(({ id }) => !report.leftOut.includes(id));
  writeChecks(page, isQuiet(report) ? ran.map(withoutOutages) : ran);
  page.blank();
  writeGone(page, report.baseline?.gone ?? []);
  writeSteps(page, report.steps);
  writeWaiverRemarks(page, report);
  for (const remark of scopeRemarks(report)) page.text(remark);
  if (report.upgradeCommand) page.command("Start it with: ", commandLine(report.upgradeCommand), 0);
  writeVerdict(page, report, invocation);
  return page.toString();
}

function isQuiet({ verdict, checks, leftOut }: Report): boolean {
  const isNarrowed = checks.some(({ hidden }) => hidden) || leftOut.length === checks.length - 1;
  return verdict === "ready" && !isNarrowed && problemsIn(checks).length === 0;
}

/** Every cluster has applications that restart. Their notes would keep a healthy report from fitting on one screen. */
function withoutOutages(check: CheckResult): CheckResult {
  const findings = check.findings.filter(({ severity }) => severity !== "note");
  if (check.id !== "workloads" || findings.length === check.findings.length) return check;
  return { ...check, summary: `${check.summary} (see plan)`, findings };
}

export function writeHeader(page: Page, report: Heading & Pick<Report, "assumptions">): void {
  const { cluster, target, assumptions } = report;
  page.text([cluster.name, describeUpdate(report), describeNodes(cluster)].filter(Boolean).join("  "), {
    colour: "bold",
  });
  if (report.verification) page.text(describeComparison(report.verification), { colour: "dim" });
  // Whoever named the target need not be told where it came from.
  else if (target?.chosenBy !== "flag") page.text(describeTarget(target), { colour: "dim" });
  for (const assumption of assumptions) page.text(assumption, { colour: "dim" });
  page.blank();
}

function writeFirstFix(page: Page, checks: readonly CheckResult[]): void {
  const [first] = problemsIn(checks);
  if (first?.severity !== "blocker") return;
  const explains = first.symptoms.length > 0 ? ` That explains ${count(first.symptoms.length, "other finding")}.` : "";
  page.text(`${gist(first.root.message)}${explains} [${first.root.code}]`, {
    label: "Fix first: ",
    labelColour: "red",
  });
  page.blank();
}

function writeGone(page: Page, gone: readonly PastFinding[]): void {
  for (const group of groupAlike(gone))
    writeFirstFew(page, group, ({ severity, message, code }) =>
      page.text(`${message} [${code}]`, { label: `gone ${severity}: `, labelColour: "green" }),
    );
  if (gone.length > 0) page.blank();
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

export function writeChecks(page: Page, checks: readonly CheckResult[]): void {
  const problems = problemsIn(checks);
  const width = Math.max(...checks.map(({ id }) => id.length));
  const checkOf = new Map(checks.flatMap(({ id, findings }) => findings.map((finding) => [finding, id])));
  const remedies = new Set<string>();
  for (const check of checks) {
    const own = (finding: Finding): boolean => checkOf.get(finding) === check.id;
    const explainers = problems
      .filter(({ root, symptoms }) => !own(root) && symptoms.some(own))
      .flatMap(({ root }) => checkOf.get(root) ?? []);
    writeSummary(page, check, width, explainers);
    const roots = problems.filter(({ root }) => own(root)).map(({ root, symptoms }) => ({ ...root, symptoms }));
    for (const group of groupAlike(roots))
      writeFirstFew(page, group, (root) => writeProblem(page, root, root.symptoms));
    writeWaived(page, waivedIn([check]));
    writeNotes(page, check);
    writeGaps(
      page,
      check.gaps.filter(({ denied }) => !denied),
      remedies,
    );
  }
  writeDenial(page, denialIn(checks.flatMap(({ gaps }) => gaps)));
}

function writeDenial(page: Page, denial: Gap | undefined): void {
  if (!denial) return;
  page.blank();
  if (denial.decisive) {
    page.text(`${denial.reason}.`, { label: "Unknown: ", labelColour: "magenta" });
    page.command("Next: ", denial.remedy, 2);
  } else page.text(`${describeUnseen(denial)}.`, { label: "Not seen: ", labelColour: "dim" });
}

/** Several checks often lack the same input, so `remedies` keeps those that have been given. */
function writeGaps(page: Page, gaps: readonly Gap[], remedies: Set<string>): void {
  // One cause, such as a file that is cut off, may leave several inputs unread.
  const reasons = new Set<string>();
  for (const { reason, remedy } of gaps.filter(({ decisive }) => decisive)) {
    if (!reasons.has(reason)) page.text(`${reason}.`, { indent: 4, label: "unknown: ", labelColour: "magenta" });
    if (!remedies.has(remedy)) page.command("Next: ", remedy);
    reasons.add(reason);
    remedies.add(remedy);
  }
  const minor = [...new Set(gaps.map(({ reason }) => reason))].filter((reason) => !reasons.has(reason));
  if (minor.length > 0) page.text(`${minor.join("; ")}.`, { indent: 4, label: "not seen: ", labelColour: "dim" });
}

/** `explainers` are the checks under whose findings its own are folded. */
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

function writeNotes(page: Page, { id, findings }: CheckResult): void {
  const notes = findings.filter(({ severity, waiver }) => severity === "note" && !waiver);
  for (const note of notes.slice(0, shownNotes)) writeFinding(page, note);
  const where = id === "workloads" ? "plan and -o json" : "-o json";
  const rest = notes.length - shownNotes;
  if (rest > 0) page.text(`And ${count(rest, "more note")}; all are in ${where}.`, { indent: 4, colour: "dim" });
}

/** Each waiver's findings, then its reason. */
function writeWaived(page: Page, findings: readonly Finding[]): void {
  for (const group of groupBy(findings, ({ code, waiver }) => JSON.stringify([code, waiver])).values()) {
    writeFirstFew(page, group, (finding) => writeFinding(page, finding));
    if (group[0].waiver) page.text(describeWaiver(group[0].waiver), { indent: 6 });
  }
}

function writeFirstFew<T extends PastFinding>(page: Page, alike: readonly T[], write: (finding: T) => void): void {
  for (const finding of alike.slice(0, shownPerCode)) write(finding);
  const rest = alike.slice(shownPerCode).map(({ objects }) => objects[0]?.name ?? "");
  if (rest.length > 0)
    page.text(`And ${rest.length} more like these: ${listOf(rest, 8)}. All are in -o json.`, { indent: 4 });
}

export function writeWaiverRemarks(page: Page, report: Pick<Report, "waivers" | "checks">): void {
  for (const remark of waiverRemarks(report)) page.text(remark, { colour: "yellow" });
}

/** A symptom has no fix of its own, so one line stands for all of its kind. */
function writeProblem(page: Page, root: Finding, symptoms: readonly Finding[]): void {
  writeFinding(page, root);
  for (const [first, ...others] of groupBy(symptoms, (symptom) => symptom.code + labelOf(symptom)).values()) {
    const names = others.map(({ objects }) => objects[0]?.name ?? "");
    const likewise = others.length > 0 ? ` Likewise ${listOf(names, 4)}.` : "";
    page.text(`${gist(first.message)}${likewise} [${first.code}]`, {
      indent: 6,
      label: `↳ ${labelOf(first)}: `,
      labelColour: colours[first.severity],
    });
  }
}

/** A message's first sentence, without the cluster's own words in brackets. */
function gist(message: string): string {
  const [sentence = ""] = message.replace(/ \((?:[^()]|\([^()]*\))*\)/g, "").split(/(?<=[.…]) (?=[A-Z]|oc |\S+\/)/);
  return sentence.length > 160 ? `${sentence.slice(0, 159)}…` : sentence;
}

export function writeFinding(
  page: Page,
  finding: Labelled & Pick<Finding, "message" | "remedy" | "fixes" | "code">,
  indent = 4,
  withFix = asksForFix(finding),
): void {
  const { severity, message, code, waiver } = finding;
  page.text(`${message} [${code}]`, {
    indent,
    label: `${labelOf(finding)}: `,
    labelColour: waiver ? "dim" : colours[severity],
  });
  if (!withFix || waiver) return;
  const advice = adviceOn(finding);
  const [command] = advice.flatMap(({ commands }) => commands);
  // A healthy cluster's report stays short.
  if (severity === "note" && command) page.command("Do: ", command, indent + 2);
  else writeAdvice(page, advice, indent + 2);
}

export function writeAdvice(page: Page, advice: readonly Advice[], indent: number): void {
  for (const { label, text, commands, undo } of advice) {
    page.text(text, { indent, label: `${label}: `, labelColour: "bold", hanging: true });
    for (const command of commands) page.command("", command, indent + 2);
    if (undo.length > 0) page.text("Undo:", { indent, colour: "dim" });
    for (const command of undo) page.command("", command, indent + 2);
  }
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
