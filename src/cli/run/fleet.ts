// Judges several kubeconfig contexts side by side. Whatever goes wrong with one costs only its own row.
import pLimit from "p-limit";
import type { EarlierReport } from "../../engine/baseline.ts";
import { exitCodeOf, exitCodes } from "../../engine/exit-codes.ts";
import { fleetOf } from "../../engine/fleet.ts";
import type { Webhook } from "../../notify/webhook.ts";
import { type Charts, chartsOf } from "../../render/charts.ts";
import { renderJson, renderYaml } from "../../render/data.ts";
import { renderFleetHtml } from "../../render/html/fleet.ts";
import { renderFleetJunit } from "../../render/junit.ts";
import { renderFleetMarkdown } from "../../render/markdown/report.ts";
import { renderFleetText } from "../../render/text/fleet.ts";
import type { Fleet, Member } from "../../report/fleet.ts";
import type { Report } from "../../report/report.ts";
import { gather } from "../../sources/gather.ts";
import { whileAnswering } from "../../sources/live/heartbeat.ts";
import { contextNames } from "../../sources/live/kubeconfig.ts";
import { describeFailure, UserError } from "../../util/errors.ts";
import { wildcardMatcher } from "../../util/wildcards.ts";
import { withoutCredentials } from "../../util/wording.ts";
import { defaultConcurrency } from "../flags/report.ts";
import { readFleetBaseline } from "../input/baseline-file.ts";
import { readClusterWith, requestTimeoutOf } from "../input/read-cluster.ts";
import { readCredentials } from "../input/registry-access.ts";
import { FleetTerminal } from "../output/fleet-terminal.ts";
import { announceFleet, announcingFailure } from "../output/notify.ts";
import { deliver, type PreflightFlags, shownOf } from "../output/outputs.ts";
import { type Judgement, judgeCluster } from "./judge.ts";

export async function runFleet(flags: PreflightFlags, webhook: Webhook | undefined): Promise<number> {
  const { fleet, charts } = await announcingFailure(webhook, flags, () => judgeFleet(flags, webhook));
  await deliver(flags, {
    text: (page) => renderFleetText(fleet, page),
    json: () => renderJson(fleet),
    yaml: () => renderYaml(fleet),
    junit: () => renderFleetJunit(fleet, flags),
    markdown: () => renderFleetMarkdown(fleet),
    html: () => renderFleetHtml(fleet, charts),
  });
  const worstFirst = [exitCodes.blocked, exitCodes.incomplete];
  return worstFirst.find((code) => fleet.clusters.some(({ exitCode }) => exitCode === code)) ?? exitCodes.ready;
}

async function judgeFleet(
  flags: PreflightFlags,
  webhook: Webhook | undefined,
): Promise<{ fleet: Fleet; charts: Map<string, Charts> }> {
  const contexts = chooseContexts(contextNames(flags), flags.contexts);
  const baselines = baselinesOf(flags, contexts);
  // A bad file is the run's fault, and not each cluster's.
  if (flags.registryConfig !== undefined) readCredentials(flags.registryConfig);
  const draws = flags.output === "html" || flags.report?.some(({ format }) => format === "html");
  const charts = new Map<string, Charts>();
  // As they were before -n took findings out.
  const wholeReports = new Map<string, Report>();
  const terminal = await FleetTerminal.open(contexts.length);

  async function memberOf(context: string): Promise<Member> {
    const outcome = await judgeContext({ ...flags, context }, terminal);
    terminal.advance();
    if ("error" in outcome) {
      const exitCode = flags.failOn === "never" ? exitCodes.ready : exitCodes.incomplete;
      return { context, verdict: "incomplete", exitCode, error: outcome.error, report: null };
    }
    wholeReports.set(context, outcome.report);
    if (draws) charts.set(context, chartsOf(outcome.report, outcome.view));
    const report = shownOf(outcome, baselines.get(context), flags.namespace);
    return { context, verdict: report.verdict, exitCode: exitCodeOf(outcome.report, flags), error: null, report };
  }
  const limit = pLimit(flags.concurrency ?? defaultConcurrency);
  const members = Promise.all(contexts.map((context) => limit(memberOf, context)));
  const fleet = fleetOf(await members.finally(() => terminal.close()));
  const unnarrowed = fleet.clusters.map((member) => ({ ...member, report: wholeReports.get(member.context) ?? null }));
  announceFleet(webhook, flags, unnarrowed);
  return { fleet, charts };
}

/** A pattern that matches nothing is an error, or a typo would drop a cluster from the gate. */
function chooseContexts(known: readonly string[], patterns: readonly string[] | undefined): string[] {
  const next = "See what it has with: oc config get-contexts";
  if (known.length === 0) throw new UserError(`The kubeconfig has no contexts. ${next}`);
  const chosen = (patterns ?? ["*"]).flatMap((pattern) => {
    const matches = known.includes(pattern) ? [pattern] : known.filter(wildcardMatcher([pattern])).sort();
    if (matches.length > 0) return matches;
    throw new UserError(`--contexts: the kubeconfig has no context that matches "${pattern}". ${next}`);
  });
  return [...new Set(chosen)];
}

function baselinesOf({ baseline, namespace }: PreflightFlags, contexts: readonly string[]): Map<string, EarlierReport> {
  return baseline === undefined ? new Map() : readFleetBaseline(baseline, namespace, contexts);
}

async function judgeContext(flags: PreflightFlags, terminal: FleetTerminal): Promise<Judgement | { error: string }> {
  let flagsAreSound = false;
  try {
    return await judgeCluster(flags, async (own, inputs) => {
      flagsAreSound = true;
      const connection = await terminal.connect(own);
      const reading = readClusterWith(gather, own, inputs, connection);
      return whileAnswering(connection, requestTimeoutOf(own), reading).finally(() => connection.agent.destroy());
    });
  } catch (error) {
    if (!flagsAreSound) throw error;
    return { error: withoutCredentials(describeFailure(error)) };
  }
}
