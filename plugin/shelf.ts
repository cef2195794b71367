// A shelf is one file that holds many pieces: a line with the index's length, the index as JSON, then the pieces.

/** The two shelves beside the entry, which are also the binary's assets. */
export const shelfFiles = { code: "chunks.txt", cache: "chunks.cache" } as const;

interface Index {
  stamp: string;
  pieces: Record<string, [offset: number, length: number]>;
}

export interface Shelf {
  stamp: string;
  take(name: string): Buffer | undefined;
}

export type ReadBytes = (offset: number, length: number) => Buffer;

const lengthLine = 9;

/** V8 checks only the length of a cache's source and not the machine, so a cache names both in full. */
export function cacheStamp(codeStamp: string): string {
  return [codeStamp, process.version, process.versions.v8, process.platform, process.arch].join(" ");
}

export function packShelf(stamp: string, contents: ReadonlyMap<string, Buffer>): Buffer {
  const index: Index = { stamp, pieces: {} };
  let offset = 0;
  for (const [name, { length }] of contents) {
    index.pieces[name] = [offset, length];
    offset += length;
  }
  const json = Buffer.from(`${JSON.stringify(index)}\n`);
  return Buffer.concat([Buffer.from(`${json.length}\n`.padStart(lengthLine)), json, ...contents.values()]);
}

export function openShelf(read: ReadBytes): Shelf {
  const indexLength = Number(read(0, lengthLine).toString());
  const { stamp, pieces }: Index = JSON.parse(read(lengthLine, indexLength).toString());
  return {
    stamp,
    take(name) {
      const piece = pieces[name];
      return piece && read(lengthLine + indexLength + piece[0], piece[1]);
    },
  };
}
