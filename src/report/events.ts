// What `--watch -o json` prints, one a line. It is a contract: docs/events.schema.json is generated from this.
import * as z from "zod";
import { causeKinds, hazardKinds } from "../cluster/pause-record.ts";
import { findingSchema, reportSchema } from "./report.ts";

const phases = ["waiting", "requested", "operators", "nodes", "settling"] as const;
export type Phase = (typeof phases)[number];

export const phaseNames: Record<Phase, string> = {
  waiting: "waiting for a request",
  requested: "waiting for the cluster to accept the request",
  operators: "updating operators",
  nodes: "updating nodes",
  settling: "settling",
};

const { cluster, target } = reportSchema.shape;

const progress = z.object({
  phase: z.enum(phases),
  target,
  operators: z.object({ done: z.int(), total: z.int() }),
  pools: z.array(
    z.object({ name: z.string(), done: z.int(), total: z.int(), pausedBy: z.enum(["guard", "other"]).nullable() }),
  ),
  nodes: z.array(
    z.object({
      name: z.string(),
      pool: z.string(),
      step: z.enum(["picked", "draining", "rebooting", "returning", "degraded"]),
      since: z.string().describe("When the watch first saw it at this step."),
    }),
  ),
  timeLeft: z
    .object({ lowMinutes: z.int(), highMinutes: z.int() })
    .nullable()
    .describe("With every stall taken as fixed."),
});
export type Progress = z.output<typeof progress>;

const aboutPause = z.object({
  pool: z.string(),
  hazard: z
    .enum(hazardKinds)
    .nullable()
    .describe("The first; null if the pause is for no hazard, or a later release wrote it."),
  node: z.string().nullable(),
  causes: z.array(z.enum(causeKinds)).optional().describe("The kinds of cause that the pause has, or had."),
});

const results = [
  "finished",
  "unhealthy",
  "refused",
  "superseded",
  "window-closed",
  "timed-out",
  "interrupted",
] as const;

const verified = z.object({
  verdict: reportSchema.shape.verdict.describe("blocked: something that worked at the start does not now."),
  findings: z.array(findingSchema),
  unknown: z.array(z.string()).describe("Why some of it could not be compared."),
});
export type Verified = z.output<typeof verified>;

const stamp = { schemaVersion: z.literal(1), time: z.string() };

function event<Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<typeof stamp & { type: z.ZodLiteral<Type>; message: z.ZodString } & Shape> {
  const message = z.string().describe("For people; it may change.");
  return z.object({ ...stamp, type: z.literal(type), message, ...shape });
}

export const eventSchema = z
  .discriminatedUnion("type", [
    event("started", {
      cluster,
      target,
      autoPause: z.boolean(),
      protectedPools: z
        .array(z.string())
        .describe("With --auto-pause, proved by a dry run; else those that it would protect."),
      excusedPools: z.array(z.string()).describe("Paused by others, and not waited for."),
      until: z.string().optional().describe("When the maintenance window ends, in UTC."),
      untilLocal: z.string().optional().describe("The same for people, in the guard's zone."),
      soakSeconds: z.number().optional(),
    }),
    event("progress", progress.shape),
    event("finding", { finding: findingSchema }),
    event("cleared", { finding: findingSchema }),
    event("paused", {
      ...aboutPause.shape,
      adopted: z.boolean().describe("Another guard, or an earlier one, wrote it."),
    }),
    event("pause-changed", aboutPause.shape),
    event("would-pause", aboutPause.shape),
    event("resumed", aboutPause.shape),
    event("overridden", aboutPause.shape),
    event("disconnected", { reason: z.string() }),
    event("reconnected", { blindSeconds: z.int() }),
    event("finished", {
      result: z.enum(results),
      exitCode: z.int(),
      phases: z.array(z.object({ phase: z.enum(phases), seconds: z.int() })),
      found: z.array(z.object({ code: z.string(), severity: findingSchema.shape.severity, times: z.int() })),
      open: z.array(findingSchema),
      verified: verified.optional().describe("The comparison with the watch's start, once the upgrade has ended."),
      actions: z.array(z.object({ time: z.string(), type: z.string(), pool: z.string(), message: z.string() })),
      nodesLeft: z
        .array(
          z.object({ pool: z.string(), done: z.int(), waiting: z.array(z.string()), inFlight: z.array(z.string()) }),
        )
        .optional()
        .describe("With the result window-closed, each pool that has nodes."),
      heldPools: z.array(z.string()).describe("The guard's pauses, which stay."),
      excusedPools: z.array(z.string()),
      resumeCommand: z.array(z.string()).nullable(),
    }),
  ])
  .meta({ title: "upgrade-preflight watch event" });

export type WatchEvent = z.output<typeof eventSchema>;
export type EventOf<Type extends WatchEvent["type"]> = Extract<WatchEvent, { type: Type }>;

/** An event before it is stamped. */
export type EventBody = {
  [Type in WatchEvent["type"]]: Omit<EventOf<Type>, keyof typeof stamp>;
}[WatchEvent["type"]];
