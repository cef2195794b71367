// Writes the runnable plugin into dist/: a small entry, its chunks, and their code cache.
import { createHash } from "node:crypto";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { buildChunks, codeCacheOf, forNode } from "./chunks.ts";
import { noticesFor } from "./notices.ts";
import { cacheStamp, packShelf, shelfFiles } from "./shelf.ts";

/** In one step, so that a run in progress never loads half a file. */
function replace(name: string, content: string | Uint8Array, mode = 0o644): void {
  const draft = `dist/${name}.${process.pid}`;
  writeFileSync(draft, content, { mode });
  renameSync(draft, `dist/${name}`);
}

const [{ chunks, metafile }, launcher] = await Promise.all([
  buildChunks(),
  build({
    ...forNode,
    entryPoints: ["plugin/launcher.ts"],
    bundle: true,
    format: "cjs",
    banner: { js: "#!/usr/bin/env node" },
    write: false,
  }),
]);

const stamp = createHash("sha256")
  .update([...chunks].flat().join("\n"))
  .digest("hex");
const eachChunk = (toBytes: (source: string, name: string) => Buffer): Map<string, Buffer> =>
  new Map([...chunks].map(([name, source]) => [name, toBytes(source, name)]));

mkdirSync("dist", { recursive: true });
replace(
  shelfFiles.code,
  packShelf(
    stamp,
    eachChunk((source) => Buffer.from(source)),
  ),
);
replace(shelfFiles.cache, packShelf(cacheStamp(stamp), eachChunk(codeCacheOf)));
replace("kubectl-upgrade_preflight.cjs", launcher.outputFiles[0]?.contents ?? "", 0o755);
replace("THIRD-PARTY-NOTICES.txt", noticesFor(Object.keys(metafile.inputs)));
