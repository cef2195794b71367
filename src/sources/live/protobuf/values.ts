// The types that JSON shows as one value. Each reader starts just after the field's tag.
import { malformed } from "./envelope.ts";
import type { PageReader } from "./recall.ts";

export type ReadValue = (reader: PageReader) => unknown;

/** Where a string or message ends. */
export function endOf(reader: PageReader): number {
  return reader.readVarint() + reader.pos;
}

function string(reader: PageReader): string {
  const end = endOf(reader);
  const value = reader.buf.toString("utf8", reader.pos, end);
  reader.pos = end;
  return value;
}

const integer: ReadValue = (reader) => reader.readVarint(true);

/** A small message, as the list of its fields from number 1 on. */
function tuple(reader: PageReader, fields: readonly ReadValue[]): unknown[] {
  const values: unknown[] = [];
  const end = endOf(reader);
  while (reader.pos < end) {
    const tag = reader.readVarint();
    const index = (tag >>> 3) - 1;
    const read = fields[index];
    if (read) values[index] = read(reader);
    else reader.skip(tag);
  }
  if (reader.pos !== end) throw malformed();
  return values;
}

let lastTime = { seconds: Number.NaN, text: "" };

/** As the API server writes it in JSON. An object's conditions mostly change at the same moment. */
function timeOf(seconds: number): string {
  if (seconds !== lastTime.seconds)
    lastTime = { seconds, text: new Date(seconds * 1000).toISOString().replace(".000", "") };
  return lastTime.text;
}

export const valueReaders = {
  string,
  integer,
  bool: (reader) => reader.readBoolean(),
  Quantity: (reader) => tuple(reader, [string])[0],
  IntOrString(reader) {
    const [isString, number, text] = tuple(reader, [integer, integer, string]);
    return isString ? text : number;
  },
  Time(reader) {
    const [seconds] = tuple(reader, [integer]);
    return seconds === undefined ? null : timeOf(Number(seconds));
  },
} satisfies Record<string, ReadValue>;

export function isValueType(type: string): type is keyof typeof valueReaders {
  return Object.hasOwn(valueReaders, type);
}
