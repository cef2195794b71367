// The time of `fixes` against that of the preflight, both as the built plugin, on one saved cluster.

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { largeCluster } from "../../fixtures/large-cluster.ts";
import { documentsOf, entry } from "../../fixtures/plugin.ts";
import { median } from "../median.ts";

const [nodes, pods, blockers, runs, mostRatio] = [500, 30_000, 50, 3, 3];

// It has one blocker already.
const cluster = largeCluster(nodes, pods);
for (let index = 1; index < blockers; index++) {
  const hosts = [0, 1, 2].slice(index % 3).map((offset) => `worker-${index * 9 + offset}`);
  const budget = index % 2 ? { maxUnavailable: 0 } : { minAvailable: hosts.length };
  cluster.addApp(`held-${index}/held-${index}`, hosts, { budget });
}
const folder = mkdtempSync(path.join(tmpdir(), "bench-fixes-"));
const file = path.join(folder, "cluster.json");
writeFileSync(
  file,
  documentsOf(cluster)
    .map((document) => JSON.stringify(document))
    .join("\n"),
);

function timed(...args: string[]) {
  const start = performance.now();
  const argv = [entry, ...args, "--from", file, "--skip", "payload", "-o", "json"];
  const { stdout } = spawnSync(process.execPath, argv, { encoding: "utf8", maxBuffer: 2 ** 30 });
  return { seconds: (performance.now() - start) / 1000, output: JSON.parse(stdout) };
}

const pairs = Array.from({ length: runs }, () => [timed(), timed("fixes", "--accept", "downtime")]);
rmSync(folder, { recursive: true });
const [preflight, fixes] = [0, 1].map((side) => median(pairs.map((pair) => pair[side].seconds)));
const list = pairs[0][1].output;
console.log(
  `${nodes} nodes and ${pods} pods: ${list.fixes.length} fixes, then ${list.verdictAfter}. Medians of ${runs}:`,
);
console.log(
  `preflight ${preflight.toFixed(1)} s, fixes ${fixes.toFixed(1)} s, ${(fixes / preflight).toFixed(2)} times`,
);
if (list.fixes.length < blockers || fixes > mostRatio * preflight) process.exitCode = 1;
