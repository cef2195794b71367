// A large cluster's items are half a gigabyte of text, and nothing of them counts before the capture's end is seen.
import { constants, deflateRawSync, inflateRawSync } from "node:zlib";

const blockLength = 1 << 16;

/** Lines that are kept compressed, and unpacked a block at a time. */
export class PackedLines implements Iterable<string> {
  length = 0;
  readonly #blocks: Buffer[] = [];
  #open: string[] = [];
  #openLength = 0;

  push(line: string): void {
    this.length++;
    this.#open.push(line);
    this.#openLength += line.length;
    if (this.#openLength < blockLength) return;
    // Copied, since zlib's result is a small part of a larger buffer.
    this.#blocks.push(Buffer.from(deflateRawSync(this.#open.join("\n"), { level: constants.Z_BEST_SPEED })));
    this.#open = [];
    this.#openLength = 0;
  }

  *[Symbol.iterator](): Iterator<string> {
    for (const block of this.#blocks)
      yield* inflateRawSync(block, { chunkSize: 2 * blockLength })
        .toString()
        .split("\n");
    yield* this.#open;
  }
}
