// One screenful for a terminal. It is drawn whole each time, so a resize needs no repair.
import type { Finding } from "../check/report.ts";
import type { EventOf, Progress, WatchEvent } from "../guard/events.ts";
import { phaseNames } from "../guard/progress.ts";
import { duration } from "../wording.ts";
import { Page, type Terminal } from "./page.ts";
import { range } from "./plan-text.ts";
import { writeFinding } from "./text.ts";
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
    page.text(message, { label: `${time.slice(11, 16)} `, labelColour: eventColours[type as WatchEvent["type"]] });
  if (actions.length > 0) page.blank();
  if (started && open.length === 0) page.text("No findings.", { colour: "green" });
  for (const finding of open) writeFinding(page, finding, 0);

  const lines = page.lines();
  if (lines.length <= rows) return lines;
  const footer = new Page(terminal);
  footer.text(`… ${lines.length - rows + 1} more lines`, { colour: "dim" });
  return [...lines.slice(0, Math.max(0, rows - 1)), ...footer.lines()];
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
