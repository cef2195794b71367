// Tells what a file is by its first bytes, and takes off any compression.
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { asDamage, Unsupported } from "../damage.ts";
import type { Meter } from "../limits.ts";

export interface Content {
  /** The first bytes: all of a small file, and at least `headBytes` of a larger one. */
  head: Buffer;
  /** From the first byte. Whoever stops early must call `return`. */
  chunks: Required<Pick<AsyncIterator<Buffer>, "next" | "return">> & AsyncIterable<Buffer>;
}

export const headBytes = 16 * 1024;

const signatures = {
  gzip: /^1f8b/,
  xz: /^fd377a585a00/,
  zip: /^504b(0304|0506)/,
  bzip2: /^425a683.314159/,
  zstd: /^28b52ffd/,
  "7z": /^377abcaf271c/,
  rar: /^526172211a07/,
};
export type Packing = keyof typeof signatures | "tar";

export function packingOf(head: Buffer): Packing | undefined {
  const start = head.toString("hex", 0, 8);
  const signed = Object.entries(signatures).find(([, signature]) => signature.test(start))?.[0] as Packing | undefined;
  return signed ?? (/^ustar(\0| {2}\0)/.test(head.toString("latin1", 257, 265)) ? "tar" : undefined);
}

export async function peek(source: AsyncIterable<Buffer>): Promise<Content> {
  const iterator = source[Symbol.asyncIterator]();
  const seen: Buffer[] = [];
  let failure: unknown;
  try {
    for (let length = 0; length < headBytes; ) {
      const { done, value } = await iterator.next();
      if (done) break;
      seen.push(value);
      length += value.length;
    }
  } catch (error) {
    if (seen.length === 0) throw error;
    failure = error;
  }
  const head = seen.length === 1 && seen[0] ? seen[0] : Buffer.concat(seen);
  let isHeadGiven = head.length === 0;
  const chunks: Content["chunks"] = {
    [Symbol.asyncIterator]: () => chunks,
    async next() {
      if (isHeadGiven) return failure ? Promise.reject(failure) : iterator.next();
      isHeadGiven = true;
      return { done: false, value: head };
    },
    return: async () => (await iterator.return?.()) ?? { done: true, value: undefined },
  };
  return { head, chunks };
}

export async function* decompressed(
  packing: "gzip" | "xz",
  source: AsyncIterable<Buffer>,
  file: string,
  meter: Meter,
): AsyncGenerator<Buffer> {
  try {
    for await (const chunk of packing === "gzip" ? gunzipped(source) : unxzed(source)) {
      meter.spend("unpackedBytes", chunk.length, file);
      yield chunk;
    }
  } catch (error) {
    throw asDamage(error, packing);
  }
}

async function* gunzipped(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const gunzip = createGunzip({ chunkSize: 64 * 1024 });
  // A failure on either side comes out of the iteration below.
  pipeline(source, gunzip).catch(() => {});
  try {
    yield* gunzip;
  } catch (error) {
    // The iteration drops what was unpacked just before the fault.
    const rest: Buffer | null = gunzip.read();
    if (rest) yield rest;
    throw error;
  }
}

const nextXzStream = Buffer.from("595afd377a585a00", "hex");

async function* unxzed(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const { XzReadableStream } = await import("xz-decompress");
  let isJoined = false;
  // The library stops, without a word, at the end of the first stream.
  async function* watched(): AsyncGenerator<Buffer> {
    let tail: Buffer = Buffer.alloc(0);
    for await (const chunk of source) {
      const span = Buffer.concat([tail, chunk]);
      isJoined ||= span.includes(nextXzStream);
      tail = span.subarray(-nextXzStream.length);
      yield chunk;
    }
  }
  const input = watched();
  const compressed = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await input.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
  });
  try {
    for await (const chunk of new XzReadableStream(compressed))
      if (chunk.length > 0) yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    while (!isJoined && !(await input.next()).done);
  } finally {
    await input.return(undefined);
  }
  if (isJoined) throw new Unsupported("is several xz files joined, of which only the first can be read");
}
