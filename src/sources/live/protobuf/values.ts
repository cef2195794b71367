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

const daySeconds = 86_400;
const twoDigits = Array.from({ length: 60 }, (_, value) => String(value).padStart(2, "0"));
let lastDay = { number: Number.NaN, text: "" };

/** As `toISOString`, which is slow, less the milliseconds. A pod's times are mostly of one day. */
function timestampOf(seconds: number): string {
  const number = Math.floor(seconds / daySeconds);
  if (number !== lastDay.number) lastDay = { number, text: new Date(seconds * 1000).toISOString().slice(0, -13) };
  const inDay = seconds - number * daySeconds;
  const [hour, minute, second] = [Math.floor(inDay / 3600), Math.floor(inDay / 60) % 60, inDay % 60];
  // Joined, since a template would keep all of its parts in memory.
  return [lastDay.text, twoDigits[hour], ":", twoDigits[minute], ":", twoDigits[second], "Z"].join("");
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
    return seconds === undefined ? null : timestampOf(Number(seconds));
  },
} satisfies Record<string, ReadValue>;

export function isValueType(type: string): type is keyof typeof valueReaders {
  return Object.hasOwn(valueReaders, type);
}
