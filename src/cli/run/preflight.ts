// Judges one cluster, then writes the reports.
import { exitCodeOf } from "../../engine/exit-codes.ts";
import { renderJson, renderYaml } from "../../render/data.ts";
import { renderText } from "../../render/text/report.ts";
import { readBaseline } from "../input/baseline-file.ts";
import { readCluster } from "../input/read-cluster.ts";
import { deliverFailure, metricsOf } from "../output/metrics.ts";
import { announceReport, announcingFailure, openWebhook } from "../output/notify.ts";
import type { Figures } from "../output/outlook.ts";
import { deliver, invocationOf, type ReportRequest, shownOf } from "../output/outputs.ts";
import { requireWritable } from "../output/report-files.ts";
import { type Judgement, judgeCluster, type Preflight } from "./judge.ts";

export function runPreflight(request: ReportRequest, read = readCluster): Promise<number> {
  return judgeAndReport(request, () => judgeCluster(request, read));
}

/** Gives the exit code. */
export async function judgeAndReport(
  request: ReportRequest,
  judge: () => Promise<Preflight | Judgement>,
): Promise<number> {
  const { baseline, exitPolicy, connection } = request;
  requireWritable(request);
  const webhook = await openWebhook(request);
  const { earlier, judgement } = await announcingFailure(webhook, connection.context, async () => ({
    earlier: baseline === undefined ? undefined : readBaseline(baseline, request, connection.context),
    judgement: await judge(),
  })).catch((error) => {
    deliverFailure(request);
    throw error;
  });
  announceReport(webhook, exitPolicy, judgement.report);
  const report = shownOf(judgement, earlier, request);
  let figures: Promise<Pick<Figures, "charts"> & Partial<Figures>> | undefined;
  const figuresOnce = (): NonNullable<typeof figures> =>
    (figures ??= import("../output/outlook.ts").then(({ figuresOf }) =>
      // After an update, no rollout is ahead.
      "question" in judgement ? figuresOf(judgement, request) : { charts: { disks: [] } },
    ));
  await deliver(request, {
    text: (terminal) => renderText(report, terminal, invocationOf(request)),
    json: () => renderJson(report),
    yaml: () => renderYaml(report),
    junit: async () => (await import("../../render/junit.ts")).renderJunit(report, exitPolicy),
    markdown: async () =>
      (await import("../../render/markdown/report.ts")).renderMarkdown(report, (await figuresOnce()).outlook),
    html: async () => {
      const { charts, outlook } = await figuresOnce();
      return (await import("../../render/html/cluster.ts")).renderHtml(report, charts, outlook);
    },
    prometheus: () => metricsOf(request, report),
  });
  return exitCodeOf(judgement.report, exitPolicy);
}
