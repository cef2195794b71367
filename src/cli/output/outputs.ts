// What becomes of a judgement: what is shown of it, and where each format goes.
import { comparedWith, type EarlierReport } from "../../engine/baseline.ts";
import { narrowedTo } from "../../engine/narrowing.ts";
import { isNarrowing, type NamespaceChoice } from "../../platform/workloads/namespace-choice.ts";
import { renderJson, renderYaml } from "../../render/data.ts";
import type { Terminal } from "../../render/text/page.ts";
import type { Invocation } from "../../render/text/report.ts";
import type { Report } from "../../report/report.ts";
import type { Format, PlainFormat, ReportFile } from "../flags/parsers.ts";
import type { Judgement, JudgeRequest } from "../run/judge.ts";
import { writeReportFile } from "./report-files.ts";
import { terminalOf } from "./terminal.ts";

export interface ReportRequest extends JudgeRequest {
  format: Format;
  files?: ReportFile[];
  baseline?: string;
  all?: boolean;
  notify?: string;
}

export type Renderers<F extends string = Format> = Record<F, (terminal: Terminal) => string | Promise<string>>;

/** The exit code must come from the judgement itself, since -n takes findings out of this. */
export function shownOf(
  { report, view }: Judgement,
  earlier: EarlierReport | undefined,
  choice: NamespaceChoice,
): Report {
  const compared = earlier ? comparedWith(earlier, report) : report;
  return isNarrowing(choice) ? narrowedTo(choice, compared, view.inputs) : compared;
}

export function invocationOf({ exitPolicy }: JudgeRequest): Invocation {
  return { allowUnknown: exitPolicy.allowUnknown };
}

/** A file that fails costs neither stdout nor the other files. */
export async function deliver<F extends string>(
  { format, files = [], all }: { format: F; all?: boolean; files?: { format: F; file: string }[] },
  renderers: Renderers<NoInfer<F>>,
): Promise<void> {
  process.stdout.write(await renderers[format]({ ...terminalOf(process.stdout), all }));
  const results = await Promise.allSettled(
    files.map(async ({ format, file }) => writeReportFile(file, await renderers[format]({ ...terminalOf(), all }))),
  );
  for (const result of results) if (result.status === "rejected") throw result.reason;
}

/** Whether the run writes one of these formats, to stdout or to a file. */
export function writes({ format, files = [] }: ReportRequest, ...formats: Format[]): boolean {
  return [format, ...files.map((file) => file.format)].some((written) => formats.includes(written));
}

/** For `plan` and `resume`, which have no other format. */
export async function print(
  format: PlainFormat,
  document: object,
  asText: (terminal: Terminal) => string,
): Promise<void> {
  if (format === "text") process.stdout.write(asText(terminalOf(process.stdout)));
  else process.stdout.write(format === "yaml" ? await renderYaml(document) : renderJson(document));
}
