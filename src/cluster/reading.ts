import * as z from "zod";

/** Why something was not read, and how to get it. */
export const shortfall = z.object({
  reason: z.string(),
  remedy: z.string(),
  /** The remedy's last words are a command for this cluster, to which a report adds the run's connection flags. */
  endsInCommand: z.literal(true).optional(),
  /** The cluster was asked, and gave no usable answer. Saved state may simply leave an input out. */
  failed: z.literal(true).optional(),
  /** The API server failed by a fault that may pass, in spite of retries. It did not refuse. */
  transient: z.literal(true).optional(),
  /** What RBAC refused, in words, where a role that `rbac` prints would allow it. */
  denied: z.string().optional(),
  /** Saved files merely lack all or some of it. Nothing failed, and none is damaged. */
  unsaved: z.literal(true).optional(),
  /** The files lack this named object although they list its kind whole, or show that the cluster has no such API. */
  unlisted: z.literal(true).optional(),
  /** It was read in the namespaces that the run is about instead. */
  namespacesOnly: z.literal(true).optional(),
});
export type Shortfall = z.output<typeof shortfall>;

/** The fields that are read today, but that the release which took a capture did not keep. They read as absent. */
export interface Lacking {
  /** As a capture lists them: `spec.containers[].image`, `spec.volumes[which items].name`, `metadata.labels{key*}`. */
  fields: readonly string[];
  /** The capture and its release, to start a sentence. */
  capture: string;
}

/** What a source knows of one input. Items outside its coverage may exist unseen. */
export interface Reading<T> {
  /** The input's name in reports. */
  input: string;
  items: readonly T[];
  /** Absent when everything was read. */
  shortfall?: Shortfall;
  /** The namespaces that were read whole, in spite of a shortfall. */
  namespaces?: readonly string[];
  /** The items are taken to be all that exist, without proof. */
  assumedComplete?: true;
  /** Discovery shows that the cluster has no such API, which is more than having no items. */
  absent?: true;
  lacking?: Lacking;
}

/** Such as `spec.containers.image`. It goes through lists, and ends at a map of text. */
export type FieldPath<T> = T extends readonly (infer Item)[]
  ? FieldPath<Item>
  : T extends object
    ? string extends keyof T
      ? FieldPath<T[keyof T]>
      : { [Key in keyof T & string]: Key | `${Key}.${FieldPath<T[Key]>}` }[keyof T & string]
    : never;

export const captureAgain = "Take a new capture with this release, without --only and --skip.";

/** Why this field, or some member, key or item of it, may read as absent although the cluster had it. */
export function fieldShortfall<T>({ input, lacking }: Reading<T>, path: FieldPath<NoInfer<T>>): Shortfall | undefined {
  const isWithin = (field: string): boolean => `${field.replace(/\[.*?\]|\{.*?\}/g, "")}.`.startsWith(`${path}.`);
  if (!lacking?.fields.some(isWithin)) return undefined;
  return { reason: `${lacking.capture} lacks some of what is now read of ${input} (${path})`, remedy: captureAgain };
}

export function unread<T>(input: string, shortfall: Shortfall): Reading<T> {
  return { input, items: [], shortfall };
}

/** Whether an object that is not among the items does not exist, anywhere or in one namespace. */
export function covers(reading: Reading<unknown>, namespace?: string): boolean {
  if (!reading.shortfall) return true;
  return namespace !== undefined && (reading.namespaces?.includes(namespace) ?? false);
}
