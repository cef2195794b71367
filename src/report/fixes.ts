// Like the report, the list of fixes is a contract: docs/fixes.schema.json is generated from this.
import * as z from "zod";
import { findingSchema, fixSchema, reportSchema } from "./report.ts";

const { verdict, checks } = reportSchema.shape;

export const fixListSchema = reportSchema
  .pick({ schemaVersion: true, cluster: true, target: true, unresolvedTarget: true, assumptions: true, leftOut: true })
  .extend({
    verdict: verdict.describe("Of the cluster as it is."),
    verdictAfter: verdict.describe("Of a copy of the cluster in which `fixes` were made."),
    fixes: z
      .array(fixSchema.extend({ findings: z.array(z.string()).describe("The ids of those that it clears.") }))
      .describe("In the order to run them. None is manual."),
    left: z.array(findingSchema).describe("The blockers that need a person, or a risk that was not accepted."),
    mayStall: z
      .array(findingSchema)
      .describe("The stalls that do not block: possible ones, and those of a pool that updates later."),
    unknown: z
      .array(checks.element.pick({ id: true, gaps: true }))
      .describe("The checks that could not tell, and so keep `verdictAfter` from being ready."),
  })
  .meta({ title: "upgrade-preflight fixes" });
export type FixList = z.output<typeof fixListSchema>;
