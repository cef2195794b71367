import type { Fleet } from "../../report/fleet.ts";
import { count } from "../../util/wording.ts";
import { entryOf, fleetOutlineOf, type Row, type Section } from "../shared/fleet-outline.ts";
import { type Content, type Markup, markup } from "../shared/markup.ts";
import { legend, marks, statusWords, tallyOf } from "../shared/phrases.ts";
import type { Charts } from "./charts.ts";
import { clusterBody } from "./cluster.ts";
import { adviceBlocks, banner, card, commandBlock, firstFew, htmlPage, nextBlock, section } from "./parts.ts";

export function renderFleetHtml(fleet: Fleet, charts: ReadonlyMap<string, Charts>): string {
  const { columns, rows, sections, commands, tally } = fleetOutlineOf(fleet);
  const { verdict } = fleet;
  const name = count(rows.length, "cluster");
  const matrix = markup`<div class="scroll"><table class="matrix">
<thead><tr><th>Context</th><th>Verdict</th><th>Update</th>
${columns.map((id) => markup`<th class="check"><span>${id}</span></th>`)}</tr></thead>
${rows.map(matrixRow)}</table></div>
<p class="muted">${legend}.</p>`;
  return htmlPage(`${verdict.toUpperCase()}: ${name} upgrade preflight`, [
    banner(name, "", verdict, tally),
    section("Clusters and checks", [matrix]),
    section("Across the fleet", sections.map(sectionCard)),
    section("Ready to start", commands.map(commandBlock)),
    section(
      "Each cluster",
      rows.map((row, index) => ownPart(row, index, charts.get(row.context))),
    ),
  ]);
}

function matrixRow({ context, verdict, report, update, cells }: Row, index: number): Markup {
  const cell = ({ id, status, summary }: Row["cells"][number]): Markup =>
    markup`<td class="mark ${status}" title="${id}: ${statusWords[status]}; ${summary}">${marks[status]}</td>`;
  return markup`<tr><th scope="row">${report ? markup`<a href="#cluster-${index}">${context}</a>` : context}</th>
<td class="${verdict}"><b>${verdict}</b></td><td>${update}</td>${cells.map(cell)}</tr>
`;
}

function sectionCard({ tone, label, subject, clusters, entries, whole }: Section): Markup {
  const items = entries
    .map((entry) => entryOf(entry))
    .map(
      ({ contexts, text, advice, next }) => markup`<div class="entry"><p><b>${contexts.join(", ")}</b></p><p>${text}</p>
${adviceBlocks(advice)}${next && nextBlock(next)}</div>
`,
    );
  const heading = markup`${subject && markup`<code>${subject}</code>`} <small>in ${count(clusters, "cluster")}</small>`;
  return card(tone, label, heading, whole ? items : firstFew(items, 3));
}

/** The link's target is inside, since a browser then unfolds it. */
function ownPart({ context, verdict, report, update }: Row, index: number, charts: Charts | undefined): Content {
  if (!report || !charts) return false;
  return markup`<details class="cluster"><summary class="${verdict}">${context} <b>${verdict}</b>
<small>${update}; ${tallyOf(report.checks)}</small></summary>
<div id="cluster-${index}">${clusterBody(report, charts)}</div></details>
`;
}
