import * as z from "zod";

/** A schema of kept fields, without the wrappers that say what an absent value means. */
export interface Layers {
  core: z.core.$ZodType;
  /** What the wrappers do to a value that is present. */
  finish(value: unknown): unknown;
}

/** Undefined for a schema that does more than to pick and transform, as a refinement does. */
export function layersOf(schema: z.core.$ZodType): Layers | undefined {
  if (schema._zod.def.checks?.length) return undefined;
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable) return layersOf(schema.unwrap());
  if (schema instanceof z.ZodObject && schema.def.catchall) return undefined;
  if (!(schema instanceof z.ZodPipe)) return { core: schema, finish: (value) => value };
  const inner = layersOf(schema.in);
  // A transform with a second parameter reports issues.
  if (!inner || !(schema.out instanceof z.ZodTransform) || schema.out.def.transform.length > 1) return undefined;
  const transform = schema.out.def.transform as (value: unknown) => unknown;
  return { core: inner.core, finish: (value) => transform(inner.finish(value)) };
}
