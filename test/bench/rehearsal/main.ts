// The CPU time of a whole forecast, from a snapshot in memory. Each figure is from a new process, as in a real run.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import path from "node:path";
import { buildSync } from "esbuild";
import { median } from "../median.ts";

const runs = 7;
const folder = mkdtempSync(path.join(tmpdir(), "bench-rehearsal-"));
const outfile = path.join(folder, "once.cjs");
buildSync({ entryPoints: [path.join(import.meta.dirname, "once.ts")], bundle: true, platform: "node", outfile });

console.log(`Medians of ${runs} runs on ${cpus()[0]?.model}, Node ${process.versions.node}\n`);
console.log("| Nodes | Pods | Variants | CPU | Stalls found |\n|---|---|---|---|---|");
for (const [nodes, pods] of [
  [50, 3000],
  [500, 3000],
  [500, 30_000],
]) {
  const results = Array.from({ length: runs }, () =>
    JSON.parse(execFileSync(process.execPath, ["--expose-gc", outfile, `${nodes}`, `${pods}`], { encoding: "utf8" })),
  );
  const [{ variants, obstacles }] = results;
  console.log(
    `| ${nodes} | ${pods} | ${variants} | ${Math.round(median(results.map(({ cpuMs }) => cpuMs)))} ms | ${obstacles} |`,
  );
}
rmSync(folder, { recursive: true });
