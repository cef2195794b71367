// One screenful for a terminal. It is drawn whole each time, so a resize needs no repair.

import { severityRank } from "../../engine/findings.ts";
import type { EventOf, Progress } from "../../report/events.ts";
import { phaseNames } from "../../report/events.ts";
import type { Finding } from "../../report/report.ts";
import { count, duration, excerpt, listOf } from "../../util/wording.ts";
import { entriesOf, type FindingEntry, subjectName } from "../shared/entries.ts";
import { labelOf } from "../shared/phrases.ts";
import { range } from "../shared/rollout.ts";
import { colours, writeEntry } from "./findings.ts";
import { heightOf, Page, type SizedTerminal } from "./page.ts";
import { eventColours } from "./watch-lines.ts";

export interface Screen {
  started?: EventOf<"started">;
  progress?: Progress;
  open: readonly Finding[];
  actions: EventOf<"finished">["actions"];
  outage?: { reason: string; since: number };
  now: number;
}

/** The rows that progress leaves for findings, if there are any. */
const findingRows = 7;

export function renderScreen(screen: Screen, terminal: SizedTerminal, rows: number): string[] {
  const findings = entriesOf(screen.open.toSorted((a, b) => severityRank(a.severity) - severityRank(b.severity)));
  const room = rows - Math.min(findingRows, heightOf(findingLines(findings, terminal, findingRows), terminal));
  const tops = [8, 6, 4, 3, 2, 1].map((most) => topLines(screen, terminal, most));
  const top = tops.find((lines) => heightOf(lines, terminal) <= room) ?? tops.at(-1) ?? [];
  const lines = [...top, ...findingLines(findings, terminal, rows - heightOf(top, terminal))].slice(0, rows);
  while (heightOf(lines, terminal) > rows) lines.pop();
  return lines;
}

/** With at most `most` pools, and as many nodes. */
function topLines(
  { started, progress, open, actions, outage, now }: Screen,
  terminal: SizedTerminal,
  most: number,
): string[] {
  const page = new Page(terminal);
  const twoRows = 2 * terminal.columns - 30;
  const target = progress?.target;
  const title = started
    ? `${started.cluster.name}  ${started.cluster.version}${target ? ` → ${target.version ?? "a release image"}` : ""}`
    : "Connecting";
  page.text(progress ? `${title}  ${phaseNames[progress.phase]}` : title, { colour: "bold" });
  if (started) {
    const pools = listOf(started.protectedPools, 3) || "none";
    page.text(started.autoPause ? `Protected pools: ${pools}` : "Watching only; --auto-pause would protect the pools", {
      colour: "dim",
    });
  }
  if (started?.untilLocal) page.text(`The window ends at ${started.untilLocal}`, { colour: "dim" });
  if (outage)
    page.text(`for ${duration((now - outage.since) / 60_000)}: ${excerpt(outage.reason, twoRows - 20)}`, {
      label: "STALE ",
      labelColour: "magenta",
    });
  page.blank();
  if (progress) writeProgress(page, progress, terminal.columns, now, most);
  for (const { time, type, message } of actions.slice(most > 3 ? -2 : -1))
    page.text(most > 6 ? message : excerpt(message, twoRows), {
      label: `${time.slice(11, 16)} `,
      labelColour: eventColours[type],
    });
  if (actions.length > 0) page.blank();
  if (started && open.length === 0) page.text("No findings.", { colour: "green" });
  return page.lines();
}

/** With their fixes if all fit, else without, else a line each. The summary at the end has the rest. */
function findingLines(entries: readonly FindingEntry[], terminal: SizedTerminal, rows: number): string[] {
  const linesOf = (write: (page: Page) => void): string[] => {
    const page = new Page(terminal);
    write(page);
    return page.lines();
  };
  const footer = (text: string): string[] => linesOf((page) => page.text(`… ${text}`, { colour: "dim" }));
  const fits = (lines: readonly string[]): boolean => heightOf(lines, terminal) <= rows;
  const candidates = entries.slice(0, Math.max(0, rows));
  const told = (withFix: boolean): string[][] =>
    candidates.map((entry) => linesOf((page) => writeEntry(page, entry, 0, withFix)));
  const whole = told(true).flat();
  if (candidates.length === entries.length && fits(whole)) return whole;

  const briefs = told(false);
  const named = candidates.map((entry) => linesOf((page) => writeName(page, entry)));
  const endFor = (shown: number): string[] => {
    const rest = entries.slice(shown).flatMap(({ findings }) => findings).length;
    return footer(rest > 0 ? count(rest, "more finding") : "fixes need a larger window");
  };
  // As many as can be are named, and of those the first are told in full.
  for (let shown = candidates.length; shown > 0; shown--)
    for (let full = shown; full >= 0; full--) {
      const lines = [...briefs.slice(0, full), ...named.slice(full, shown), endFor(shown)].flat();
      if (fits(lines)) return lines;
    }
  return endFor(0);
}

function writeName(page: Page, { lead, findings }: FindingEntry): void {
  page.text(`${listOf(findings.map(subjectName), 2)} [${lead.code}]`, {
    label: `${labelOf(lead)}: `,
    labelColour: colours[lead.severity],
  });
}

/** Where not all fit, those that are paused or unfinished are the ones to see. */
function foremost(pools: Progress["pools"], most: number): Progress["pools"] {
  const rankOf = ({ pausedBy, done, total }: Progress["pools"][number]): number =>
    pausedBy === "guard" ? 0 : done === total ? 3 : pausedBy ? 2 : 1;
  const chosen = pools.toSorted((a, b) => rankOf(a) - rankOf(b)).slice(0, most);
  return pools.filter((pool) => chosen.includes(pool));
}

function writeProgress(
  page: Page,
  { phase, operators, pools, nodes, timeLeft }: Progress,
  columns: number,
  now: number,
  most: number,
): void {
  const shownPools = foremost(pools, most);
  const bars = [{ name: "operators", ...operators, pausedBy: null }, ...shownPools];
  const nameWidth = Math.min(20, Math.max(...bars.map(({ name }) => name.length)));
  const barWidth = Math.max(5, Math.min(40, columns - nameWidth - 30));
  for (const { name, done, total, pausedBy } of bars) {
    const filled = total > 0 ? Math.floor((barWidth * done) / total) : 0;
    const pause = pausedBy ? (pausedBy === "guard" ? "  paused by guard" : "  paused by others") : "";
    page.text(`${"█".repeat(filled)}${"░".repeat(barWidth - filled)} ${done}/${total}${pause}`, {
      label: `${name.slice(0, nameWidth).padEnd(nameWidth)} `,
      colour: pausedBy ? "yellow" : undefined,
    });
  }
  const others = pools.filter((pool) => !shownPools.includes(pool));
  if (others.length > 0) {
    const sum = (key: "done" | "total"): number => others.reduce((all, pool) => all + pool[key], 0);
    const paused = others.filter(({ pausedBy }) => pausedBy).length;
    const text = `and ${count(others.length, "more pool")}: ${sum("done")}/${sum("total")}`;
    page.text(paused > 0 ? `${text}, ${paused} paused` : text, { colour: "dim" });
  }
  if (timeLeft && phase !== "waiting")
    page.text(`${range(timeLeft)}${pools.some(({ pausedBy }) => pausedBy === "guard") ? " once resumed" : ""}`, {
      label: `${"time left".padEnd(nameWidth)} `,
    });
  page.blank();
  const shown = nodes.slice(0, most);
  const width = Math.max(0, ...shown.map(({ name }) => name.length));
  for (const { name, step, since } of shown)
    page.text(`${name.padEnd(width)}  ${step.padEnd(9)}  ${duration(Math.max(0, now - Date.parse(since)) / 60_000)}`, {
      indent: 2,
    });
  if (nodes.length > most) page.text(`and ${nodes.length - most} more in flight`, { indent: 2, colour: "dim" });
  if (nodes.length > 0) page.blank();
}
