import type { Fleet } from "../../report/fleet.ts";
import { count } from "../../util/wording.ts";
import { entryOf, type Row, type Section } from "../shared/fleet-outline.ts";
import { fleetRequestOf, type RequestRow } from "../shared/fleet-request.ts";
import { type Content, type Markup, markup } from "../shared/markup.ts";
import type { Outlook } from "../shared/outlook.ts";
import { marks, statusWords, tallyOf } from "../shared/phrases.ts";
import { openPart } from "./blocks.ts";
import type { Charts } from "./charts.ts";
import { clusterBody } from "./cluster.ts";
import { adviceBlocks, banner, card, firstFew, foldedInPrint, htmlPage, nextBlock, section } from "./parts.ts";

/** Past this, the matrix is set tighter. */
const mostRoomyColumns = 10;
const clustersWithCommands = 3;

/** `charts` and `outlooks` are by context. */
export function renderFleetHtml(
  fleet: Fleet,
  charts: ReadonlyMap<string, Charts>,
  outlooks?: ReadonlyMap<string, Outlook>,
): string {
  const { columns, rows, key, interruptions, sections, tally } = fleetRequestOf(fleet, outlooks);
  const { verdict } = fleet;
  const name = count(rows.length, "cluster");
  const matrix = markup`<table class="matrix${columns.length > mostRoomyColumns && " wide"}">
<thead><tr><th>Context</th><th>Verdict</th><th>Update</th><th>Duration</th><th>Apps interrupted</th>
${columns.map((id) => markup`<th class="check"><span>${id}</span></th>`)}</tr></thead>
${rows.map(matrixRow)}</table>
<p class="muted">${key}</p>`;
  const ownParts = rows.map((row, index) => ownPart(row, index, charts.get(row.context), outlooks?.get(row.context)));
  return htmlPage(`${verdict.toUpperCase()}: ${name} upgrade preflight`, [
    banner(name, "", verdict, tally),
    section("Clusters and checks", [matrix]),
    interruptions.map(openPart),
    section("Across the fleet", sections.map(sectionCard)),
    section("Each cluster's fixes and procedure", ownParts),
  ]);
}

function matrixRow(
  { context, verdict, report, update, duration, interrupted, cells }: RequestRow,
  index: number,
): Markup {
  const cell = ({ id, status, summary }: Row["cells"][number]): Markup =>
    markup`<td class="mark ${status}" data-check="${id}" title="${id}: ${statusWords[status]}; ${summary}">${marks[status]}</td>`;
  const name = report ? markup`<a href="#cluster-${index}">${context}</a>` : context;
  return markup`<tr class="${!report && "unjudged"}"><th scope="row">${name}</th><td class="word ${verdict}"><b>${verdict}</b></td>
<td>${update}</td><td data-column="Duration">${duration}</td><td data-column="Apps interrupted">${interrupted}</td>
${cells.map(cell)}</tr>
`;
}

function sectionCard({ tone, label, subject, clusters, entries, whole }: Section): Markup {
  const items = entries.map((shared) => {
    const { contexts, text, advice, next, more } = entryOf(shared, clustersWithCommands);
    const others = { ...shared, adviceByCluster: shared.adviceByCluster.slice(clustersWithCommands) };
    return markup`<div class="entry"><p><b>${contexts.join(", ")}</b></p><p>${text}</p>
${adviceBlocks(advice)}${more && foldedInPrint("The other clusters' commands", adviceBlocks(entryOf(others).advice))}
${next && nextBlock(next)}</div>
`;
  });
  const heading = markup`${subject && markup`<code>${subject}</code>`} <small>in ${count(clusters, "cluster")}</small>`;
  return card(tone, label, heading, whole ? items : firstFew(items, 3));
}

/** The link's target is inside, since a browser then unfolds it. */
function ownPart(
  { context, verdict, report, update }: Row,
  index: number,
  charts?: Charts,
  outlook?: Outlook,
): Content {
  if (!report || !charts) return false;
  return markup`<details class="cluster"><summary class="${verdict}">${context} <b>${verdict}</b>
<small>${update}; ${tallyOf(report.checks)}</small></summary>
<div id="cluster-${index}">${clusterBody(report, charts, outlook)}</div></details>
`;
}
