// Judges several kubeconfig contexts side by side. Whatever goes wrong with one costs only its own row.
import { exitCodeOf, exitCodes } from "../../engine/exit-codes.ts";
import { fleetOf } from "../../engine/fleet.ts";
import type { Webhook } from "../../notify/webhook.ts";
import { renderJson, renderYaml } from "../../render/data.ts";
import type { Charts } from "../../render/html/charts.ts";
import { renderFleetHtml } from "../../render/html/fleet.ts";
import { renderFleetJunit } from "../../render/junit.ts";
import { renderFleetMarkdown } from "../../render/markdown/report.ts";
import { renderPrometheus } from "../../render/prometheus.ts";
import type { Outlook } from "../../render/shared/outlook.ts";
import { renderFleetText } from "../../render/text/fleet.ts";
import type { Fleet, Member } from "../../report/fleet.ts";
import type { Report } from "../../report/report.ts";
import { gather } from "../../sources/gather.ts";
import { contextNames } from "../../sources/live/kubeconfig.ts";
import { withoutCredentials } from "../../util/credentials.ts";
import { describeFailure } from "../../util/errors.ts";
import { printable } from "../../util/wording.ts";
import type { FleetChoice } from "../flags/fleet.ts";
import { readFleetBaseline } from "../input/baseline-file.ts";
import { strayTargets } from "../input/context-target.ts";
import { readClusterWith } from "../input/read-cluster.ts";
import { readCredentials } from "../input/registry-access.ts";
import type { FleetTerminal } from "../output/fleet-terminal.ts";
import { announceFleet, announcingFailure, openWebhook } from "../output/notify.ts";
import { figuresOf } from "../output/outlook.ts";
import { deliver, type ReportRequest, shownOf, writes } from "../output/outputs.ts";
import { requireWritable } from "../output/report-files.ts";
import { chooseContexts, eachContext, withConnection } from "./contexts.ts";
import { judgeCluster, type Preflight } from "./judge.ts";

type FleetRequest = ReportRequest & FleetChoice;

export async function runFleet(request: FleetRequest): Promise<number> {
  requireWritable(request);
  const webhook = await openWebhook(request);
  const { fleet, charts, outlooks } = await announcingFailure(webhook, undefined, () => judgeFleet(request, webhook));
  await deliver(request, {
    text: (page) => renderFleetText(fleet, page),
    json: () => renderJson(fleet),
    yaml: () => renderYaml(fleet),
    junit: () => renderFleetJunit(fleet, request.exitPolicy),
    markdown: () => renderFleetMarkdown(fleet, outlooks),
    html: () => renderFleetHtml(fleet, charts, outlooks),
    prometheus: () =>
      renderPrometheus(
        fleet.clusters.map(({ context, report }) => ({ name: context, report })),
        Date.now(),
      ),
  });
  const worstFirst = [exitCodes.blocked, exitCodes.incomplete];
  return worstFirst.find((code) => fleet.clusters.some(({ exitCode }) => exitCode === code)) ?? exitCodes.ready;
}

async function judgeFleet(
  request: FleetRequest,
  webhook: Webhook | undefined,
): Promise<{ fleet: Fleet; charts: Map<string, Charts>; outlooks: Map<string, Outlook> }> {
  const { connection, source, exitPolicy, baseline } = request;
  const contexts = chooseContexts(connection, request.contexts);
  for (const line of strayTargets(request.contextTargets ?? [], contextNames(connection)))
    process.stderr.write(`warning: ${printable(line)}\n`);
  const baselines = baseline === undefined ? undefined : readFleetBaseline(baseline, request, contexts);
  // A bad file is the run's fault, and not each cluster's.
  if (source.registryConfig !== undefined) readCredentials(source.registryConfig);
  const charts = new Map<string, Charts>();
  const outlooks = new Map<string, Outlook>();
  // As they were before -n took findings out.
  const wholeReports = new Map<string, Report>();

  async function memberOf(context: string, terminal: FleetTerminal): Promise<Member> {
    const outcome = await judgeContext({ ...request, connection: { ...connection, context } }, terminal);
    if ("error" in outcome) {
      const exitCode = exitPolicy.failOn === "never" ? exitCodes.ready : exitCodes.incomplete;
      return { context, verdict: "incomplete", exitCode, error: outcome.error, report: null };
    }
    wholeReports.set(context, outcome.report);
    if (writes(request, "html", "markdown")) {
      const figures = figuresOf(outcome, request);
      charts.set(context, figures.charts);
      outlooks.set(context, figures.outlook);
    }
    const report = shownOf(outcome, baselines?.get(context), request);
    return { context, verdict: report.verdict, exitCode: exitCodeOf(outcome.report, exitPolicy), error: null, report };
  }
  const fleet = fleetOf(await eachContext(contexts, request.concurrency, memberOf));
  const unnarrowed = fleet.clusters.map((member) => ({ ...member, report: wholeReports.get(member.context) ?? null }));
  announceFleet(webhook, exitPolicy, unnarrowed);
  return { fleet, charts, outlooks };
}

async function judgeContext(request: ReportRequest, terminal: FleetTerminal): Promise<Preflight | { error: string }> {
  let isSound = false;
  try {
    return await judgeCluster(request, async (own, inputs) => {
      isSound = true;
      return withConnection(terminal, own.connection, (connection) => readClusterWith(gather, own, inputs, connection));
    });
  } catch (error) {
    if (!isSound) throw error;
    return { error: withoutCredentials(describeFailure(error)) };
  }
}
