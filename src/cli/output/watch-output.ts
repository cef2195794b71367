// Where a watch's events go: JSON lines, log lines, or a live screen.

import { renderJsonLine } from "../../render/data.ts";
import { renderEventLines, renderSummary } from "../../render/text/watch-lines.ts";
import { renderScreen, type Screen } from "../../render/text/watch-screen.ts";
import type { EventOf, WatchEvent } from "../../report/events.ts";
import { isInteractive, terminalOf } from "./terminal.ts";

export interface Output {
  show(event: WatchEvent): void;
  /** Gives the terminal back. */
  close(): void;
}

// The alternate screen, with the cursor hidden.
const enterScreen = "\u001b[?1049h\u001b[?25l";
const leaveScreen = "\u001b[?25h\u001b[?1049l";
const [home, clearLine, clearBelow] = ["\u001b[H", "\u001b[K", "\u001b[J"];

export function openOutput(format: "text" | "json", state: () => Omit<Screen, "started">): Output {
  const { stdout } = process;
  if (format === "json") return { show: (event) => stdout.write(renderJsonLine(event)), close() {} };
  if (!isInteractive(stdout))
    return { show: (event) => stdout.write(renderEventLines(event, terminalOf(stdout))), close() {} };

  let started: EventOf<"started"> | undefined;
  let timer: NodeJS.Timeout | undefined;
  function draw(): void {
    const { colour, columns: asked } = terminalOf(stdout);
    // COLUMNS may be left over from a wider window, and a row that folds would scroll the screen.
    const columns = Math.min(asked, stdout.columns || asked);
    const lines = renderScreen({ ...state(), started }, { colour, columns: columns - 1 }, stdout.rows || 24);
    // Clearing at the very end of a row would take its last character, so that is a space.
    const padded = lines.map((line) => (line.length >= columns ? `${line} ` : line));
    stdout.write(home + padded.join(`${clearLine}\n`) + clearLine + clearBelow);
  }
  function close(): void {
    if (!timer) return;
    clearInterval(timer);
    timer = undefined;
    stdout.off("resize", draw).write(leaveScreen);
  }
  // Before an error is printed, too.
  process.prependListener("exit", close).on("uncaughtExceptionMonitor", close);

  // It opens with the first event, so that an error at the start is left on the normal screen.
  function show(event: WatchEvent): void {
    if (event.type === "started") started = event;
    if (event.type === "finished") {
      close();
      stdout.write(renderSummary(event, terminalOf(stdout)));
      return;
    }
    if (!timer) stdout.on("resize", draw).write(enterScreen);
    timer ??= setInterval(draw, 1000);
    draw();
  }
  return { show, close };
}
