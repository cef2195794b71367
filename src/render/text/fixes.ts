import type { FixList } from "../../report/fixes.ts";
import type { Finding } from "../../report/report.ts";
import { commandLine, count, listOf, shellWord } from "../../util/wording.ts";
import { entriesOf } from "../shared/entries.ts";
import { colours, writeEntries } from "./findings.ts";
import { Page, type Terminal } from "./page.ts";
import { writeHeader } from "./report.ts";

/** `scripts` are the files that --dir wrote. */
export function renderFixesText(list: FixList, terminal: Terminal, scripts?: { fix: string; undo: string }): string {
  const { fixes, left, mayStall, unknown, leftOut, verdictAfter } = list;
  const page = new Page(terminal);
  writeHeader(page, list);
  for (const [index, { title, risk, commands, undo, findings }] of fixes.entries()) {
    page.text(`${title} (risk: ${risk})`, { label: `${String(index + 1).padStart(2)}. `, hanging: true });
    page.text(listOf(findings), { indent: 4, label: "Clears ", labelColour: "dim", colour: "dim" });
    for (const argv of commands) page.command("", commandLine(argv), 4);
    for (const argv of undo) page.command("Undo: ", commandLine(argv), 4);
    page.blank();
  }
  writeLeft(page, "Left to you:", left, terminal.all);
  writeLeft(page, "May still stall:", mayStall, terminal.all);
  for (const { id, gaps } of unknown) {
    const gap = gaps.find(({ decisive }) => decisive);
    page.text(gap ? `${gap.reason}.` : "", { label: `${id} is unknown: `, labelColour: "magenta" });
  }
  if (unknown.length > 0) page.text("The preflight's report says how to get what was not read.");
  if (leftOut.length > 0) page.text(`The verdict does not cover ${listOf(leftOut)}.`);
  const costsDowntime = ({ fixes }: Finding): boolean =>
    fixes?.some(({ risk, rehearsed }) => risk === "downtime" && rehearsed) ?? false;
  const more = [...left, ...mayStall].filter((found) => costsDowntime(found) && found.causedBy.length === 0).length;
  if (more > 0) page.text(`With --accept downtime, ${more} more would be fixed.`);
  if (scripts) {
    page.command("Read it, then run: ", `sh ${shellWord(scripts.fix)}`, 0);
    page.command("After the update:  ", `sh ${shellWord(scripts.undo)}`, 0);
  } else if (fixes.length > 0) page.text("Nothing was changed. --dir DIR writes these as fix.sh and undo.sh.");
  page.text(outcomeOf(list), { label: verdictAfter.toUpperCase(), labelColour: colours[verdictAfter] });
  return page.toString();
}

function writeLeft(page: Page, heading: string, findings: readonly Finding[], all = false): void {
  if (findings.length === 0) return;
  page.text(heading, { colour: "bold" });
  writeEntries(page, entriesOf(findings, all), all, 2);
  page.blank();
}

function outcomeOf({ fixes, left, mayStall, unknown }: FixList): string {
  const rest = [
    left.length > 0 && `${count(left.length, "blocker")} left`,
    mayStall.length > 0 && `${count(mayStall.length, "stall")} still possible`,
    unknown.length > 0 && `${count(unknown.length, "check")} unknown`,
  ].filter(Boolean);
  if (fixes.length === 0) return `: ${rest.join(", ") || "nothing to fix"}`;
  return ` after ${count(fixes.length, "fix", "fixes")}${rest.length > 0 ? `: ${rest.join(", ")}` : ""}`;
}
