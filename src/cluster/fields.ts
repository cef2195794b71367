// Building blocks for the fields that an input keeps. As in Go, an absent or null field reads as its
// zero value; a field of the wrong type fails the whole object.
import * as z from "zod";
import { wildcardMatcher } from "../util/wildcards.ts";

export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? "");

export const flag = z
  .boolean()
  .nullish()
  .transform((value) => value ?? false);

export const integer = z
  .number()
  .nullish()
  .transform((value) => value ?? 0);

/** For the few fields whose absence means something other than their zero value. */
export function optional<T>(schema: z.ZodType<T>): z.ZodType<T | undefined> {
  return schema.nullish().transform((value) => value ?? undefined);
}

export function list<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(item)
    .nullish()
    .transform((value) => value ?? []);
}

export const words = list(z.string());

/** A figure that is left out when it could not be measured, which is not zero. */
export const measured = optional(z.number());

/** For the lists of RBAC, webhook and SCC rules, in which `*` stands for everything. */
export function includesOrAll(values: readonly string[], wanted: string): boolean {
  return values.includes(wanted) || values.includes("*");
}

/** What a schema drops besides fields, for a capture to record. */
export const keptKeys = new WeakMap<object, readonly string[]>();
export const keptItems = new WeakMap<object, string>();

/** Only some items are kept. Captures store `which`: change it when `keep` widens, and never otherwise. */
export function listWhere<T>(item: z.ZodType<T>, which: string, keep: (item: T) => boolean): z.ZodType<T[]> {
  const schema = list(item).transform((all) => all.filter(keep));
  keptItems.set(schema, which);
  return schema;
}

export function struct<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const schema = z.object(shape);
  // Made on first use, since parsing compiles the schema, and most are never needed in a run.
  let zero: z.output<typeof schema> | undefined;
  return schema.nullish().transform((value) => {
    if (value) return value;
    zero ??= schema.parse({});
    return zero;
  });
}

export type TextMap = Readonly<Record<string, string>>;

/** Labels, annotations and quantities. Only the keys that match a pattern are kept. */
export function textMap(keys: readonly string[] = ["*"]): z.ZodType<TextMap> {
  const keep = wildcardMatcher(keys);
  const schema = z
    .custom<object>((value) => typeof value === "object" && !Array.isArray(value), "expected a map")
    .nullish()
    .transform((value) => {
      const kept: Record<string, string> = {};
      for (const [key, entry] of Object.entries(value ?? {})) if (keep(key)) kept[key] = String(entry ?? "");
      return kept;
    });
  keptKeys.set(schema, keys);
  return schema;
}

export const intOrPercent = optional(z.union([z.number(), z.string()]));

export function describeMismatch(error: z.ZodError): string {
  const [issue] = error.issues;
  return `${issue?.path.join(".") || "the object"}: ${issue?.message.replace(/^Invalid input: /, "")}`;
}

/** For saved objects, which may hold anything. */
export function checked<T>(schema: z.ZodType<T>, value: unknown): { data: T } | { mismatch: string } {
  try {
    const result = schema.safeParse(value);
    return result.success ? result : { mismatch: describeMismatch(result.error) };
  } catch {
    // A schema's own code met something that no API server sends, such as a label that is a map.
    return { mismatch: "a value is of the wrong type" };
  }
}
