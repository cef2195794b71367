import type { Report } from "../../report/report.ts";
import { changeRequestOf } from "../shared/change-request.ts";
import { type Content, markup } from "../shared/markup.ts";
import type { Outlook } from "../shared/outlook.ts";
import { describeUpdate, tallyOf, verdictWord } from "../shared/phrases.ts";
import { factList, foldedPart, openPart } from "./blocks.ts";
import type { Charts } from "./charts.ts";
import { diskSection } from "./disks.ts";
import { banner, htmlPage, section } from "./parts.ts";
import { rolloutSection } from "./timeline.ts";

/** With an outlook, the page is a change request. */
export function renderHtml(report: Report, charts: Charts, outlook?: Outlook): string {
  const { cluster, verdict, checks } = report;
  return htmlPage(
    `${verdictWord(report)}: ${cluster.name} upgrade ${report.verification ? "verification" : "preflight"}`,
    [
      banner(cluster.name, describeUpdate(report), verdict, tallyOf(checks), verdictWord(report)),
      clusterBody(report, charts, outlook),
    ],
  );
}

export function clusterBody(report: Report, charts: Charts, outlook?: Outlook): Content {
  const { facts, basis, remarks, summary, details } = changeRequestOf(report, outlook);
  return [
    factList(facts),
    markup`<p class="muted">${basis.join(" ")}</p>\n`,
    remarks.map((remark) => markup`<p class="remark">${remark}</p>\n`),
    summary.map(openPart),
    section("Details", [details.map(foldedPart), diskSection(charts.disks), rolloutSection(charts.rollout)]),
  ];
}
