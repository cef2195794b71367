import type { Fleet, Member } from "../../report/fleet.ts";
import { count } from "../../util/wording.ts";
import type { Charts } from "../charts.ts";
import { fixesNeedContext, fleetOutlineOf, type Section } from "../shared/fleet-outline.ts";
import { type Content, type Markup, markup } from "../shared/markup.ts";
import { describeUpdate, legend, marks, statusWords, tallyOf } from "../shared/phrases.ts";
import { clusterBody } from "./cluster.ts";
import { banner, card, commandBlock, firstFew, htmlPage, remedyBlock, section } from "./parts.ts";

export function renderFleetHtml(fleet: Fleet, charts: ReadonlyMap<string, Charts>): string {
  const { columns, sections, commands, tally } = fleetOutlineOf(fleet);
  const { clusters, verdict } = fleet;
  const name = count(clusters.length, "cluster");
  const matrix = markup`<div class="scroll"><table class="matrix">
<thead><tr><th>Context</th><th>Verdict</th><th>Update</th>
${columns.map((id) => markup`<th class="check"><span>${id}</span></th>`)}</tr></thead>
${clusters.map((member, index) => matrixRow(member, index, columns))}</table></div>
<p class="muted">${legend}. ${fixesNeedContext}</p>`;
  return htmlPage(`${verdict.toUpperCase()}: ${name} upgrade preflight`, [
    banner(name, "", verdict, tally),
    section("Clusters and checks", [matrix]),
    section("Across the fleet", sections.map(sectionCard)),
    section("Ready to start", commands.map(commandBlock)),
    section(
      "Each cluster",
      clusters.map((member, index) => ownPart(member, index, charts.get(member.context))),
    ),
  ]);
}

function matrixRow({ context, verdict, report }: Member, index: number, columns: readonly string[]): Markup {
  const cells = columns.map((id) => {
    const { status = "unknown", summary = "not judged" } = report?.checks.find((check) => check.id === id) ?? {};
    return markup`<td class="mark ${status}" title="${id}: ${statusWords[status]}; ${summary}">${marks[status][0]}</td>`;
  });
  return markup`<tr><th scope="row">${report ? markup`<a href="#cluster-${index}">${context}</a>` : context}</th>
<td class="${verdict}"><b>${verdict}</b></td><td>${report ? describeUpdate(report) : "not judged"}</td>${cells}</tr>
`;
}

function sectionCard({ tone, label, subject, clusters, entries, whole }: Section): Markup {
  const items = entries.map(
    ({ contexts, text, remedy }) => markup`<div class="entry"><p><b>${contexts.join(", ")}</b></p><p>${text}</p>
${remedy && remedyBlock(tone === "unknown" ? "Next" : "Fix", remedy)}</div>
`,
  );
  const heading = markup`${subject && markup`<code>${subject}</code>`} <small>in ${count(clusters, "cluster")}</small>`;
  return card(tone, label, heading, whole ? items : firstFew(items, 3));
}

/** The link's target is inside, since a browser then unfolds it. */
function ownPart({ context, verdict, report }: Member, index: number, charts: Charts | undefined): Content {
  if (!report || !charts) return false;
  return markup`<details class="cluster"><summary class="${verdict}">${context} <b>${verdict}</b>
<small>${describeUpdate(report)}; ${tallyOf(report.checks)}</small></summary>
<div id="cluster-${index}">${clusterBody(report, charts)}</div></details>
`;
}
