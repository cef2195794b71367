// The default command: judge one cluster or a fleet, then write the reports.

import { exitCodeOf } from "../../engine/exit-codes.ts";
import { renderJson, renderYaml } from "../../render/data.ts";
import { renderText } from "../../render/text/report.ts";
import { readBaseline } from "../input/baseline-file.ts";
import { readCluster } from "../input/read-cluster.ts";
import { announceReport, announcingFailure, openWebhook } from "../output/notify.ts";
import { deliver, invocationOf, type PreflightFlags, shownOf } from "../output/outputs.ts";
import { requireWritable } from "../output/report-files.ts";
import { judgeCluster } from "./judge.ts";

export async function runPreflight(flags: PreflightFlags, read = readCluster): Promise<number> {
  const { report: files = [], from = [], kubeconfig, registryConfig, config, baseline, namespace } = flags;
  requireWritable(
    files.map(({ file }) => file),
    [...from, kubeconfig, registryConfig, config].flatMap((input) => input ?? []),
  );
  const webhook = await openWebhook(flags);
  if (flags.contexts || flags.allContexts) return (await import("./fleet.ts")).runFleet(flags, webhook);

  const { earlier, judgement } = await announcingFailure(webhook, flags, async () => ({
    earlier: baseline === undefined ? undefined : readBaseline(baseline, namespace, flags.context),
    judgement: await judgeCluster(flags, read),
  }));
  announceReport(webhook, flags, judgement.report);
  const report = shownOf(judgement, earlier, namespace);
  await deliver(flags, {
    text: (terminal) => renderText(report, terminal, invocationOf(flags)),
    json: () => renderJson(report),
    yaml: () => renderYaml(report),
    junit: async () => (await import("../../render/junit.ts")).renderJunit(report, flags),
    markdown: async () => (await import("../../render/markdown/report.ts")).renderMarkdown(report),
    html: async () => {
      const charts = (await import("../../render/charts.ts")).chartsOf(judgement.report, judgement.view);
      return (await import("../../render/html/cluster.ts")).renderHtml(report, charts);
    },
  });
  return exitCodeOf(judgement.report, flags);
}
