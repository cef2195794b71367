// Where --notify posts, and what a run that is no watch tells it.

import { type ExitPolicy, exitCodeOf, exitCodes } from "../../engine/exit-codes.ts";
import { problemsIn } from "../../engine/problems.ts";
import { compose, linesForReport } from "../../notify/message.ts";
import type { Webhook } from "../../notify/webhook.ts";
import type { Member } from "../../report/fleet.ts";
import type { Report } from "../../report/report.ts";
import { describeFailure } from "../../util/errors.ts";
import { beforeExit } from "../../util/exit-tasks.ts";
import { count } from "../../util/wording.ts";
import type { ReportRequest } from "./outputs.ts";
import { writeToStderr } from "./terminal.ts";

/** The receiver that --notify or the environment names, if any. The process waits a little for it before it exits. */
export async function openWebhook({ notify, source }: ReportRequest): Promise<Webhook | undefined> {
  // Saved state is judged with no network call that was not asked for.
  const address = notify ?? ((!source.savedState && process.env.UPGRADE_PREFLIGHT_NOTIFY) || undefined);
  if (address === undefined) return undefined;
  const { Webhook } = await import("../../notify/webhook.ts");
  const webhook = new Webhook(address, (line) => writeToStderr("warning: ", line));
  beforeExit(() => webhook.close());
  return webhook;
}

/** --fail-on never keeps a pipeline green, which is when a message matters most. */
function needsAPerson(report: Report, { failOn, allowUnknown }: ExitPolicy): boolean {
  return exitCodeOf(report, { allowUnknown, failOn: failOn === "never" ? "blocker" : failOn }) !== exitCodes.ready;
}

export function announceReport(webhook: Webhook | undefined, policy: ExitPolicy, report: Report): void {
  if (!needsAPerson(report, policy)) return;
  webhook?.post(compose(report.cluster.name, linesForReport(report), [], problemsIn(report.checks)[0]?.root));
}

/** To the receiver, silence means that all is well. */
export function announcingFailure<T>(
  webhook: Webhook | undefined,
  context: string | undefined,
  work: () => Promise<T>,
): Promise<T> {
  return work().catch((error) => {
    webhook?.post(compose(context ?? null, [`The check could not run. ${describeFailure(error)}`]));
    throw error;
  });
}

export function announceFleet(webhook: Webhook | undefined, policy: ExitPolicy, members: readonly Member[]): void {
  const lines = members.flatMap(({ context, report, error }) => {
    if (!report) return `${context}: ${error}`;
    return needsAPerson(report, policy) ? `${context}: ${linesForReport(report).slice(0, 2).join(" ")}` : [];
  });
  const heading = `${lines.length} of ${count(members.length, "cluster")} ${lines.length === 1 ? "needs" : "need"} a look.`;
  if (lines.length > 0) webhook?.post(compose(null, [heading, ...lines]));
}
