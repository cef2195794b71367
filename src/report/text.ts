import { type CheckResult, type Finding, findingsOf, type Report, unknownEssentials } from "../check/report.ts";
import { groupBy } from "../collections.ts";
import { count, listOf, shellWord } from "../wording.ts";
import { type Colour, Page, type Terminal } from "./page.ts";

const marks: Record<CheckResult["status"], [string, Colour]> = {
  pass: ["✔", "green"],
  warn: ["!", "yellow"],
  unknown: ["?", "magenta"],
  block: ["✖", "red"],
  skipped: ["-", "dim"],
};

const severityColours: Record<Finding["severity"], Colour> = { blocker: "red", warning: "yellow", note: "dim" };

const origins: Record<NonNullable<Report["target"]>["chosenBy"], string> = {
  flag: "named on the command line",
  requested: "the update that is requested",
  "under-way": "the update that is under way",
  "newest-patch": "the newest recommended patch",
  "newest-minor": "the newest recommended minor",
};

/** One fault on five hundred nodes should not bury the other findings. */
const shownPerCode = 5;
const shownNotes = 3;

export function renderText(report: Report, terminal: Terminal, acceptedUnknown: readonly string[] = []): string {
  const page = new Page(terminal);
  writeHeader(page, report);
  writeChecks(
    page,
    report.checks.filter(({ id }) => !report.leftOut.includes(id)),
  );
  page.blank();
  if (report.leftOut.length > 0) page.text(`Left out, and not covered by the verdict: ${report.leftOut.join(", ")}`);
  if (report.upgradeCommand) page.command("Start it with: ", report.upgradeCommand.map(shellWord).join(" "), 0);
  writeVerdict(page, report, acceptedUnknown);
  return page.toString();
}

export function writeHeader(
  page: Page,
  { cluster, target, assumptions }: Pick<Report, "cluster" | "target" | "assumptions">,
): void {
  const to = target && ` → ${target.version ?? target.image}${target.kind ? ` (${target.kind})` : ""}`;
  const nodes =
    cluster.masters === null ? "" : `${count(cluster.masters, "master")}, ${count(cluster.workers ?? 0, "worker")}`;
  page.text([cluster.name, `${cluster.version ?? "version unknown"}${to ?? ""}`, nodes].filter(Boolean).join("  "), {
    colour: "bold",
  });
  page.text(
    target ? `Target: ${origins[target.chosenBy]}.` : "No target: judging whether the cluster could take any update.",
    { colour: "dim" },
  );
  for (const assumption of assumptions) page.text(assumption, { colour: "dim" });
  page.blank();
}

export function writeChecks(page: Page, checks: readonly CheckResult[]): void {
  const width = Math.max(...checks.map(({ id }) => id.length));
  const remedies = new Set<string>();
  for (const check of checks) {
    writeCheck(page, check, width);
    for (const { reason, remedy, decisive } of check.gaps) {
      if (!decisive) continue;
      page.text(`${reason}.`, { indent: 4, label: "unknown: ", labelColour: "magenta" });
      // Several checks often lack the same input.
      if (!remedies.has(remedy)) page.command("Next: ", remedy);
      remedies.add(remedy);
    }
    const minor = check.gaps.filter(({ decisive }) => !decisive).map(({ reason }) => reason);
    if (minor.length > 0) page.text(`${minor.join("; ")}.`, { indent: 4, label: "not seen: ", labelColour: "dim" });
  }
}

function writeCheck(page: Page, { id, status, summary, findings }: CheckResult, width: number): void {
  const [mark, colour] = marks[status];
  page.text(summary, { label: `${mark} ${id.padEnd(width)}  `, labelColour: colour, hanging: true });
  for (const group of groupBy(
    findings.filter(({ severity }) => severity !== "note"),
    ({ code, severity }) => code + severity,
  ).values()) {
    for (const finding of group.slice(0, shownPerCode)) writeFinding(page, finding);
    const rest = group.slice(shownPerCode).map(({ objects }) => objects[0]?.name ?? "");
    if (rest.length > 0)
      page.text(`And ${rest.length} more like these: ${listOf(rest, 8)}. All are in -o json.`, { indent: 4 });
  }
  const notes = findings.filter(({ severity }) => severity === "note");
  for (const note of notes.slice(0, shownNotes)) writeFinding(page, note);
  const where = id === "workloads" ? "plan and -o json" : "-o json";
  if (notes.length > shownNotes)
    page.text(`And ${count(notes.length - shownNotes, "more note")}; all are in ${where}.`, {
      indent: 4,
      colour: "dim",
    });
}

export function writeFinding(
  page: Page,
  { severity, message, remedy, code }: Pick<Finding, "severity" | "message" | "remedy" | "code">,
  indent = 4,
  withFix = severity !== "note",
): void {
  page.text(`${message} [${code}]`, { indent, label: `${severity}: `, labelColour: severityColours[severity] });
  if (withFix) page.command("Fix: ", remedy, indent + 2);
}

export function writeVerdict(
  page: Page,
  { verdict, checks }: Pick<Report, "verdict" | "checks">,
  acceptedUnknown: readonly string[] = [],
): void {
  const unknown = unknownEssentials(checks);
  const tally = [
    count(findingsOf(checks, "blocker").length, "blocker"),
    count(findingsOf(checks, "warning").length, "warning"),
    ...(unknown.length > 0 ? [`${count(unknown.length, "check")} unknown`] : []),
  ];

  if (verdict === "incomplete") {
    const flag = `--allow-unknown ${unknown.join(",")}`;
    page.command(
      unknown.every((id) => acceptedUnknown.includes(id)) ? "Accepted by " : "To go ahead without knowing: ",
      flag,
      0,
    );
  }
  const colours: Record<Report["verdict"], Colour> = { ready: "green", blocked: "red", incomplete: "magenta" };
  page.text(`: ${tally.join(", ")}`, { label: verdict.toUpperCase(), labelColour: colours[verdict] });
}
