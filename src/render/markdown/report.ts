// The change request as a ticket.
import type { Fleet } from "../../report/fleet.ts";
import type { Report } from "../../report/report.ts";
import { count, listOf } from "../../util/wording.ts";
import { changeRequestOf } from "../shared/change-request.ts";
import { abridged, type Section } from "../shared/fleet-outline.ts";
import { fleetRequestOf } from "../shared/fleet-request.ts";
import type { Outlook } from "../shared/outlook.ts";
import { describeUpdate, marks, tallyOf, verdictWord } from "../shared/phrases.ts";
import {
  adviceItems,
  blockOf,
  factList,
  folded,
  foldedPart,
  listed,
  nextItem,
  openPart,
  paragraphs,
  shownPerCode,
} from "./blocks.ts";
import { code, prose, table } from "./escape.ts";

/** With an outlook, it is a change request. */
export function renderMarkdown(report: Report, outlook?: Outlook): string {
  const { facts, basis, remarks, summary, details } = changeRequestOf(report, outlook);
  return paragraphs([
    `# Upgrade ${report.verification ? "verification" : "preflight"}: ${prose(report.cluster.name)}, ${prose(describeUpdate(report))}`,
    `**${verdictWord(report)}**: ${tallyOf(report.checks)}`,
    factList(facts),
    prose(basis.join(" ")),
    ...remarks.map((remark) => `> ${prose(remark)}`),
    ...summary.flatMap(openPart),
    "## Details",
    ...details.flatMap(foldedPart),
  ]);
}

/** `outlooks` are by context. */
export function renderFleetMarkdown(fleet: Fleet, outlooks?: ReadonlyMap<string, Outlook>): string {
  const { columns, rows, key, interruptions, sections, procedures, tally } = fleetRequestOf(fleet, outlooks);
  const matrix = rows.map(({ context, verdict, update, duration, interrupted, cells }) => [
    prose(context),
    verdict === "ready" ? verdict : `**${verdict}**`,
    ...[update, duration, interrupted].map(prose),
    ...cells.map(({ status }) => marks[status]),
  ]);
  const steps = procedures.flatMap(({ context, actions }) => [
    `### ${prose(context)}`,
    blockOf({ kind: "actions", actions }),
  ]);
  const ready = folded(`The commands for ${count(procedures.length, "ready cluster")}`, steps);
  return paragraphs([
    `# Upgrade preflight: ${count(fleet.clusters.length, "cluster")}`,
    `**${fleet.verdict.toUpperCase()}**: ${tally}`,
    table(["Context", "Verdict", "Update", "Duration", "Apps interrupted", ...columns], matrix),
    key,
    ...interruptions.flatMap(openPart),
    ...sections.flatMap(sectionPart),
    ...(steps.length > 0 ? ["## Start, watch and verify", ...ready] : []),
  ]);
}

function sectionPart(section: Section): string[] {
  const { label, subject, clusters } = section;
  const { shown, rest } = abridged(section, shownPerCode);
  const lines = shown.flatMap(({ contexts, text, advice, next, more }) =>
    listed([
      `In ${prose(listOf(contexts, 8))}: ${prose(text)}`,
      ...adviceItems(advice),
      ...(more ? [`- ${more}`] : []),
      ...(next ? [nextItem(next)] : []),
    ]),
  );
  return [
    `## ${label}: ${subject ? `${code(subject)}, in ` : ""}${count(clusters, "cluster")}`,
    [...lines, ...(rest ? [`- ${prose(rest)}`] : [])].join("\n"),
  ];
}
