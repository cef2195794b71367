import { groupAlike } from "../../engine/findings.ts";
import type { Problem } from "../../engine/problems.ts";
import type { CheckResult, Finding, PastFinding, Report } from "../../report/report.ts";
import { commandLine, count } from "../../util/wording.ts";
import { adviceOn, asksForFix } from "../shared/advice.ts";
import { type Content, type Markup, markup } from "../shared/markup.ts";
import { outlineOf, type Unknown } from "../shared/outline.ts";
import { describeCluster, describeUpdate, labelOf, marks, remarksOn, statusWords, tallyOf } from "../shared/phrases.ts";
import { describeWaiver } from "../shared/waivers.ts";
import type { Charts } from "./charts.ts";
import { diskSection } from "./disks.ts";
import { adviceBlocks, banner, card, commandBlock, firstFew, htmlPage, nextBlock, section } from "./parts.ts";
import { rolloutSection } from "./timeline.ts";

export function renderHtml(report: Report, charts: Charts): string {
  const { cluster, verdict, checks } = report;
  return htmlPage(`${verdict.toUpperCase()}: ${cluster.name} upgrade preflight`, [
    banner(cluster.name, describeUpdate(report), verdict, tallyOf(checks)),
    clusterBody(report, charts),
  ]);
}

export function clusterBody(report: Report, charts: Charts): Content {
  const { problems, unknowns, waived, notes, checks, unseen } = outlineOf(report);
  const { upgradeCommand, steps, baseline, assumptions } = report;
  const granted = [...assumptions, ...unseen.map((reason) => `Not seen: ${reason}.`)];
  const muted = (line: string): Markup => markup`<p class="muted">${line}</p>\n`;
  const stepItems = steps.map(
    ({ description, command }) => markup`<li>${description}${command && commandBlock(command)}</li>`,
  );
  return [
    muted(describeCluster(report)),
    remarksOn(report).map((remark) => markup`<p class="remark">${remark}</p>\n`),
    section("Start it with", [upgradeCommand && commandBlock(commandLine(upgradeCommand))]),
    section(
      "Causes and fixes",
      problems.flatMap((alike) => firstFew(alike.map(problemCard))),
    ),
    section("Unknown", firstFew(unknowns.map(unknownCard))),
    section("Steps", [steps.length > 0 && markup`<ol>${stepItems}</ol>`]),
    section("Checks", [markup`<table class="checks">${checks.map(checkRow)}</table>`]),
    diskSection(charts.disks),
    rolloutSection(charts.rollout),
    section("Waived", findingLines(waived)),
    section("Gone since the baseline", findingLines(baseline?.gone ?? [])),
    section("Notes", [
      ...findingLines(notes.filter((note) => !asksForFix(note))),
      ...notes.filter(asksForFix).map((note) => [findingLines([note]), adviceBlocks(adviceOn(note))]),
    ]),
    section("Taken for granted", granted.map(muted)),
  ];
}

function problemCard({ root, symptoms, severity }: Problem): Markup {
  const explained = markup`<div class="symptoms"><b>It explains ${count(symptoms.length, "other finding")}</b>
${findingLines(symptoms)}</div>`;
  return card(severity, labelOf(root), markup`<code>${root.code}</code>`, [
    markup`<p>${root.message}</p>`,
    adviceBlocks(adviceOn(root)),
    symptoms.length > 0 && explained,
  ]);
}

function unknownCard({ checks, reason, remedy }: Unknown): Markup {
  const body = [markup`<p>${reason}.</p>`, nextBlock(remedy)];
  return card("unknown", "unknown", markup`<code>${checks.join(", ")}</code>`, body);
}

function findingLines(findings: readonly (PastFinding & Partial<Finding>)[]): Content[] {
  return groupAlike(findings).flatMap((alike) =>
    firstFew(
      alike.map(
        (finding) => markup`<p class="line"><b>${labelOf(finding)}:</b> ${finding.message}
${finding.waiver && markup`<em>${describeWaiver(finding.waiver)}</em>`} <code>${finding.code}</code></p>
`,
      ),
    ),
  );
}

function checkRow({ id, status, summary }: CheckResult): Markup {
  return markup`<tr class="${status}"><th scope="row">${id}</th>
<td><b>${marks[status]} ${statusWords[status]}</b></td><td>${summary}</td></tr>
`;
}
