// For a ticket or a pull request, where length is limited: long runs of one finding are cut short.

import { groupAlike } from "../../engine/findings.ts";
import type { Problem } from "../../engine/problems.ts";
import type { Fleet } from "../../report/fleet.ts";
import type { Finding, PastFinding, Report } from "../../report/report.ts";
import { commandLine, count, listOf } from "../../util/wording.ts";
import { type Advice, adviceOn, asksForFix } from "../shared/advice.ts";
import { abridged, fleetOutlineOf, type Section } from "../shared/fleet-outline.ts";
import { outlineOf, type Unknown } from "../shared/outline.ts";
import {
  describeCluster,
  describeUpdate,
  labelOf,
  legend,
  marks,
  remarksOn,
  statusWords,
  tallyOf,
} from "../shared/phrases.ts";
import { describeWaiver } from "../shared/waivers.ts";
import { code, prose, table } from "./escape.ts";

const shownPerCode = 5;

export function renderMarkdown(report: Report): string {
  const { problems, unknowns, waived, notes, checks, unseen } = outlineOf(report);
  const { cluster, verdict, upgradeCommand, steps, baseline } = report;
  return blocks([
    `# Upgrade preflight: ${prose(cluster.name)}, ${prose(describeUpdate(report))}`,
    `**${verdict.toUpperCase()}**: ${tallyOf(report.checks)}`,
    prose(describeCluster(report)),
    ...remarksOn(report).map((remark) => `> ${prose(remark)}`),
    upgradeCommand ? `Start it with: ${code(commandLine(upgradeCommand))}` : "",
    ...part(
      "Causes and fixes",
      problems.flatMap((alike) => cutShort(alike, problemItem)),
    ),
    ...part("Unknown", unknownItems(unknowns)),
    ...part(
      "Steps",
      steps.map(({ description, command }, index) => `${index + 1}. ${prose(description)} ${code(command ?? "")}`),
    ),
    ...part("Checks", [
      table(
        ["Check", "Status", "Summary"],
        checks.map(({ id, status, summary }) => [id, `${marks[status]} ${statusWords[status]}`, prose(summary)]),
      ),
    ]),
    ...part("Waived", findingItems(waived)),
    ...part("Gone since the baseline", findingItems(baseline?.gone ?? [])),
    ...part(
      "Notes",
      groupAlike(notes).flatMap((alike) => cutShort(alike, noteItem)),
    ),
    ...part("Taken for granted", [
      ...report.assumptions.map((assumption) => `- Assumed: ${prose(assumption)}`),
      ...unseen.map((reason) => `- Not seen: ${prose(reason)}.`),
    ]),
  ]);
}

export function renderFleetMarkdown(fleet: Fleet): string {
  const { columns, rows, sections, commands, tally } = fleetOutlineOf(fleet);
  const matrix = rows.map(({ context, verdict, update, cells }) => [
    prose(context),
    verdict === "ready" ? verdict : `**${verdict}**`,
    prose(update),
    ...cells.map(({ status }) => marks[status]),
  ]);
  return blocks([
    `# Upgrade preflight: ${count(fleet.clusters.length, "cluster")}`,
    `**${fleet.verdict.toUpperCase()}**: ${tally}`,
    table(["Context", "Verdict", "Update", ...columns], matrix),
    `${legend}.`,
    ...sections.flatMap(sectionPart),
    ...part(
      "Ready to start",
      commands.map((command) => `- ${code(command)}`),
    ),
  ]);
}

function blocks(texts: readonly string[]): string {
  return `${texts.filter(Boolean).join("\n\n")}\n`;
}

function part(heading: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? [`## ${heading}`, lines.join("\n")] : [];
}

function findingItem(finding: PastFinding & Partial<Finding>): string {
  const waiver = finding.waiver ? ` ${prose(describeWaiver(finding.waiver))}` : "";
  return `- **${labelOf(finding)}** ${code(finding.code)}: ${prose(finding.message)}${waiver}`;
}

function findingItems(findings: readonly PastFinding[]): string[] {
  return groupAlike(findings).flatMap((alike) => cutShort(alike, findingItem));
}

function problemItem({ root, symptoms }: Problem): string[] {
  const explained = findingItems(symptoms).map((line) => `    ${line}`);
  const explains = explained.length > 0 ? ["  - It explains:", ...explained] : [];
  return [findingItem(root), ...adviceItems(adviceOn(root)), ...explains];
}

function unknownItems(unknowns: readonly Unknown[]): string[] {
  const rest = unknowns.slice(shownPerCode);
  const ids = [...new Set(rest.flatMap(({ checks }) => checks))].join(", ");
  return [
    ...unknowns
      .slice(0, shownPerCode)
      .flatMap(({ checks, reason, remedy }) => [`- **${checks.join(", ")}**: ${prose(reason)}.`, nextItem(remedy)]),
    ...(rest.length > 0 ? [`- And ${rest.length} more, in ${ids}. All are in the JSON and HTML reports.`] : []),
  ];
}

function noteItem(note: Finding): string[] {
  return [findingItem(note), ...adviceItems(asksForFix(note) ? adviceOn(note) : [])];
}

function adviceItems(advice: readonly Advice[]): string[] {
  const items = (commands: readonly string[]): string[] => commands.map((command) => `    - ${code(command)}`);
  return advice.flatMap(({ label, text, commands, undo }) => [
    `  - **${label}:** ${prose(text)}`,
    ...items(commands),
    ...(undo.length > 0 ? ["  - **Undo:**", ...items(undo)] : []),
  ]);
}

/** A gap's remedy may hold a command anywhere, and only code keeps that as it is. */
function nextItem(remedy: string): string {
  return `  - **Next:** ${code(remedy)}`;
}

function cutShort<T extends PastFinding | Problem>(
  alike: readonly T[],
  write: (one: T) => string | string[],
): string[] {
  const rest = alike
    .slice(shownPerCode)
    .map((one: PastFinding | Problem) => ("root" in one ? one.root : one).objects[0]?.name ?? "");
  const more = `- And ${rest.length} more like these: ${prose(listOf(rest, 8))}. All are in the JSON and HTML reports.`;
  return [...alike.slice(0, shownPerCode).flatMap(write), ...(rest.length > 0 ? [more] : [])];
}

function sectionPart(section: Section): string[] {
  const { label, subject, clusters } = section;
  const { shown, rest } = abridged(section, shownPerCode);
  return part(`${label}: ${subject ? `${code(subject)}, in ` : ""}${count(clusters, "cluster")}`, [
    ...shown.flatMap(({ contexts, text, advice, next, more }) => [
      `- In ${prose(listOf(contexts, 8))}: ${prose(text)}`,
      ...adviceItems(advice),
      ...(more ? [`  - ${more}`] : []),
      ...(next ? [nextItem(next)] : []),
    ]),
    ...(rest ? [`- ${prose(rest)}`] : []),
  ]);
}
