// The CPU time of a whole forecast, from a snapshot in memory. Each figure is from a new process, as in a real run.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import path from "node:path";
import { buildSync } from "esbuild";
import { median } from "../median.ts";
import { shapes } from "./shapes.ts";

const [runs, mostGrowth, mostExcess] = [5, 11, 2];
const folder = mkdtempSync(path.join(tmpdir(), "bench-rehearsal-"));
const outfile = path.join(folder, "once.cjs");
buildSync({ entryPoints: [path.join(import.meta.dirname, "once.ts")], bundle: true, platform: "node", outfile });

console.log(`Medians of ${runs} runs on ${cpus()[0]?.model}, Node ${process.versions.node}\n`);
function measured(nodes: number, pods: number, shape: number) {
  const argv = ["--expose-gc", outfile, `${nodes}`, `${pods}`, `${shape}`];
  const results = Array.from({ length: runs }, () =>
    JSON.parse(execFileSync(process.execPath, argv, { encoding: "utf8" })),
  );
  return { ...results[0], cpuMs: Math.round(median(results.map(({ cpuMs }) => cpuMs))) };
}

console.log(
  "| Shape | 50 nodes, 3,000 pods | 500 nodes, 30,000 pods | Against a tenth | Against plain | Runs | Stalls |",
);
console.log("|---|---|---|---|---|---|---|");
let plainMs: number | undefined;
for (const [index, name] of Object.keys(shapes).entries()) {
  const [small, large] = [measured(50, 3000, index), measured(500, 30_000, index)];
  plainMs ??= large.cpuMs;
  const [growth, excess] = [large.cpuMs / small.cpuMs, large.cpuMs / plainMs];
  const cells = [name, `${small.cpuMs} ms`, `${large.cpuMs} ms`, growth.toFixed(1), excess.toFixed(2)];
  console.log(`| ${[...cells, large.variants, large.obstacles].join(" | ")} |`);
  if (growth > mostGrowth || excess > mostExcess) process.exitCode = 1;
}
rmSync(folder, { recursive: true });
