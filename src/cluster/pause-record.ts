// What the guard writes on a pool. Users store these annotations, so every later release must read them.
import * as z from "zod";
import { groupBy } from "../util/collections.ts";
import { parseJson } from "../util/json.ts";
import { listOf } from "../util/wording.ts";
import { fieldManager, overriddenAnnotation, type Pool, pausedAnnotation } from "./inputs/pools.ts";

export const hazardKinds = [
  "drain-stuck",
  "disk-short",
  "disk-pressure",
  "not-ready",
  "reboot-overdue",
  "pods-crashing",
  "etcd",
  "operators",
] as const;
export type HazardKind = (typeof hazardKinds)[number];

const cause = z.object({
  hazard: z.enum(hazardKinds),
  /** Absent for a hazard of the whole cluster. */
  node: z.string().optional(),
  /** A new node of the same name is not the old one recovered. */
  nodeUid: z.string().optional(),
  /** For `pods-crashing`, as `Kind namespace/name`. */
  workloads: z.array(z.string()).optional(),
  /** For `drain-stuck` and `operators`, what is at fault, in the same form. Without it, anything may have been. */
  culprits: z.array(z.string()).optional(),
  /** For `disk-short`, the least that the update was taken to need. */
  needBytes: z.number().optional(),
});
export type Cause = z.output<typeof cause>;

const pauseRecord = z.object({
  formatVersion: z.literal(1),
  time: z.string(),
  causes: z.array(cause).min(1),
  /** The config that the pool last completed, and the one that it was rolling to. */
  from: z.string(),
  to: z.string(),
});
export type PauseRecord = z.output<typeof pauseRecord>;

const overrideRecord = z.object({ formatVersion: z.literal(1), from: z.string(), causes: z.array(cause) });

export function keyOf({ hazard, node }: Cause): string {
  return `${hazard} ${node ?? ""}`;
}

/** Whether `recorded` already says all that `other` does. */
export function includesCause(recorded: Cause, other: Cause): boolean {
  return (
    keyOf(recorded) === keyOf(other) &&
    (other.culprits ?? []).every((culprit) => blames(recorded, culprit)) &&
    (other.needBytes ?? 0) <= (recorded.needBytes ?? Number.POSITIVE_INFINITY)
  );
}

export function blames({ culprits }: Cause, culprit: string): boolean {
  return culprits?.includes(culprit) ?? true;
}

export function describeCauses(causes: readonly Cause[]): string {
  return (
    listOf(causes.map(({ hazard, node }) => (node ? `${hazard} on ${node}` : hazard))) ||
    "a reason that this release cannot read"
  );
}

/** One cause for each hazard and node, which only ever widens. */
function joined(causes: readonly Cause[]): Cause[] {
  return [...groupBy(causes, keyOf).values()].map((alike) => {
    const [{ hazard, node, nodeUid, workloads, culprits, needBytes }] = alike;
    return {
      hazard,
      node,
      nodeUid,
      workloads,
      culprits: culprits && [...new Set(alike.flatMap((each) => each.culprits ?? []))],
      needBytes: needBytes && Math.max(...alike.map((each) => each.needBytes ?? 0)),
    };
  });
}

/** Undefined also for one that a later release wrote: such a pause is still the tool's own, and waits for a person. */
export function recordOf({ metadata }: Pool): PauseRecord | undefined {
  return pauseRecord.safeParse(parseJson(metadata.annotations[pausedAnnotation] ?? "")).data;
}

/** The field managers that own `spec.paused`. */
function pausersOf({ metadata }: Pool): string[] {
  return metadata.managedFields.filter(({ fieldsV1 }) => fieldsV1["f:spec"]["f:paused"]).map(({ manager }) => manager);
}

export function wasLastSetByGuard(pool: Pool): boolean {
  const pausers = pausersOf(pool);
  return pausers.length > 0 && pausers.every((manager) => manager === fieldManager);
}

export type Hold = "none" | "own" | "foreign";

export function holdOf(pool: Pool): Hold {
  if (!pool.spec.paused) return "none";
  return pausedAnnotation in pool.metadata.annotations && wasLastSetByGuard(pool) ? "own" : "foreign";
}

/**
 * The hazards that a person has waved through in the pool's present rollout. An annotation that is left on a pool
 * which the guard no longer holds is one such record.
 */
export function overridesOf(pool: Pool): Cause[] {
  const kept = overrideRecord.safeParse(parseJson(pool.metadata.annotations[overriddenAnnotation] ?? "")).data;
  const left = holdOf(pool) === "own" ? undefined : recordOf(pool);
  return [kept, left].flatMap((record) => (record?.from === pool.status.configuration.name ? record.causes : []));
}

export interface PoolPatch {
  metadata: { resourceVersion?: string; annotations: Record<string, string | null> };
  spec?: { paused: boolean };
}

function overrideNote(pool: Pool, causes: readonly Cause[]): Record<string, string | null> {
  const distinct = joined(causes);
  const record = { formatVersion: 1, from: pool.status.configuration.name, causes: distinct };
  return { [overriddenAnnotation]: distinct.length > 0 ? JSON.stringify(record) : null };
}

/** One write, refused if the pool has changed since it was judged. On a pool that is held already, it adds causes. */
export function pausePatch(pool: Pool, causes: readonly Cause[], now: number): PoolPatch {
  const earlier = holdOf(pool) === "own" ? recordOf(pool) : undefined;
  const record: PauseRecord = {
    formatVersion: 1,
    time: earlier?.time ?? new Date(now).toISOString(),
    causes: joined([...(earlier?.causes ?? []), ...causes]),
    from: earlier?.from ?? pool.status.configuration.name,
    to: earlier?.to ?? pool.spec.configuration.name,
  };
  const annotations = { [pausedAnnotation]: JSON.stringify(record), ...overrideNote(pool, overridesOf(pool)) };
  return { metadata: { resourceVersion: pool.metadata.resourceVersion, annotations }, spec: { paused: true } };
}

/** `overridden` are the causes that a person lifts it in spite of. */
export function resumePatch(pool: Pool, overridden: readonly Cause[] = []): PoolPatch {
  const annotations = { [pausedAnnotation]: null, ...overrideNote(pool, [...overridesOf(pool), ...overridden]) };
  return { metadata: { resourceVersion: pool.metadata.resourceVersion, annotations }, spec: { paused: false } };
}

export function overridePatch(pool: Pool, causes: readonly Cause[]): PoolPatch {
  return {
    metadata: {
      resourceVersion: pool.metadata.resourceVersion,
      annotations: overrideNote(pool, [...overridesOf(pool), ...causes]),
    },
  };
}
