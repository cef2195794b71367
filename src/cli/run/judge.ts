import { drainsCheck } from "../../../checks/drains/index.ts";
import { checks } from "../../../checks/index.ts";
import type { InputId } from "../../cluster/snapshot.ts";
import type { TargetRequest } from "../../cluster/target-request.ts";
import type { Config } from "../../config/schema.ts";
import type { ExitPolicy } from "../../engine/exit-codes.ts";
import { type Judged, judge } from "../../engine/fix-trials.ts";
import { withRehearsedFixes } from "../../engine/rehearsed-fixes.ts";
import { type Question, type View, viewOf } from "../../engine/runner.ts";
import { leftOutChecks, requireKnownChecks } from "../../engine/selection.ts";
import { defaultSettings, type Settings } from "../../engine/settings.ts";
import type { Waiver } from "../../engine/waivers.ts";
import { faultInHops } from "../../platform/release/hops.ts";
import { isPlainName } from "../../platform/workloads/namespace-choice.ts";
import type { Report } from "../../report/report.ts";
import { withoutCredentials } from "../../util/credentials.ts";
import { UserError } from "../../util/errors.ts";
import { type TargetedRequest, withContextTarget } from "../input/context-target.ts";
import { type ConnectionRequest, readCluster } from "../input/read-cluster.ts";

export interface JudgeRequest extends TargetedRequest {
  only?: string[];
  skip?: string[];
  exitPolicy: ExitPolicy;
  thresholds: NonNullable<Config["thresholds"]>;
  waivers?: Waiver[];
  /** No output may replace one of these. */
  inputFiles: string[];
  /** The flags that give another run the same config file and waivers. */
  policyFlags: string[];
}

/** A report, with what the checks saw. */
export interface Judgement {
  report: Report;
  view: View;
}

/** A judgement of the preflight's checks, which can be made again with fixes. */
export interface Preflight extends Judgement {
  judged: Judged;
  question: Question;
}

/** Checks the request, reads the one cluster that it names, and judges it. A fleet calls it once for each context. */
export async function judgeCluster(request: JudgeRequest, read = readCluster): Promise<Preflight> {
  const { judged, question } = await readAndJudge(request, read);
  return { report: withRehearsedFixes(judged, question, drainsCheck.id), view: judged.view, judged, question };
}

export async function readAndJudge(
  given: JudgeRequest,
  read = readCluster,
): Promise<{ judged: Judged; question: Question }> {
  const request = await withContextTarget(given);
  const leftOut = leftOutChecks(checks, request.only, request.skip);
  requireKnownChecks(checks, "--allow-unknown", request.exitPolicy.allowUnknown ?? []);
  const question = questionOf(request, checks, leftOut);
  const view = viewOf(await read(request, chosenInputs(request)), question);
  return { judged: judge(view, question), question };
}

export function chosenInputs({ only, skip, namespaces = [], namespaceSelector }: JudgeRequest): Set<InputId> {
  const leftOut = leftOutChecks(checks, only, skip);
  const inputs = new Set(checks.flatMap((check) => (leftOut.has(check.id) ? [] : check.inputs)));
  return namespaceSelector || !namespaces.every(isPlainName) ? inputs.add("namespaces") : inputs;
}

export function questionOf(request: JudgeRequest, asked: Question["checks"], leftOut: Question["leftOut"]): Question {
  return {
    checks: asked,
    leftOut,
    target: checkedTarget(request.target),
    settings: settingsOf(request.thresholds),
    clusterFlags: clusterFlags(request.connection),
    waivers: { all: request.waivers ?? [], today: Date.now() },
  };
}

export function checkedTarget(target: TargetRequest): TargetRequest {
  const fault = faultInHops(target);
  if (fault) throw new UserError(fault);
  return target;
}

function settingsOf(thresholds: JudgeRequest["thresholds"]): Settings {
  const { diskNeeds, rebootAllowanceMinutes, operatorToleranceMinutes } = defaultSettings;
  const minutes = (ms: number | undefined, otherwise: number): number => (ms === undefined ? otherwise : ms / 60_000);
  return {
    ...defaultSettings,
    diskNeeds: { ...diskNeeds, ...thresholds.diskNeed },
    nodeMinutes: thresholds.nodeMinutes,
    // A node that keeps to the given pace is not overdue.
    rebootAllowanceMinutes: minutes(
      thresholds.rebootAllowance,
      Math.max(rebootAllowanceMinutes, thresholds.nodeMinutes?.high ?? 0),
    ),
    operatorToleranceMinutes: {
      unavailable: minutes(thresholds.operatorUnavailable, operatorToleranceMinutes.unavailable),
      degraded: minutes(thresholds.operatorDegraded, operatorToleranceMinutes.degraded),
    },
  };
}

/** Never the token. */
const repeatedFlags = [
  "kubeconfig",
  "context",
  "cluster",
  "user",
  "server",
  "certificateAuthority",
  "tlsServerName",
  "clientCertificate",
  "clientKey",
  "as",
  "asGroup",
  "asUid",
] as const;

/** Without these, the suggested command would start an update on whichever cluster is current. */
export function clusterFlags(connection: ConnectionRequest): string[] {
  const values = repeatedFlags.flatMap((name) => {
    const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    return [connection[name] || []].flat().flatMap((value) => [flag, withoutCredentials(value)]);
  });
  return connection.insecureSkipTlsVerify ? [...values, "--insecure-skip-tls-verify"] : values;
}
