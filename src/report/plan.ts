// Like the report, the plan is a contract: docs/plan.schema.json is generated from this.
import * as z from "zod";
import { findingSchema, reportSchema } from "./report.ts";

const estimate = z
  .object({ lowMinutes: z.int(), highMinutes: z.int(), basis: z.string() })
  .describe("With every stall taken as fixed.");
export type Estimate = z.output<typeof estimate>;

const step = z.object({
  position: z.int().describe("Counts from 1, among all of the pool's nodes."),
  node: z.string(),
  zone: z.string().nullable(),
  round: z.int().describe("Nodes of one round are down at the same time."),
  moves: z.array(
    z.object({
      pod: z.string(),
      to: z.string().nullable().describe("Its replacement's likeliest node; null if it gets none."),
      waits: z.boolean().describe("The replacement has no node until one is back from its reboot."),
    }),
  ),
  stalledBy: z.array(z.string()).describe("The budgets, or else the pods, that hold or may hold its drain."),
});
export type Step = z.output<typeof step>;

const poolPlan = z.object({
  name: z.string(),
  size: z.int(),
  paused: z.boolean().describe("It is rehearsed as if unpaused after the others."),
  upgradeType: z
    .enum(["Replace", "InPlace"])
    .optional()
    .describe("Only for a hosted cluster's NodePool, which updates apart from the control plane."),
  maxUnavailable: z.int(),
  largestMaxUnavailable: z
    .int()
    .nullable()
    .describe("The largest that still finishes; null if none does, or if that is not known."),
  duration: estimate,
  order: z.array(step),
});
export type PoolPlan = z.output<typeof poolPlan>;

const window = z.object({
  controlPlane: z.boolean().describe("It holds an update of the control plane, or what is left of one."),
  nodes: z.array(z.string()),
  lowMinutes: z.int(),
  highMinutes: z.int(),
  fits: z.boolean().describe("False if the control plane, or one round of nodes, may take longer than a window."),
  interrupted: z
    .array(findingSchema.shape.objects.element)
    .describe("The applications that stop serving for a time, or for good."),
});
export type Window = z.output<typeof window>;

const fewerWindows = z
  .object({ windows: z.int(), maxUnavailable: z.record(z.string(), z.int()).describe("By pool.") })
  .describe("What a larger maxUnavailable gives that stalls no drain and takes no further application down.");
export type FewerWindows = z.output<typeof fewerWindows>;

export const planSchema = reportSchema
  .pick({
    schemaVersion: true,
    cluster: true,
    target: true,
    unresolvedTarget: true,
    verdict: true,
    assumptions: true,
    waivers: true,
    checks: true,
  })
  .extend({
    duration: estimate.nullable(),
    pools: z.array(poolPlan),
    windowMinutes: z.number().optional().describe("With --window."),
    windows: z.array(window).optional(),
    fewerWindows: fewerWindows.nullable().optional(),
  })
  .meta({ title: "upgrade-preflight plan" });
export type Plan = z.output<typeof planSchema>;
