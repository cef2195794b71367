import { createReadStream, type Dirent, readFileSync, statSync } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import path from "node:path";
import { codeOf, messageOf, UserError } from "../../util/errors.ts";
import { asDamage } from "./damage.ts";

/** A file on disk or in an archive. Nothing is read until it is opened. */
export interface SavedFile {
  /** As the user would name it. */
  path: string;
  /** Its whole path with forward slashes, through any archives, from which the layout is recognised. */
  route: string;
  /** The --from path that led to it. */
  origin: string;
  /** Named with --from, rather than found in a folder or an archive. */
  named: boolean;
  /** `path` is a regular file, which can be read in any order. */
  seekable?: boolean;
  modified?: () => Promise<number | undefined>;
  /** Why it is left unopened, to follow its name. */
  withheld?: string;
  /** A link that is not followed. It may have led to a folder, so it is reported whatever its name. */
  isLink?: true;
  open(): AsyncIterable<Buffer>;
}

const standardInput = "standard input";

export async function* savedFiles(paths: readonly string[]): AsyncGenerator<SavedFile> {
  for (const from of new Set(paths)) {
    if (from === "-") {
      if (process.stdin.isTTY)
        throw new UserError("The path - means standard input, which is a terminal here. Pipe oc get -o json into it.");
      const name = standardInput;
      yield { path: name, route: name, origin: name, named: true, open: () => bytesOf(() => process.stdin) };
      continue;
    }
    const stats = await stat(from).catch((error: unknown) => {
      const cause = codeOf(error) === "ENOENT" ? "there is no such file or folder" : messageOf(error);
      throw new UserError(`Cannot read ${from}: ${cause}. Check the path.`);
    });
    if (stats.isDirectory()) yield* filesUnder(from);
    else yield { ...onDisk(from, from), named: true, seekable: stats.isFile() };
  }
}

/** Links to folders come last, so that a folder is read once, and under its own name if it can be. */
async function* filesUnder(origin: string): AsyncGenerator<SavedFile> {
  const [top, seen, links] = [await realpath(origin), new Set<string>(), [] as string[]];
  yield* walk(origin, origin, seen, links);
  for (const link of links) {
    const target = await realpath(link);
    if (top.startsWith(path.join(target, path.sep)))
      yield { ...onDisk(link, origin), isLink: true, withheld: "is a link to a folder above, and is not followed" };
    else yield* walk(link, origin, seen, links);
  }
}

async function* walk(folder: string, origin: string, seen: Set<string>, links: string[]): AsyncGenerator<SavedFile> {
  let entries: Dirent[];
  try {
    const real = await realpath(folder);
    if (seen.has(real)) return;
    seen.add(real);
    entries = await readdir(folder, { withFileTypes: true });
  } catch (error) {
    yield { ...onDisk(folder, origin), named: true, withheld: asDamage(error).message };
    return;
  }
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (isHidden(entry.name)) continue;
    const file = path.join(folder, entry.name);
    const target = entry.isSymbolicLink() ? await stat(file).catch(() => undefined) : entry;
    if (entry.isDirectory()) yield* walk(file, origin, seen, links);
    else if (!target) yield { ...onDisk(file, origin), isLink: true, withheld: "is a link that leads nowhere" };
    else if (target.isDirectory()) links.push(file);
    else if (target.isFile()) yield onDisk(file, origin);
  }
}

/** These include the resource forks that macOS adds for each file. */
export function isHidden(name: string): boolean {
  return (name.startsWith(".") && name !== "." && name !== "..") || name === "__MACOSX";
}

function onDisk(file: string, origin: string): SavedFile {
  return {
    path: file,
    route: path.resolve(file).replaceAll(path.sep, "/"),
    origin,
    named: false,
    seekable: true,
    modified: async () => (await stat(file).catch(() => undefined))?.mtimeMs,
    open: () => bytesOf(() => opened(file)),
  };
}

/** A dump has thousands of small files, and a stream costs each of them four trips to the thread pool. */
function opened(file: string): AsyncIterable<Buffer> | Buffer[] {
  const stats = statSync(file);
  return stats.isFile() && stats.size <= 2 ** 18 ? [readFileSync(file)] : createReadStream(file);
}

async function* bytesOf(open: () => AsyncIterable<Buffer> | Buffer[]): AsyncGenerator<Buffer> {
  try {
    yield* open();
  } catch (error) {
    throw asDamage(error);
  }
}
