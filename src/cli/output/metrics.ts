// The metrics of a run on one cluster.
import { renderPrometheus } from "../../render/prometheus.ts";
import type { Report } from "../../report/report.ts";
import { describeFailure } from "../../util/errors.ts";
import type { ReportRequest } from "./outputs.ts";
import { writeReportFile } from "./report-files.ts";

/** A context names the cluster even when it does not answer, and as a fleet does. */
export function metricsOf({ connection }: ReportRequest, report: Report | null): string {
  return renderPrometheus([{ name: connection.context || (report?.cluster.name ?? "unknown"), report }], Date.now());
}

/** Left alone, the last run's verdict would stand for a cluster that could not be judged. */
export function deliverFailure(request: ReportRequest): void {
  const metrics = metricsOf(request, null);
  if (request.format === "prometheus") process.stdout.write(metrics);
  for (const { file } of request.files?.filter(({ format }) => format === "prometheus") ?? []) {
    try {
      writeReportFile(file, metrics);
    } catch (error) {
      // The run ends with the error that kept it from judging.
      process.stderr.write(`warning: ${describeFailure(error)}\n`);
    }
  }
}
