// A watch's events for a log, and its summary for any reader.

import type { EventBody, WatchEvent } from "../../report/events.ts";
import { commandLine, duration } from "../../util/wording.ts";
import { adviceOn } from "../shared/advice.ts";
import { entriesOf, problemEntries } from "../shared/entries.ts";
import { range } from "../shared/rollout.ts";
import { describeWaiver } from "../shared/waivers.ts";
import { writeEntries } from "./findings.ts";
import { type Colour, Page, type Terminal } from "./page.ts";

export const eventColours: Partial<Record<string, Colour>> = {
  paused: "red",
  "pause-changed": "yellow",
  "would-pause": "yellow",
  overridden: "yellow",
  disconnected: "magenta",
  resumed: "green",
} satisfies Partial<Record<WatchEvent["type"], Colour>>;

export function renderEventLines(event: WatchEvent, terminal: Terminal = { colour: false }): string {
  const page = new Page(terminal);
  const labelFor = (type: string): string => `${event.time.replace(/\.\d+/, "")} ${type.padEnd(12)} `;
  const line = (type: string, text: string): void => page.text(text, { label: labelFor(type) });
  if (event.type === "finding" && event.finding.waiver)
    line("waived", `${event.message} [${event.finding.code}] ${describeWaiver(event.finding.waiver)}`);
  else if (event.type === "finding") {
    line(event.finding.severity, `${event.message} [${event.finding.code}]`);
    for (const { label, text, commands, undo } of adviceOn(event.finding)) {
      line("", `${label}: ${text}`);
      for (const command of commands) page.command(labelFor(""), `  ${command}`, 0);
      if (undo.length > 0) line("", "Undo:");
      for (const command of undo) page.command(labelFor(""), `  ${command}`, 0);
    }
  } else if (event.type === "cleared") line(event.type, event.finding.id);
  else if (event.type === "progress" && event.timeLeft && event.phase !== "waiting")
    line(event.type, `${event.message}; ${range(event.timeLeft)} left`);
  else line(event.type, event.message);
  return page.toString() + (event.type === "finished" ? `\n${renderSummary(event, terminal)}` : "");
}

export function renderSummary(
  {
    result,
    message,
    phases,
    found,
    open,
    actions,
    heldPools,
    resumeCommand,
    verified,
  }: Extract<EventBody, { type: "finished" }>,
  terminal: Terminal,
): string {
  const page = new Page(terminal);
  const heading = (label: string, text: string): void =>
    page.text(text, { label: text ? label.padEnd(8) : label, labelColour: "bold", hanging: true });
  const took = phases.map(({ phase, seconds }) => `${phase} ${duration(seconds / 60)}`);
  heading("Took", took.join(", ") || "the cluster was never seen");
  const codes = found
    .filter(({ severity }) => severity !== "note")
    .map(({ code, times }) => (times > 1 ? `${code} (${times} times)` : code));
  heading("Found", codes.join(", ") || "no blocker or warning");
  heading("Did", actions.length > 0 ? "" : "nothing");
  for (const { time, type, message: text } of actions)
    page.text(text, { indent: 2, label: `${time.slice(11, 19)} `, labelColour: eventColours[type] });
  const lasting = open.filter(({ severity }) => severity !== "note");
  if (lasting.length > 0) heading("Open", "");
  writeEntries(page, entriesOf(lasting));
  const regressions = problemEntries(verified ? [verified] : []);
  if (verified)
    heading(
      "Broke",
      regressions.length > 0 ? "" : verified.verdict === "ready" ? "nothing that worked at the start" : "unknown",
    );
  writeEntries(page, regressions);
  page.blank();
  if (resumeCommand)
    page.text(`${heldPools.join(", ")}. To lift that: ${commandLine(resumeCommand)}`, { label: "Still paused: " });
  page.text(`: ${message}`, {
    label: result.toUpperCase().replace("-", " "),
    labelColour:
      result !== "finished" ? "red" : regressions.length > 0 || verified?.verdict === "incomplete" ? "yellow" : "green",
  });
  return page.toString();
}
