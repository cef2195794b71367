// Compares a report with an earlier one. It only marks: the verdict and the findings stay as they are.
import * as z from "zod";
import { type CheckResult, type Finding, pastFindingSchema, type Report, reportSchema } from "../report/report.ts";
import { sawAll, severityRank } from "./findings.ts";

/** Only what the comparison needs, so that the report of an older release will do. */
export const earlierReportSchema = z.object({
  schemaVersion: z.literal(1),
  cluster: reportSchema.shape.cluster.pick({ name: true, version: true, observedAt: true }),
  narrowed: z.object({ namespace: z.string(), selector: z.string().optional() }).optional(),
  checks: z.array(
    z.object({
      id: z.string(),
      status: z.string(),
      gaps: z.array(z.object({ decisive: z.boolean() })),
      findings: z.array(pastFindingSchema),
      stoppedShort: z.literal(true).optional(),
    }),
  ),
});
export type EarlierReport = z.output<typeof earlierReportSchema>;

export function comparedWith(earlier: EarlierReport, report: Report): Report {
  const before = new Map(earlier.checks.flatMap(({ findings }) => findings.map(({ id, severity }) => [id, severity])));
  const mark = (finding: Finding): Finding => {
    const was = before.get(finding.id);
    // A warning that has become a blocker is something that broke.
    const isNew = was === undefined || severityRank(finding.severity) < severityRank(was);
    return { ...finding, sinceBaseline: isNew ? "new" : "unchanged" };
  };
  const checks = report.checks.map(
    (check): CheckResult => ({ ...check, findings: check.findings.map(mark).sort(newFirst) }),
  );
  const present = new Set(checks.flatMap(({ findings }) => findings.map(({ id }) => id)));
  const missing = (proven: boolean): EarlierReport["checks"][number]["findings"] =>
    earlier.checks
      .filter((past) => sawAll(checks.find(({ id }) => id === past.id)) === proven)
      .flatMap(({ findings }) => findings.filter(({ id }) => !present.has(id)));
  const unseenThen = checks
    .filter(({ findings }) => findings.some(({ id }) => !before.has(id)))
    .filter((check) => !sawAll(earlier.checks.find(({ id }) => id === check.id)))
    .map(({ id }) => id);
  return {
    ...report,
    checks,
    baseline: { cluster: earlier.cluster, gone: missing(true), unchecked: missing(false), unseenThen },
  };
}

/** Formats that cut a long list short must not cut off what is new. */
function newFirst(a: Finding, b: Finding): number {
  const age = ({ sinceBaseline }: Finding): number => Number(sinceBaseline !== "new");
  return severityRank(a.severity) - severityRank(b.severity) || age(a) - age(b);
}
