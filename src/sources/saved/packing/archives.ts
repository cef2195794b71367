// The files inside a tar or a zip, one at a time. Nothing is written to disk, and no link is followed.
import { pipeline } from "node:stream/promises";
import { crc32 } from "node:zlib";
import type { Entry, ZipFile } from "yauzl";
import { asDamage, BrokenBytes, BytesCutOff, Unsupported } from "../damage.ts";
import { isHidden, type SavedFile } from "../files.ts";
import type { Meter } from "../limits.ts";

interface Member extends Pick<SavedFile, "open" | "modified"> {
  name: string;
  isLink: boolean;
}

function fileIn(archive: SavedFile, { name, isLink, open, modified }: Member): SavedFile[] {
  // Windows PowerShell writes backslashes.
  const parts = name.split(/[/\\]/).filter((part) => part !== "" && part !== ".");
  if (parts.length === 0 || parts.some(isHidden)) return [];
  const withheld = parts.includes("..")
    ? "lies outside its archive, and is never read"
    : isLink
      ? "is a link, which is never followed in an archive"
      : undefined;
  const inside = parts.join("/");
  const [path, route] = [`${archive.path}/${inside}`, `${archive.route}/${inside}`];
  return [{ path, route, origin: archive.origin, named: false, withheld, open, modified }];
}

const blockBytes = 512;

export async function* tarFiles(
  archive: SavedFile,
  source: AsyncIterable<Buffer>,
  meter: Meter,
): AsyncGenerator<SavedFile> {
  const entries = (await import("tar-stream")).default.extract();
  let length = 0;
  let failure: unknown;
  // A fault ends the bytes, rather than the unpacker, so that the files before it are still delivered.
  async function* counted(): AsyncGenerator<Buffer> {
    try {
      for await (const chunk of source) {
        length += chunk.length;
        yield chunk;
      }
    } catch (error) {
      failure = error;
    }
  }
  async function* bodyOf(entry: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    try {
      yield* entry;
    } catch (error) {
      throw asDamage(failure ?? error, "tar");
    }
  }
  pipeline(counted, entries).catch(() => {});
  let end = 0;
  try {
    for await (const entry of entries) {
      const { name, type, size = 0, mtime } = entry.header;
      meter.spend("entries", 1, archive.path);
      meter.check("unpackedBytes", size, archive.path);
      end = entry.offset + blockBytes + Math.ceil(size / blockBytes) * blockBytes;
      const isLink = type === "link" || type === "symlink";
      if (!isLink && type !== "file" && type !== "contiguous-file") {
        entry.resume();
        continue;
      }
      const body = bodyOf(entry as AsyncIterable<Buffer>);
      // Without `return`: a reader that stops early must not close the archive.
      const open = (): AsyncIterable<Buffer> => ({ [Symbol.asyncIterator]: () => ({ next: () => body.next() }) });
      yield* fileIn(archive, { name, isLink, open, modified: async () => mtime?.getTime() });
      while (!(await body.next()).done);
    }
  } catch (error) {
    throw asDamage(failure ?? error, "tar");
  }
  if (failure) throw failure;
  // Only its closing block of zeros tells a whole tar from one that was cut between two files.
  if (length < end + blockBytes) throw new BytesCutOff();
}

const fileTypeMask = 0o170000;
const linkType = 0o120000;

/** `source` is read only if the zip is not itself a file on disk. */
export async function* zipFiles(
  archive: SavedFile,
  source: AsyncIterable<Buffer> | undefined,
  meter: Meter,
): AsyncGenerator<SavedFile> {
  const { default: yauzl } = await import("yauzl");
  // Names are decoded here, since the library would give up the whole archive for one `..`.
  const options = { decodeStrings: false };
  try {
    const zip = source
      ? await yauzl.fromBufferPromise(await held(archive, source, meter), options)
      : await yauzl.openPromise(archive.path, options);
    meter.spend("entries", zip.entryCount, archive.path);
    for await (const entry of zip.eachEntry()) {
      meter.spend("unpackedBytes", entry.uncompressedSize, archive.path);
      const name = yauzl.getFileNameLowLevel(entry.generalPurposeBitFlag, entry.fileNameRaw, entry.extraFields, false);
      const isLink = ((entry.externalFileAttributes >>> 16) & fileTypeMask) === linkType;
      if (!name.endsWith("/")) yield* fileIn(archive, { name, isLink, open: () => zipBody(zip, entry) });
    }
  } catch (error) {
    throw asDamage(error, "zip");
  }
}

async function held(archive: SavedFile, source: AsyncIterable<Buffer>, meter: Meter): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of source) {
    length += chunk.length;
    meter.check("heldZipBytes", length, archive.path);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function* zipBody(zip: ZipFile, entry: Entry): AsyncGenerator<Buffer> {
  if (entry.isEncrypted()) throw new Unsupported("is encrypted");
  if (!entry.canDecodeFileData()) throw new Unsupported("is compressed by a method other than deflate");
  let checksum = 0;
  try {
    for await (const chunk of await zip.openReadStreamPromise(entry)) {
      checksum = crc32(chunk, checksum);
      yield chunk;
    }
  } catch (error) {
    throw asDamage(error, "zip");
  }
  if (checksum !== entry.crc32) throw new BrokenBytes("does not match its checksum");
}
