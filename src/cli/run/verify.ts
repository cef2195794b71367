// Judges a cluster after its update, then writes the reports.
import type { Expectation } from "../../../checks/verify/define.ts";
import { verifyChecks, verifyInputs } from "../../../checks/verify/index.ts";
import { noTarget, verification } from "../../../checks/verify/verification.ts";
import { exitCodeOf } from "../../engine/exit-codes.ts";
import { leftOutChecks, requireKnownChecks } from "../../engine/selection.ts";
import { renderJson, renderYaml } from "../../render/data.ts";
import { renderText } from "../../render/text/report.ts";
import { UserError } from "../../util/errors.ts";
import { readBaseline } from "../input/baseline-file.ts";
import { checkComparable, readEarlierState, readState } from "../input/earlier-state.ts";
import { announceReport, announcingFailure, openWebhook } from "../output/notify.ts";
import { deliver, invocationOf, type ReportRequest, shownOf } from "../output/outputs.ts";
import { requireWritable } from "../output/report-files.ts";
import { type Judgement, questionOf } from "./judge.ts";

interface VerifyRequest extends ReportRequest, Pick<Expectation, "release"> {
  before: string[];
}

export async function runVerify(request: VerifyRequest): Promise<number> {
  const { baseline, exitPolicy, connection } = request;
  requireWritable(request);
  const webhook = await openWebhook(request);
  const { earlier, judgement } = await announcingFailure(webhook, connection.context, async () => ({
    earlier: baseline === undefined ? undefined : readBaseline(baseline, request, connection.context),
    judgement: await verifyCluster(request),
  }));
  announceReport(webhook, exitPolicy, judgement.report);
  const report = shownOf(judgement, earlier, request);
  await deliver(request, {
    text: (terminal) => renderText(report, terminal, invocationOf(request)),
    json: () => renderJson(report),
    yaml: () => renderYaml(report),
    junit: async () => (await import("../../render/junit.ts")).renderJunit(report, exitPolicy),
    markdown: async () => (await import("../../render/markdown/report.ts")).renderMarkdown(report),
    html: async () => (await import("../../render/html/cluster.ts")).renderHtml(report, { disks: [] }),
  });
  return exitCodeOf(judgement.report, exitPolicy);
}

async function verifyCluster(request: VerifyRequest): Promise<Judgement> {
  const { before, release, only, skip, exitPolicy, source } = request;
  if (before.includes("-") && source.savedState?.includes("-"))
    throw new UserError("--before and --from cannot both read standard input. Save one of them as a file.");
  const leftOut = leftOutChecks(verifyChecks(), only, skip);
  requireKnownChecks(verifyChecks(), "--allow-unknown", exitPolicy.allowUnknown ?? []);
  const isChosen = (id: string): boolean => !leftOut.has(id);

  const earlier = before.length > 0 ? await readEarlierState(before, verifyInputs(isChosen)) : undefined;
  const expectation = { before: earlier?.inventory, release };
  const inputs = verifyChecks(expectation).flatMap(({ id, inputs: own }) => (isChosen(id) ? own : []));
  if (inputs.length === 0)
    throw new UserError("The chosen checks compare with an earlier state. Give it with --before.");
  const { snapshot, provenance } = await readState(request, new Set([...inputs, "namespaces"]));
  const doubts = earlier ? [...checkComparable(earlier.provenance, provenance), ...earlier.assumptions] : [];
  const question = questionOf({ ...request, target: noTarget }, [], leftOut);
  return verification({ ...snapshot, assumptions: [...doubts, ...snapshot.assumptions] }, expectation, question);
}
