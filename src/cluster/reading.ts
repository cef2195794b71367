import * as z from "zod";

/** Why something was not read, and how to get it. */
export const shortfall = z.object({
  reason: z.string(),
  remedy: z.string(),
  /** The cluster was asked, and gave no usable answer. Saved state may simply leave an input out. */
  failed: z.literal(true).optional(),
});
export type Shortfall = z.output<typeof shortfall>;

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
}

export function unread<T>(input: string, shortfall: Shortfall): Reading<T> {
  return { input, items: [], shortfall };
}

/** Whether an object that is not among the items does not exist, anywhere or in one namespace. */
export function covers(reading: Reading<unknown>, namespace?: string): boolean {
  if (!reading.shortfall) return true;
  return namespace !== undefined && (reading.namespaces?.includes(namespace) ?? false);
}
