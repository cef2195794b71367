// What the tool writes on a pool. Users store these annotations, so every later release must read them.
import * as z from "zod";
import { groupBy } from "../util/collections.ts";
import { parseJson } from "../util/json.ts";
import { listOf } from "../util/wording.ts";
import {
  fieldManager,
  heldAnnotation,
  overriddenAnnotation,
  type Pool,
  pausedAnnotation,
  soakedAnnotation,
} from "./inputs/pools.ts";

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

const windowCause = z.object({
  until: z.iso.datetime(),
  /** What was allowed for a node, if that was measured. The next window begins with it. */
  nodeSeconds: z.number().positive().optional(),
});
export type WindowCause = z.output<typeof windowCause>;

const soakCause = z.object({
  release: z.string(),
  seconds: z.number().positive(),
  nodes: z.array(z.object({ name: z.string(), uid: z.string().optional() })).min(1),
});
export type SoakCause = z.output<typeof soakCause>;

const personCause = z.object({ time: z.string(), reason: z.string().optional() });
export type PersonCause = z.output<typeof personCause>;

/** All that a pause is for. It lifts only when none is left. */
export interface Causes {
  /** The hazards. */
  causes: readonly Cause[];
  /** No further node would have been back before this maintenance window closed. */
  window?: WindowCause;
  /** These nodes have to prove healthy before others follow. */
  soak?: SoakCause;
  /** Each use of the `pause` command. */
  people?: readonly PersonCause[];
}

export const causeKinds = ["hazard", "window", "soak", "person"] as const;
export type CauseKind = (typeof causeKinds)[number];

export function kindsOf({ causes, window, soak, people }: Causes): CauseKind[] {
  const present = { hazard: causes.length, window, soak, person: people?.length };
  return causeKinds.filter((kind) => present[kind]);
}

export function isEmpty(all: Causes): boolean {
  return kindsOf(all).length === 0;
}

const pauseRecord = z
  .object({
    formatVersion: z.literal([1, 2]),
    time: z.string(),
    causes: z.array(cause),
    window: windowCause.optional(),
    soak: soakCause.optional(),
    people: z.array(personCause).optional(),
    /** The config that the pool last completed, and the one that it was rolling to. */
    from: z.string(),
    to: z.string(),
  })
  .refine((record) => !isEmpty(record));
export type PauseRecord = z.output<typeof pauseRecord>;

const overrideRecord = z.object({
  formatVersion: z.literal(1),
  from: z.string(),
  causes: z.array(cause),
  /** With `followedBy`, it was not a person who set it aside, but the guard of that later window. */
  window: windowCause.extend({ followedBy: z.string().optional() }).optional(),
  soak: soakCause.optional(),
});

const soakedRecord = z.object({ formatVersion: z.literal(1), release: z.string() });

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

function read<T>({ metadata }: Pool, annotation: string, schema: z.ZodType<T>): T | undefined {
  return schema.safeParse(parseJson(metadata.annotations[annotation] ?? "")).data;
}

/** Each write removes the other. Both are there only if an older guard paused after a person's pause was undone. */
export function pauseAnnotationOf({ metadata }: Pool): typeof pausedAnnotation | typeof heldAnnotation | undefined {
  return ([pausedAnnotation, heldAnnotation] as const).find((name) => name in metadata.annotations);
}

/** Undefined also for one that a later release wrote: such a pause is still the tool's own, and waits for a person. */
export function recordOf(pool: Pool): PauseRecord | undefined {
  return read(pool, pauseAnnotationOf(pool) ?? pausedAnnotation, pauseRecord);
}

/** The release whose soak has begun on this pool, however it ended. */
export function soakedReleaseOf(pool: Pool): string | undefined {
  return read(pool, soakedAnnotation, soakedRecord)?.release;
}

/** The field managers that own `spec.paused`. */
function pausersOf({ metadata }: Pool): string[] {
  return metadata.managedFields.filter(({ fieldsV1 }) => fieldsV1["f:spec"]["f:paused"]).map(({ manager }) => manager);
}

export function wasLastSetByGuard(pool: Pool): boolean {
  const pausers = pausersOf(pool);
  return pausers.length > 0 && pausers.every((manager) => manager === fieldManager);
}

/** As a guard sees it, to which a pause by the `pause` command is foreign. */
export type Hold = "none" | "own" | "foreign";

export function holdOf(pool: Pool): Hold {
  if (!pool.spec.paused) return "none";
  return pauseAnnotationOf(pool) === pausedAnnotation && wasLastSetByGuard(pool) ? "own" : "foreign";
}

/** The `pause` command set or joined its pause. */
export function isHeldByPerson(pool: Pool): boolean {
  return pool.spec.paused && pauseAnnotationOf(pool) === heldAnnotation && wasLastSetByGuard(pool);
}

function isToolsPause(pool: Pool): boolean {
  return holdOf(pool) === "own" || isHeldByPerson(pool);
}

export interface Overrides extends Pick<Causes, "causes" | "soak"> {
  window?: z.output<typeof overrideRecord>["window"];
}

export function merged(all: readonly (Overrides | undefined)[]): Overrides {
  const windows = all.flatMap((each) => each?.window ?? []).sort((a, b) => Date.parse(a.until) - Date.parse(b.until));
  return {
    causes: all.flatMap((each) => each?.causes ?? []),
    window: windows.at(-1),
    soak: all.findLast((each) => each?.soak)?.soak,
  };
}

/**
 * What a person has waved through in the pool's present rollout. An annotation that is left on a pool which the tool
 * no longer holds is one such record.
 */
export function overridesOf(pool: Pool): Overrides {
  const records = [read(pool, overriddenAnnotation, overrideRecord), isToolsPause(pool) ? undefined : recordOf(pool)];
  return merged(records.filter((record) => record?.from === pool.status.configuration.name));
}

export interface PoolPatch {
  metadata: { resourceVersion?: string; annotations: Record<string, string | null> };
  spec?: { paused: boolean };
}

/** Every write is refused if the pool has changed since it was judged. */
function patchOf(pool: Pool, notes: PoolPatch["metadata"]["annotations"], overridden?: Overrides): PoolPatch {
  const all = merged([overridesOf(pool), overridden]);
  const record = { formatVersion: 1, from: pool.status.configuration.name, ...all, causes: joined(all.causes) };
  const annotations = { ...notes, [overriddenAnnotation]: isEmpty(all) ? null : JSON.stringify(record) };
  return { metadata: { resourceVersion: pool.metadata.resourceVersion, annotations } };
}

const noPause = { [pausedAnnotation]: null, [heldAnnotation]: null };

/**
 * On a pool that the tool holds already, hazards and people are added, and a window or soak that `change` names is
 * replaced, or dropped if it is undefined. `hazardsOver` drops the earlier hazards.
 *
 * Older releases must not lift what they do not understand. Their guards leave format 2 alone, and their `resume`
 * knows only the `paused` annotation.
 */
export function pausePatch(
  pool: Pool,
  change: Partial<Causes> & { hazardsOver?: boolean; overrides?: Overrides },
  now: number,
): PoolPatch {
  const earlier = isToolsPause(pool) ? recordOf(pool) : undefined;
  const people = [...(earlier?.people ?? []), ...(change.people ?? [])];
  const { window, soak } = { ...earlier, ...change };
  const causes = joined([...(change.hazardsOver ? [] : (earlier?.causes ?? [])), ...(change.causes ?? [])]);
  const all = { causes, window, soak, people: people.length > 0 ? people : undefined };
  const record: PauseRecord = {
    formatVersion: kindsOf(all).every((kind) => kind === "hazard") ? 1 : 2,
    time: earlier?.time ?? new Date(now).toISOString(),
    ...all,
    from: earlier?.from ?? pool.status.configuration.name,
    to: earlier?.to ?? pool.spec.configuration.name,
  };
  const notes = {
    ...noPause,
    [all.people ? heldAnnotation : pausedAnnotation]: JSON.stringify(record),
    // In the same write, so that no crash and no way of unpausing leads to a second soak.
    ...(soak && { [soakedAnnotation]: JSON.stringify({ formatVersion: 1, release: soak.release }) }),
  };
  return { ...patchOf(pool, notes, change.overrides), spec: { paused: true } };
}

/** `overridden` are the causes that a person lifts it in spite of. */
export function resumePatch(pool: Pool, overridden?: Overrides): PoolPatch {
  return { ...patchOf(pool, noPause, overridden), spec: { paused: false } };
}

export function overridePatch(pool: Pool, overridden: Overrides): PoolPatch {
  return patchOf(pool, {}, overridden);
}
