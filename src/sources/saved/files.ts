import { readdir, readFile, stat } from "node:fs/promises";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { codeOf, messageOf, UserError } from "../../errors.ts";
import { decodeText } from "../text-file.ts";

export interface SavedFile {
  /** As the user would name it. */
  path: string;
  text: string;
  /** Named with --from, rather than found in a folder. */
  named: boolean;
}

export const timestampFile = "timestamp";

export async function* savedFiles(paths: readonly string[]): AsyncGenerator<SavedFile> {
  for (const from of new Set(paths)) {
    try {
      if (from === "-") {
        if (process.stdin.isTTY)
          throw new UserError("--from - reads standard input, which is a terminal here. Pipe oc get -o json into it.");
        yield savedFile("standard input", await buffer(process.stdin), true);
      } else if ((await stat(from)).isDirectory()) {
        for await (const file of walk(from)) yield savedFile(file, await readFile(file), false);
      } else {
        yield savedFile(from, await readFile(from), true);
      }
    } catch (error) {
      if (error instanceof UserError) throw error;
      const cause = codeOf(error) === "ENOENT" ? "there is no such file or folder" : messageOf(error);
      throw new UserError(`Cannot read ${from}: ${cause}. Check the path given to --from.`);
    }
  }
}

async function* walk(folder: string): AsyncGenerator<string> {
  const entries = await readdir(folder, { withFileTypes: true });
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const file = path.join(folder, entry.name);
    // Dot files include the resource forks that macOS adds beside each file.
    if (entry.name.startsWith(".")) continue;
    const isWanted = /\.(ya?ml|json)$/i.test(entry.name) || entry.name === timestampFile;
    // A link to a file is read, as a mounted ConfigMap has only those. One to a folder could loop.
    if (entry.isDirectory()) yield* walk(file);
    else if (isWanted && (entry.isFile() || (await stat(file)).isFile())) yield file;
  }
}

function savedFile(file: string, bytes: Buffer, named: boolean): SavedFile {
  const isArchive =
    /^(1f8b|504b0304|fd377a58)/.test(bytes.toString("hex", 0, 4)) || bytes.toString("latin1", 257, 262) === "ustar";
  if (isArchive) throw new UserError(`${file} is an archive. Unpack it, and give the folder to --from.`);
  return { path: file, text: decodeText(bytes), named };
}
