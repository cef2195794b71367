// Like the report, a route is a contract: docs/route.schema.json is generated from this.
import * as z from "zod";
import { findingSchema, reportSchema } from "./report.ts";

const { verdict, checks, steps } = reportSchema.shape;

const hop = z.object({
  from: z.string(),
  to: z.string(),
  image: z.string(),
  channel: z.string().nullable().describe("One that offers this hop. Null if none holds both its ends."),
  recommended: z.boolean().nullable().describe("False if a known risk applies, null if one could not be evaluated."),
  risks: z.array(
    z.object({
      name: z.string(),
      url: z.string(),
      message: z.string(),
      applies: z.boolean().nullable().describe("Null if it could not be evaluated."),
    }),
  ),
  workersReboot: z.boolean().describe("In this hop, or when their pools are unpaused at its end."),
  findings: z.array(findingSchema).describe("What must be done before this hop."),
  steps: steps.describe("Its commands, in order."),
});
export type Hop = z.output<typeof hop>;

export const routeSchema = reportSchema
  .pick({ schemaVersion: true, cluster: true, assumptions: true })
  .extend({
    to: z.string().describe("What --to named: a version, or X.Y."),
    verdict: verdict.describe("blocked: there is no route, or a blocker on it. It is not the preflight's verdict."),
    summary: z.string(),
    remedy: z.string().nullable().describe("What to try, where there is no route."),
    graph: z
      .object({
        origins: z.array(z.string()).describe("The addresses and paths that it was read from."),
        architecture: z.string(),
        releases: z.int(),
        saveCommand: z.string().describe("For a POSIX shell. It saves what this route needs, for --graph graph."),
      })
      .nullable()
      .describe("Null if none was needed, or the ClusterVersion was not read."),
    hops: z.array(hop).describe("Empty if there is no route, or the cluster is there already."),
    closingSteps: steps.describe("After the last hop."),
    gaps: checks.element.shape.gaps.describe("What was not read. A decisive one makes the verdict incomplete."),
  })
  .meta({ title: "upgrade-preflight route" });
export type Route = z.output<typeof routeSchema>;
