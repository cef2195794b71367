import { checks } from "../../../checks/index.ts";
import type { InputId } from "../../cluster/snapshot.ts";
import type { ExitPolicy } from "../../engine/exit-codes.ts";
import { type Question, report, type View, viewOf } from "../../engine/runner.ts";
import { leftOutChecks, requireKnownChecks } from "../../engine/selection.ts";
import { defaultSettings, type Settings } from "../../engine/settings.ts";
import type { Waiver } from "../../engine/waivers.ts";
import type { DiskNeeds } from "../../platform/disk/need.ts";
import type { Report } from "../../report/report.ts";
import { withoutCredentials } from "../../util/wording.ts";
import type { ClusterFlags } from "../flags/common.ts";
import { readCluster, targetRequest } from "../input/read-cluster.ts";

/** With what `applyConfig` adds to them. Times are in milliseconds. */
export interface JudgeFlags extends ClusterFlags, ExitPolicy {
  only?: string[];
  skip?: string[];
  diskNeed?: Partial<DiskNeeds>;
  rebootAllowance?: number;
  operatorUnavailable?: number;
  operatorDegraded?: number;
  nodesReachSources?: boolean;
  waivers?: Waiver[];
  notify?: string;
}

/** A report, with what the checks saw. */
export interface Judgement {
  report: Report;
  view: View;
}

/** Checks the flags, reads the one cluster that they name, and judges it. A fleet calls it once for each context. */
export async function judgeCluster(flags: JudgeFlags, read = readCluster): Promise<Judgement> {
  const leftOut = leftOutChecks(checks, flags.only, flags.skip);
  requireKnownChecks(checks, "--allow-unknown", flags.allowUnknown ?? []);
  const question = questionOf(flags, checks, leftOut);
  const view = viewOf(await read(flags, chosenInputs(flags)), question);
  return { report: report(view, question), view };
}

export function chosenInputs({ only, skip }: JudgeFlags): Set<InputId> {
  const leftOut = leftOutChecks(checks, only, skip);
  return new Set(checks.flatMap((check) => (leftOut.has(check.id) ? [] : check.inputs)));
}

export function questionOf(flags: JudgeFlags, asked: Question["checks"], leftOut: Question["leftOut"]): Question {
  return {
    checks: asked,
    leftOut,
    target: targetRequest(flags),
    settings: settingsOf(flags),
    clusterFlags: clusterFlags(flags),
    waivers: { all: flags.waivers ?? [], today: Date.now() },
  };
}

function settingsOf(flags: JudgeFlags): Settings {
  const { diskNeeds, rebootAllowanceMinutes, operatorToleranceMinutes } = defaultSettings;
  const minutes = (ms: number | undefined, otherwise: number): number => (ms === undefined ? otherwise : ms / 60_000);
  return {
    ...defaultSettings,
    diskNeeds: { ...diskNeeds, ...flags.diskNeed },
    rebootAllowanceMinutes: minutes(flags.rebootAllowance, rebootAllowanceMinutes),
    operatorToleranceMinutes: {
      unavailable: minutes(flags.operatorUnavailable, operatorToleranceMinutes.unavailable),
      degraded: minutes(flags.operatorDegraded, operatorToleranceMinutes.degraded),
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
export function clusterFlags(flags: ClusterFlags): string[] {
  const values = repeatedFlags.flatMap((name) => {
    const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    return [flags[name] || []].flat().flatMap((value) => [flag, withoutCredentials(value)]);
  });
  return flags.insecureSkipTlsVerify ? [...values, "--insecure-skip-tls-verify"] : values;
}
