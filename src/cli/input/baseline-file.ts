import * as z from "zod";
import { describeMismatch } from "../../cluster/fields.ts";
import { type EarlierReport, earlierReportSchema } from "../../engine/baseline.ts";
import { showsAllOf } from "../../engine/narrowing.ts";
import type { NamespaceChoice } from "../../platform/workloads/namespace-choice.ts";
import { UserError } from "../../util/errors.ts";
import { parseJson } from "../../util/json.ts";
import { shell } from "../../util/wording.ts";
import { readFlagFile } from "./flag-file.ts";

const earlierFleetSchema = z.object({
  schemaVersion: z.literal(1),
  clusters: z.array(z.object({ context: z.string(), report: earlierReportSchema.nullable() })),
});

/** By context. A context that is absent, or was not judged then, has no baseline. */
export function readFleetBaseline(
  file: string,
  choice: NamespaceChoice,
  contexts: readonly string[],
): Map<string, EarlierReport> {
  const document = readDocument(file);
  if ("checks" in document)
    throw new UserError(`--baseline ${file} is about one cluster. Give the JSON report of a run on the fleet.`);
  const { clusters } = parse(earlierFleetSchema, document, file);
  if (!clusters.some(({ context }) => contexts.includes(context)))
    throw new UserError(`--baseline ${file} has none of these contexts. Give a report on the same fleet.`);
  return new Map(
    clusters.flatMap(({ context, report }) => (report ? [[context, comparable(report, file, choice)]] : [])),
  );
}

/** A fleet's report will do, when --context says which of its clusters is meant. */
export function readBaseline(file: string, choice: NamespaceChoice, context: string | undefined): EarlierReport {
  const document = readDocument(file);
  if (!("clusters" in document)) return comparable(parse(earlierReportSchema, document, file), file, choice);
  const report = parse(earlierFleetSchema, document, file).clusters.find((one) => one.context === context)?.report;
  if (report) return comparable(report, file, choice);
  throw new UserError(`--baseline ${file} is a fleet's report. Name a cluster that it judged, with --context.`);
}

function readDocument(file: string): object {
  const document = parseJson(readFlagFile("--baseline", file));
  if (typeof document === "object" && document !== null) return document;
  throw notAReport(file, "it is not a JSON object");
}

function parse<T>(schema: z.ZodType<T>, document: object, file: string): T {
  const result = schema.safeParse(document);
  if (!result.success) throw notAReport(file, describeMismatch(result.error));
  return result.data;
}

function notAReport(file: string, why: string): UserError {
  return new UserError(`--baseline ${file} is not a report (${why}). Give one that -o json or --report json wrote.`);
}

/** All that a narrowed report hid would look new. */
function comparable(report: EarlierReport, file: string, choice: NamespaceChoice): EarlierReport {
  const then = report.narrowed;
  if (!then || showsAllOf(then, choice)) return report;
  const flags = shell`-n ${then.namespace}` + (then.selector ? shell` --namespace-selector ${then.selector}` : "");
  throw new UserError(
    `--baseline ${file} holds only some namespaces' findings. Give a whole report, or run with ${flags}.`,
  );
}
