// The report on several clusters. It is a contract too: docs/fleet.schema.json is generated from this.
import * as z from "zod";
import { findingSchema, reportSchema } from "./report.ts";

const member = z.object({
  context: z.string(),
  verdict: reportSchema.shape.verdict.describe("Incomplete for a cluster that could not be judged."),
  exitCode: z.int().describe("What this cluster alone makes the exit code: 0, 2 or 3."),
  error: z.string().nullable().describe("Why there is no report."),
  report: reportSchema.nullable(),
});
export type Member = z.output<typeof member>;

const sharedFinding = findingSchema.pick({ code: true, severity: true }).extend({
  clusters: z.array(z.object({ context: z.string(), findings: z.array(z.string()).describe("Their ids.") })).min(2),
});

export const fleetSchema = z
  .object({
    schemaVersion: z.literal(1),
    verdict: reportSchema.shape.verdict.describe("The worst: blocked, then incomplete, then ready."),
    clusters: z.array(member),
    shared: z
      .array(sharedFinding)
      .describe("The codes that several clusters have, worst and commonest first. Waived findings are left out."),
  })
  .meta({ title: "upgrade-preflight fleet report" });
export type Fleet = z.output<typeof fleetSchema>;
