// The entry, of the npm package and the binary alike. It runs each chunk when it is first imported.
import { openSync, readSync } from "node:fs";
import path from "node:path";
import { getRawAsset, isSea } from "node:sea";
import { Script } from "node:vm";
import { cacheStamp, openShelf, type ReadBytes, type Shelf, shelfFiles } from "./shelf.ts";

function bytesOf(file: string): ReadBytes {
  if (isSea()) {
    const asset = getRawAsset(file) as ArrayBuffer;
    return (offset, length) => Buffer.from(asset, offset, length);
  }
  // Held open, so that a watch of many hours still finds its own chunks after the plugin is reinstalled.
  const descriptor = openSync(path.join(__dirname, file), "r");
  return (offset, length) => {
    const bytes = Buffer.allocUnsafeSlow(length);
    if (readSync(descriptor, bytes, 0, length, offset) < length) throw new Error(`${file} is cut short`);
    return bytes;
  };
}

function launch(): void {
  const code = openShelf(bytesOf(shelfFiles.code));
  const cachedData = cacheFor(code);
  const modules = new Map<string, { exports: unknown }>();

  function load(id: string): unknown {
    if (!id.startsWith("./")) return require(id);
    let module = modules.get(id);
    if (!module) {
      const source = code.take(id);
      if (!source) throw new Error(`${shelfFiles.code} lacks ${id}`);
      module = { exports: {} };
      modules.set(id, module);
      const script = new Script(source.toString(), { filename: id, cachedData: cachedData(id) });
      script.runInThisContext()(load, module, module.exports, __filename, __dirname);
    }
    return module.exports;
  }
  load("./main.js");
}

/** The cache only saves time: without it, or with one from another build or Node, chunks are compiled as usual. */
function cacheFor(code: Shelf): Shelf["take"] {
  const orNothing = <T>(read: () => T): T | undefined => {
    try {
      return read();
    } catch {
      return undefined;
    }
  };
  const cache = orNothing(() => openShelf(bytesOf(shelfFiles.cache)));
  return (id) => (cache?.stamp === cacheStamp(code.stamp) ? orNothing(() => cache.take(id)) : undefined);
}

try {
  launch();
} catch (error) {
  const cause = error instanceof Error ? error.message : String(error);
  process.stderr.write(`error: The plugin's files are missing or damaged (${cause}). Install it again.\n`);
  process.exitCode = 1;
}
