// Decodes protobuf straight into the fields that a resource's schema keeps, and skips all others unread.
// The schema decides what is kept; field-numbers.json says only where each field is found.
import * as z from "zod";
import { describeMismatch } from "../../../cluster/fields.ts";
import type { KubeObject } from "../../../cluster/meta.ts";
import { apiRoot, type Resource } from "../../../cluster/resource.ts";
import { malformed } from "./envelope.ts";
import fieldNumbers from "./field-numbers.json";
import { layersOf } from "./layers.ts";
import { PageReader, type Read, recalling } from "./recall.ts";
import { endOf, isValueType, type ReadValue, tuple, valueReaders } from "./values.ts";

export interface FieldNumbers {
  /** The message of each kind, by `API root/kind`. */
  kinds: Record<string, string | undefined>;
  /**
   * `NUMBER [list|map] TYPE` for each field of each message, or null where the message has no such field.
   * The number is `OUTER.INNER` in a struct that Go embeds, which JSON flattens.
   */
  messages: Record<string, Record<string, string | null | undefined> | undefined>;
}

const { kinds, messages }: FieldNumbers = fieldNumbers;

/** By field number. */
type Plan = (Step | undefined)[];
type Step = { key: string; read: Read; embedded?: undefined } | { key: string; read?: undefined; embedded: Plan };

class Underivable extends Error {}

/** Undefined unless every kept field has a known number. JSON is asked for then, so a field is never missed. */
export function itemsDecoder<T extends KubeObject>(resource: Resource<T>): ((list: Buffer) => T[]) | undefined {
  const message = kinds[`${apiRoot(resource)}/${resource.kind}`];
  if (!message) return undefined;
  try {
    const readItem = messageReader(resource.schema, message);
    return (list) => {
      const items: T[] = [];
      new PageReader(list).readFields((number, _, reader) => {
        if (number === 2) items.push(readItem(reader as PageReader) as T);
      }, undefined);
      return items;
    };
  } catch (error) {
    if (error instanceof Underivable) return undefined;
    throw error;
  }
}

function messageReader(schema: z.core.$ZodType, message: string): ReadValue {
  const layers = layersOf(schema);
  if (!(layers?.core instanceof z.ZodObject)) throw new Underivable();
  const plan: Plan = [];
  const absent: [string, unknown][] = [];
  const required: string[] = [];
  for (const [key, field] of Object.entries<z.ZodType>(layers.core.shape)) {
    const place = messages[message]?.[key];
    if (place === undefined) throw new Underivable();
    if (place !== null) addStep(plan, key, field, place);
    const { success, data } = field.safeParse(undefined);
    absent.push([key, data]);
    if (!success) required.push(key);
  }
  const blank = Object.fromEntries(absent);
  return (reader) => {
    const object = { ...blank };
    fill(object, plan, reader);
    for (const key of required) if (object[key] === undefined) throw new Error(`unexpected reply (${key}: missing)`);
    return layers.finish(object);
  };
}

function addStep(plan: Plan, key: string, schema: z.ZodType, place: string): void {
  const [, outer, number, form, type = ""] = /^(?:(\d+)\.)?(\d+) (?:(list|map) )?(.+)$/.exec(place) ?? [];
  let steps = plan;
  if (outer) {
    steps = plan[Number(outer)]?.embedded ?? [];
    plan[Number(outer)] = { key: "", embedded: steps };
  }
  steps[Number(number)] = { key, read: recalling(fieldReader(key, schema, form, type)) };
}

/** It reads all of a field's occurrences, each with its tag. */
function fieldReader(key: string, schema: z.ZodType, form: string | undefined, type: string): Read {
  if (isValueType(type)) {
    const read = (form === "map" ? map : form === "list" ? list : single)(valueReaders[type]);
    return (reader, end) => {
      const result = schema.safeParse(read(reader, end));
      if (!result.success) throw new Error(`unexpected reply (${key}: ${describeMismatch(result.error)})`);
      return result.data;
    };
  }
  if (!form) return single(messageReader(schema, type));
  const layers = layersOf(schema);
  if (form !== "list" || !(layers?.core instanceof z.ZodArray)) throw new Underivable();
  const read = list(messageReader(layers.core.element, type));
  return (reader, end) => layers.finish(read(reader, end));
}

function single(read: ReadValue): Read {
  return (reader) => {
    reader.readVarint();
    return read(reader);
  };
}

function list(read: ReadValue): (...args: Parameters<Read>) => unknown[] {
  return (reader, end) => {
    const values: unknown[] = [];
    while (reader.pos < end) {
      reader.readVarint();
      values.push(read(reader));
    }
    // An array that has grown keeps room for 16 more.
    return values.slice();
  };
}

function map(read: ReadValue): Read {
  const fields = [valueReaders.string, read];
  const entries = list((reader) => tuple(reader, fields));
  return (reader, end) => Object.fromEntries(entries(reader, end) as [string, unknown][]);
}

/** Go writes fields in the order of their numbers, so the entries of a list or a map lie together. */
function fill(object: Record<string, unknown>, plan: Plan, reader: PageReader): void {
  const end = endOf(reader);
  if (!(end <= reader.length)) throw malformed();
  for (let lastNumber = 0; reader.pos < end; ) {
    const start = reader.pos;
    const tag = reader.readVarint();
    const number = tag >>> 3;
    const step = number < plan.length ? plan[number] : undefined;
    if (!step) reader.skip(tag);
    else if (step.embedded) fill(object, step.embedded, reader);
    else {
      const stop = endOfRun(reader, tag, end);
      if (number <= lastNumber || stop > end) throw malformed();
      lastNumber = number;
      reader.pos = start;
      object[step.key] = step.read(reader, stop);
      reader.pos = stop;
    }
  }
  if (reader.pos !== end) throw malformed();
}

function endOfRun(reader: PageReader, tag: number, end: number): number {
  for (;;) {
    reader.skip(tag);
    const stop = reader.pos;
    if (!(stop < end) || reader.readVarint() !== tag) return stop;
  }
}
