// The config file is a contract: docs/config.schema.json is generated from this, and keys are only ever added.
import * as z from "zod";
import { hazardKinds } from "../cluster/pause-record.ts";
import { failOnLevels } from "../engine/exit-codes.ts";
import { durationPattern, parseDuration } from "../util/duration.ts";
import { isWindowEnd, windowEndForms } from "../util/window-end.ts";
import { optionalHazards } from "../watch/guard/hazards.ts";
import { faultInCheck, faultInCode } from "./names.ts";
import { contextTarget } from "./targets.ts";

export const formatVersion = 1;

/** Its message is a whole sentence, where any other goes on from the key's name. */
function known(faultIn: (name: string) => string | undefined, text = z.string()): z.ZodString {
  return text.superRefine((name, context) => {
    const message = faultIn(name);
    if (message) context.addIssue({ code: "custom", message, params: { isWholeSentence: true } });
  });
}

const word = z.string().trim().min(1);
const checkIds = z.array(known(faultInCheck));

const needsUnit = "must be a duration with its unit, such as 90s, 30m or 1h30m.";
const duration = z
  .string(needsUnit)
  .regex(durationPattern, needsUnit)
  .transform((value) => parseDuration(value) ?? 0);

const rangePattern = /^\d+(\.\d+)?( ?- ?\d+(\.\d+)?)?$/;

function rangeOf(value: number | string): { low: number; high: number } {
  const [low = 0, high = low] = String(value).split("-").map(Number);
  return { low, high };
}

const needsSize = "must be a number of GB, or a range such as 13-16.";
const gigabytes = z
  .union([z.number().nonnegative(needsSize), z.string().regex(rangePattern, needsSize)], needsSize)
  .transform((value) => {
    const { low, high } = rangeOf(value);
    return { low: low * 1e9, high: high * 1e9 };
  })
  .refine(({ low, high }) => low <= high, "must give the lower figure first.");

const needsMinutes = "must be minutes, such as 40 or 0.5, or a range such as 10-20.";
const nodeMinutes = z
  .union([z.number().positive(needsMinutes), z.string().regex(rangePattern, needsMinutes)], needsMinutes)
  .transform(rangeOf)
  .refine(({ low }) => low > 0, needsMinutes)
  .refine(({ low, high }) => low <= high, "must give the lower figure first.");

const checks = z.strictObject({
  only: checkIds.min(1).describe("As --only."),
  skip: checkIds.describe("As --skip."),
  allowUnknown: checkIds.describe("As --allow-unknown."),
  failOn: z.enum(failOnLevels).describe("As --fail-on."),
});

const thresholds = z.strictObject({
  diskNeed: z
    .strictObject({ master: gigabytes, worker: gigabytes })
    .partial()
    .describe("What the update adds to a disk, in GB, as --disk-need."),
  nodeMinutes: nodeMinutes.describe("How long the update of one node takes, as --node-minutes."),
  rebootAllowance: duration.describe("How long an updating node may stay NotReady. The default is 30m."),
  operatorUnavailable: duration.describe("How long an operator is unavailable before it blocks. The default is 20m."),
  operatorDegraded: duration.describe("How long an operator is degraded before it blocks. The default is 40m."),
});

const holdingTimes = z.strictObject({
  pauseAfter: duration.describe("How long the hazard lasts before the pool is paused."),
  resumeAfter: duration.describe("How long it stays fixed before the pool is resumed."),
});

const faultInPool = (name: string): string | undefined =>
  name === "master" || name === "arbiter" ? "that pool is never paused. Leave it out." : undefined;

const needsEnd = `must be ${windowEndForms}.`;

const guard = z.strictObject({
  pools: z
    .array(known(faultInPool, word))
    .min(1)
    .describe("The only pools that the guard may pause. The default is all but master and arbiter."),
  pauseOn: z.array(z.enum(optionalHazards)).describe("As --pause-on."),
  grace: duration.describe("As --grace, except that the times under hazards stand."),
  hazards: z
    .strictObject(Object.fromEntries(hazardKinds.map((kind) => [kind, holdingTimes.partial().optional()])))
    .describe("Holding times, by hazard."),
  until: z.string(needsEnd).refine(isWindowEnd, needsEnd).describe("As --until. It pauses only with --auto-pause."),
  soak: duration.describe("As --soak; 0s is none. It pauses only with --auto-pause."),
  timeout: duration.describe("As --timeout."),
});

const object = z
  .strictObject({ kind: word, namespace: word, name: word })
  .partial()
  .refine((parts) => Object.keys(parts).length > 0, "must give a kind, a namespace or a name.")
  .meta({ minProperties: 1 });

const needsDate = "must be a date such as 2027-01-31, or a time with its zone such as 2027-01-31T18:00:00Z.";

const waiver = z.strictObject({
  code: known(faultInCode).describe("A finding code, or one finding's whole id."),
  objects: z
    .array(object)
    .min(1)
    .optional()
    .describe("Only findings about these objects. In a namespace or a name, * stands for anything."),
  clusters: z
    .array(word)
    .min(1)
    .optional()
    .describe("Only on these clusters: by the report's name, the API host or the cluster ID. * stands for anything."),
  reason: word.describe("Why this is accepted. It is shown in the report."),
  expires: z
    .union([z.iso.date(needsDate), z.iso.datetime({ offset: true, error: needsDate })], needsDate)
    .describe("A date lasts through that day, in UTC."),
});

// A section whose lines are all commented out reads as null. Further in, a null would widen a waiver, and is refused.
export const configSchema = z
  .strictObject({
    $schema: z.string().optional(),
    formatVersion: z
      .literal(formatVersion)
      .optional()
      .describe("A release refuses a format that is newer than its own."),
    checks: checks.partial().nullish(),
    thresholds: thresholds.partial().nullish(),
    nodesReachSources: z
      .boolean()
      .optional()
      .describe("Whether nodes reach the source registries and signature stores. By default it is inferred."),
    guard: guard.partial().nullish(),
    targets: z
      .array(contextTarget)
      .nullish()
      .describe("The first that matches the context counts. A target flag wins."),
    waivers: z.array(waiver).nullish(),
  })
  .meta({ title: "upgrade-preflight config" });

export type Config = z.output<typeof configSchema>;
