// What becomes of a judgement: what is shown of it, and where each format goes.
import { comparedWith, type EarlierReport } from "../../engine/baseline.ts";
import { narrowedTo } from "../../engine/narrowing.ts";
import { renderJson, renderYaml } from "../../render/data.ts";
import type { Terminal } from "../../render/text/page.ts";
import type { Invocation } from "../../render/text/report.ts";
import type { Report } from "../../report/report.ts";
import type { ClusterFlags, Format } from "../flags/common.ts";
import type { ReportFlags } from "../flags/report.ts";
import { clusterFlags, type JudgeFlags, type Judgement } from "../run/judge.ts";
import { writeReportFile } from "./report-files.ts";
import { terminalOf } from "./terminal.ts";

export interface PreflightFlags extends JudgeFlags, ReportFlags {
  config?: string;
}

export type Renderers = Record<Format, (terminal: Terminal) => string | Promise<string>>;

/** The exit code must come from the judgement itself, since -n takes findings out of this. */
export function shownOf({ report, view }: Judgement, earlier: EarlierReport | undefined, namespace?: string): Report {
  const compared = earlier ? comparedWith(earlier, report) : report;
  return namespace ? narrowedTo(namespace, compared, view.inputs) : compared;
}

export function invocationOf(flags: JudgeFlags): Invocation {
  return { allowUnknown: flags.allowUnknown, clusterFlags: clusterFlags(flags) };
}

/** A file that fails costs neither stdout nor the other files. */
export async function deliver({ output, report = [] }: PreflightFlags, renderers: Renderers): Promise<void> {
  process.stdout.write(await renderers[output](terminalOf(process.stdout)));
  const results = await Promise.allSettled(
    report.map(async ({ format, file }) => writeReportFile(file, await renderers[format]({ colour: false }))),
  );
  for (const result of results) if (result.status === "rejected") throw result.reason;
}

/** For `plan` and `resume`, which have no other format. */
export async function print(
  { output }: ClusterFlags,
  document: object,
  asText: (terminal: Terminal) => string,
): Promise<void> {
  if (output === "text") process.stdout.write(asText(terminalOf(process.stdout)));
  else process.stdout.write(output === "yaml" ? await renderYaml(document) : renderJson(document));
}
