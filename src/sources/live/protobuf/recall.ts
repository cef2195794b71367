// Neighbours in a list are mostly replicas of one another. Bytes that were seen a moment ago give the value that they
// gave then, which saves both decoding and memory. Nothing writes to a snapshot, so objects can share their parts.
import { PbfReader } from "pbf";

let pagesRead = 0;

export class PageReader extends PbfReader {
  /** Tells pages apart without keeping them in memory. */
  readonly page = ++pagesRead;
  declare buf: Buffer;
}

/** Reads from the reader's position up to `end`. */
export type Read = (reader: PageReader, end: number) => unknown;

interface Sighting {
  page: number;
  start: number;
  length: number;
  value: unknown;
}

const slots = 64;
/** Larger parts are nearly always unique. */
const maxBytes = 1024;

export function recalling(read: Read): Read {
  const sightings = new Array<Sighting | undefined>(slots).fill(undefined);
  return (reader, end) => {
    const { pos: start, buf: bytes, page } = reader;
    const length = end - start;
    if (length > maxBytes) return read(reader, end);
    const slot = (length + 5 * (bytes[end - 1] ?? 0) + 11 * (bytes[start + (length >> 1)] ?? 0)) % slots;
    const seen = sightings[slot];
    if (seen?.page === page && seen.length === length && isSame(reader.dataView, seen.start, start, length))
      return seen.value;
    const value = read(reader, end);
    sightings[slot] = { page, start, length, value };
    return value;
  };
}

function isSame(view: DataView, first: number, second: number, length: number): boolean {
  let at = 0;
  for (; at + 4 <= length; at += 4)
    if (view.getInt32(first + at, true) !== view.getInt32(second + at, true)) return false;
  for (; at < length; at++) if (view.getUint8(first + at) !== view.getUint8(second + at)) return false;
  return true;
}

export type Build = (parts: unknown[]) => unknown;

/** Enough for the containers of one pod. */
const recentCount = 4;

/** For bytes that differ only in what is not kept, as replicas' containers do by the name of their token volume. */
export function sharing(build: Build): Build {
  const recent: { parts: unknown[]; built: unknown }[] = [];
  let next = 0;
  return (parts) => {
    for (const seen of recent) if (areSame(seen.parts, parts)) return seen.built;
    const built = build(parts);
    recent[next++ % recentCount] = { parts, built };
    return built;
  };
}

function areSame(first: readonly unknown[], second: readonly unknown[]): boolean {
  if (first.length !== second.length) return false;
  for (let index = 0; index < first.length; index++) if (first[index] !== second[index]) return false;
  return true;
}
