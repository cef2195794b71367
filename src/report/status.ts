// What `status` prints. It is a contract: docs/status.schema.json and docs/fleet-status.schema.json are generated from this.
import * as z from "zod";
import { findingSchema, pastFindingSchema, reportSchema } from "./report.ts";

/** The worst first. */
export const updateStates = ["stuck", "unknown", "paused", "progressing", "idle"] as const;
const state = z.enum(updateStates);

const { cluster, target, assumptions, checks } = reportSchema.shape;

const node = z.object({
  name: z.string(),
  pool: z.string().nullable().describe("Null on a hosted cluster."),
  step: z.enum(["picked", "draining", "rebooting", "returning", "degraded"]),
  since: z.string().nullable().describe("When it last made progress."),
});

const pause = z.object({
  by: z.enum(["guard", "person", "other"]).describe("person: with the `pause` command. other: by any other means."),
  since: z.string().nullable(),
  message: z.string().describe("For people; it may change."),
  resumeCommand: z.array(z.string()),
});

const pool = z.object({
  name: z.string(),
  updated: z.int(),
  total: z.int(),
  paused: z.boolean(),
  pause: pause.nullable(),
  inFlight: z.array(z.string()),
});

export const statusSchema = z
  .object({
    schemaVersion: z.literal(1),
    cluster,
    target: target.describe("The release that is requested or being applied. Pools may roll without one."),
    state: state.describe("paused: all that is left to do is in paused pools."),
    lastProgressAt: z.string().nullable().describe("Of what is stuck, if anything is. Null if nothing dates it."),
    operators: z.object({
      updated: z.int(),
      total: z.int(),
      awaited: z.array(z.string()).describe("Those that the update waits for now."),
    }),
    pools: z.array(pool).describe("Those that have nodes."),
    nodes: z.array(node).describe("Those in flight: the stuck ones first, then the longest without progress."),
    holding: z.array(findingSchema).describe("Empty unless stuck. The cause comes first."),
    otherBlockers: z
      .array(pastFindingSchema)
      .describe("Seen in passing, and holding nothing yet. The preflight looks for many more."),
    remaining: z
      .object({ lowMinutes: z.int(), highMinutes: z.int() })
      .nullable()
      .describe("With every stall taken as fixed, and without paused pools."),
    gaps: checks.element.shape.gaps.describe("A decisive one makes the state unknown, unless it is stuck."),
    assumptions,
  })
  .meta({ title: "upgrade-preflight status" });
export type Status = z.output<typeof statusSchema>;

export const fleetStatusSchema = z
  .object({
    schemaVersion: z.literal(1),
    state: state.describe("The worst, in the order of this list."),
    clusters: z.array(
      z.object({
        context: z.string(),
        state,
        error: z.string().nullable().describe("Why there is no status."),
        status: statusSchema.nullable(),
      }),
    ),
  })
  .meta({ title: "upgrade-preflight fleet status" });
export type FleetStatus = z.output<typeof fleetStatusSchema>;
