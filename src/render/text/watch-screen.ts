// One screenful for a terminal. It is drawn whole each time, so a resize needs no repair.

import { stripVTControlCharacters } from "node:util";
import type { EventOf, Progress } from "../../report/events.ts";
import { phaseNames } from "../../report/events.ts";
import type { Finding } from "../../report/report.ts";
import { count, duration } from "../../util/wording.ts";
import { range } from "../shared/rollout.ts";
import { Page, type Terminal } from "./page.ts";
import { writeFinding } from "./report.ts";
import { eventColours } from "./watch-lines.ts";

export interface Screen {
  started?: EventOf<"started">;
  progress?: Progress;
  open: readonly Finding[];
  actions: EventOf<"finished">["actions"];
  outage?: { reason: string; since: number };
  now: number;
}

const mostNodes = 6;

export function renderScreen(
  { started, progress, open, actions, outage, now }: Screen,
  terminal: Required<Terminal>,
  rows: number,
): string[] {
  const page = new Page(terminal);
  const target = progress?.target;
  const title = started
    ? `${started.cluster.name}  ${started.cluster.version}${target ? ` → ${target.version ?? "a release image"}` : ""}`
    : "Connecting";
  page.text(progress ? `${title}  ${phaseNames[progress.phase]}` : title, { colour: "bold" });
  if (started) {
    const pools = started.protectedPools.join(", ") || "none";
    page.text(started.autoPause ? `Protected pools: ${pools}` : "Watching only; --auto-pause would protect the pools", {
      colour: "dim",
    });
  }
  if (outage)
    page.text(`for ${duration((now - outage.since) / 60_000)}: ${outage.reason}`, {
      label: "STALE ",
      labelColour: "magenta",
    });
  page.blank();
  if (progress) writeProgress(page, progress, terminal.columns, now);
  for (const { time, type, message } of actions.slice(-2))
    page.text(message, { label: `${time.slice(11, 16)} `, labelColour: eventColours[type] });
  if (actions.length > 0) page.blank();
  if (started && open.length === 0) page.text("No findings.", { colour: "green" });
  const top = page.lines();
  const lines = [...top, ...findingLines(open, terminal, rows - heightOf(top, terminal))].slice(0, rows);
  while (heightOf(lines, terminal) > rows) lines.pop();
  return lines;
}

/** A long command is left for the terminal to fold, which keeps it one line to copy. */
function heightOf(lines: readonly string[], { columns }: Required<Terminal>): number {
  return lines.reduce((sum, line) => sum + Math.max(1, Math.ceil(stripVTControlCharacters(line).length / columns)), 0);
}

/** With their fixes if all fit, else without; the summary at the end has the rest. */
function findingLines(open: readonly Finding[], terminal: Required<Terminal>, rows: number): string[] {
  const linesOf = (finding: Finding, withFix: boolean): string[] => {
    const page = new Page(terminal);
    writeFinding(page, finding, 0, withFix);
    return page.lines();
  };
  const candidates = open.slice(0, Math.max(0, rows));
  const whole = candidates.flatMap((finding) => linesOf(finding, true));
  if (candidates.length === open.length && heightOf(whole, terminal) <= rows) return whole;
  const lines: string[] = [];
  let shown = 0;
  for (const brief of candidates.map((finding) => linesOf(finding, false))) {
    if (heightOf([...lines, ...brief], terminal) >= rows) break;
    lines.push(...brief);
    shown++;
  }
  const footer = new Page(terminal);
  footer.text(
    shown < open.length ? `… ${count(open.length - shown, "more finding")}` : "… fixes need a larger window",
    { colour: "dim" },
  );
  return [...lines, ...footer.lines()];
}

function writeProgress(
  page: Page,
  { phase, operators, pools, nodes, timeLeft }: Progress,
  columns: number,
  now: number,
): void {
  const bars = [{ name: "operators", ...operators, pausedBy: null }, ...pools];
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
  if (timeLeft && phase !== "waiting")
    page.text(`${range(timeLeft)}${pools.some(({ pausedBy }) => pausedBy === "guard") ? " once resumed" : ""}`, {
      label: `${"time left".padEnd(nameWidth)} `,
    });
  page.blank();
  const shown = nodes.slice(0, mostNodes);
  const width = Math.max(0, ...shown.map(({ name }) => name.length));
  for (const { name, step, since } of shown)
    page.text(`${name.padEnd(width)}  ${step.padEnd(9)}  ${duration(Math.max(0, now - Date.parse(since)) / 60_000)}`, {
      indent: 2,
    });
  if (nodes.length > mostNodes)
    page.text(`and ${nodes.length - mostNodes} more in flight`, { indent: 2, colour: "dim" });
  if (nodes.length > 0) page.blank();
}
