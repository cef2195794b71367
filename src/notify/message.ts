// What a webhook is sent. Chat services show `text`, and ignore the rest, which is for programs.

import { incompleteChecks } from "../engine/findings.ts";
import { problemsIn } from "../engine/problems.ts";
import { adviceLines, adviceOn } from "../render/shared/advice.ts";
import { verdictWord } from "../render/shared/phrases.ts";
import type { WatchEvent } from "../report/events.ts";
import type { Finding, Report } from "../report/report.ts";
import { withoutCredentials } from "../util/credentials.ts";
import { commandLine, count, listOf, printable } from "../util/wording.ts";

/** There is no `type` at the top, since Mattermost refuses one that is not its own. */
export interface Message {
  schemaVersion: 1;
  text: string;
  cluster: string | null;
  events: WatchEvent[];
}

const shownLines = 10;
const lineLength = 600;

/** Cluster text must not become a link, or call a whole channel. */
function inert(line: string): string {
  const plain = printable(withoutCredentials(line));
  return (plain.length > lineLength ? `${plain.slice(0, lineLength - 1)}…` : plain)
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll("](", "]\u200b(")
    .replace(/(?<![a-z\d])@(?=\w)/gi, "@\u200b");
}

/** Only the best fix, and none if making its commands inert would cut or change them. */
function fixLines(finding: Finding | undefined): string[] {
  const [best] = finding ? adviceOn(finding) : [];
  const isWhole =
    best && best.commands.length > 0 && [...best.commands, ...best.undo].every((line) => inert(line) === line);
  return isWhole ? [`First, for [${finding?.code}]:`, ...adviceLines([best])] : [];
}

/** `toFix` is the finding whose fix ends the text. */
export function compose(
  cluster: string | null,
  lines: readonly string[],
  events: WatchEvent[] = [],
  toFix = events.find((event) => event.type === "finding")?.finding,
): Message {
  const rest = lines.length > shownLines ? [`And ${lines.length - shownLines} more.`] : [];
  const [first, ...others] = [...lines.slice(0, shownLines), ...rest, ...fixLines(toFix)];
  const text = [`upgrade-preflight${cluster ? ` on ${cluster}` : ""}: ${first}`, ...others].map(inert).join("\n");
  return { schemaVersion: 1, text, cluster, events };
}

export function linesFor(event: WatchEvent): string[] {
  if (event.type === "finding")
    return [
      `${event.finding.severity === "blocker" ? "Blocker" : "Warning"} [${event.finding.code}]: ${event.message}`,
    ];
  if (event.type !== "finished") return [event.message];
  const { message, exitCode, heldPools, resumeCommand, verified } = event;
  const lift = resumeCommand && commandLine(resumeCommand);
  return [
    `${message} (exit ${exitCode})`,
    ...(lift ? [`Still paused: ${listOf(heldPools)}. To lift that: ${lift}`] : []),
    ...problemsIn(verified ? [verified] : []).map(({ root }) => `[${root.code}] ${root.message}`),
  ];
}

/** The verdict, then its causes. */
export function linesForReport({ verdict, target, checks, verification }: Report): string[] {
  const problems = problemsIn(checks);
  const unknown = incompleteChecks(checks);
  const shown = verdict === "ready" ? problems : problems.filter(({ severity }) => severity === "blocker");
  const warnings = verdict === "ready" ? `, with ${count(problems.length, "warning")}` : "";
  return [
    `${verdictWord({ verdict, verification })}${target ? ` for ${target.version ?? target.image}` : ""}${warnings}.`,
    ...(unknown.length > 0 ? [`Unknown: ${listOf(unknown, 10)}.`] : []),
    ...shown.map(({ root }) => `[${root.code}] ${root.message}`),
  ];
}
