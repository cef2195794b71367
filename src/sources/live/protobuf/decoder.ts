// Decodes protobuf straight into the fields that a resource's schema keeps, and skips all others unread.
// The schema decides what is kept; field-numbers.json says only where each field is found.
import * as z from "zod";
import { describeMismatch, flag, integer, keptKeys, text } from "../../../cluster/fields.ts";
import type { KubeObject } from "../../../cluster/meta.ts";
import { apiRoot, type Resource } from "../../../cluster/resource.ts";
import { wildcardMatcher } from "../../../util/wildcards.ts";
import { malformed } from "./envelope.ts";
import fieldNumbers from "./field-numbers.json";
import { layersOf } from "./layers.ts";
import { type Build, PageReader, type Read, recalling, sharing } from "./recall.ts";
import { endOf, isValueType, type ReadValue, valueReaders } from "./values.ts";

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
type Step = { index: number } & ({ read: Read; embedded: undefined } | { read: undefined; embedded: Plan });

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
  const fields = Object.entries<z.ZodType>(layers.core.shape);
  const plan: Plan = [];
  for (const [index, [key, field]] of fields.entries()) {
    const place = messages[message]?.[key];
    if (place === undefined) throw new Underivable();
    if (place === null) continue;
    const [, outer, number, form, type = ""] = /^(?:(\d+)\.)?(\d+) (?:(list|map) )?(.+)$/.exec(place) ?? [];
    const steps = outer ? embeddedPlan(plan, Number(outer)) : plan;
    steps[Number(number)] = { index, read: recalling(fieldReader(key, field, form, type)), embedded: undefined };
  }
  const absences = fields.map(([, field]) => field.safeParse(undefined));
  const blank = absences.map(({ data }) => data);
  const required = absences.flatMap(({ success }, index) => (success ? [] : [index]));
  const construct = constructorOf(fields.map(([key]) => key));
  const build = sharing((values) => {
    for (const index of required)
      if (values[index] === undefined) throw new Error(`unexpected reply (${fields[index]?.[0]}: missing)`);
    return layers.finish(construct(values));
  });
  return (reader) => {
    const values = blank.slice();
    fill(values, plan, reader);
    return build(values);
  };
}

function embeddedPlan(plan: Plan, number: number): Plan {
  const embedded = plan[number]?.embedded ?? [];
  plan[number] = { index: 0, read: undefined, embedded };
  return embedded;
}

/** An object literal is made several times as fast as an object that is given its keys one by one, and is smaller. */
function constructorOf(keys: readonly string[]): Build {
  const members = keys.map((key, index) => `${JSON.stringify(key)}: values[${index}]`);
  return new Function("values", `return { ${members.join(", ")} };`) as Build;
}

/** It reads all of a field's occurrences, each with its tag. */
function fieldReader(key: string, schema: z.ZodType, form: string | undefined, type: string): Read {
  if (!isValueType(type)) {
    if (!form) return single(messageReader(schema, type));
    const layers = layersOf(schema);
    if (form !== "list" || !(layers?.core instanceof z.ZodArray)) throw new Underivable();
    // An array that has grown keeps room for 16 more, and its copy does not.
    return list(messageReader(layers.core.element, type), (values) => layers.finish(values.slice()));
  }
  function parse(value: unknown): unknown {
    const result = schema.safeParse(value);
    if (!result.success) throw new Error(`unexpected reply (${key}: ${describeMismatch(result.error)})`);
    return result.data;
  }
  const read: ReadValue = valueReaders[type];
  if (form === "list") return list(read, parse);
  if (form === "map") return map(read, wildcardMatcher(keptKeys.get(schema) ?? ["*"]), parse);
  if (schema === text && type === "Time") return single((reader) => read(reader) ?? "");
  return single(schema === keptAsRead[type] ? read : (reader) => parse(read(reader)));
}

/** These schemas change no value of their type. */
const keptAsRead: Record<string, z.ZodType | undefined> = { string: text, integer, bool: flag };

function single(read: ReadValue): Read {
  return (reader) => {
    reader.readVarint();
    return read(reader);
  };
}

function list(read: ReadValue, finish: Build): Read {
  const build = sharing(finish);
  return (reader, end) => {
    const values: unknown[] = [];
    while (reader.pos < end) {
      reader.readVarint();
      values.push(read(reader));
    }
    return build(values);
  };
}

/** Each entry is a message of a key and then a value. */
function map(read: ReadValue, keep: (key: string) => boolean, finish: (map: object) => unknown): Read {
  const readKey = recalling(single(valueReaders.string));
  const readValue = single(read);
  const readEntry = recalling((reader, end) => {
    const start = reader.pos;
    const keyEnd = endOfRun(reader, reader.readVarint(), end);
    reader.pos = start;
    const key = String(readKey(reader, keyEnd));
    reader.pos = keyEnd;
    return keep(key) ? [key, keyEnd < end ? readValue(reader, end) : ""] : undefined;
  });
  return list(
    (reader) => {
      const end = endOf(reader);
      const entry = readEntry(reader, end);
      reader.pos = end;
      return entry;
    },
    (entries) => finish(Object.fromEntries(entries.filter(Boolean) as [string, unknown][])),
  );
}

/** Go writes fields in the order of their numbers, so the entries of a list or a map lie together. */
function fill(values: unknown[], plan: Plan, reader: PageReader): void {
  const end = endOf(reader);
  if (!(end <= reader.length)) throw malformed();
  for (let lastNumber = 0; reader.pos < end; ) {
    const start = reader.pos;
    const tag = reader.readVarint();
    const number = tag >>> 3;
    const step = number < plan.length ? plan[number] : undefined;
    if (!step) reader.skip(tag);
    else if (step.embedded) fill(values, step.embedded, reader);
    else {
      const stop = endOfRun(reader, tag, end);
      if (number <= lastNumber || stop > end) throw malformed();
      lastNumber = number;
      reader.pos = start;
      values[step.index] = step.read(reader, stop);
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
