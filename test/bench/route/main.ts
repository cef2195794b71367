// npm run bench:route: a route over a joined graph of 1,000 releases, beside a run that only reads the same cluster.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import path from "node:path";
import { resources } from "../../../src/cluster/snapshot.ts";
import { graphReply, joinGraphs } from "../../../src/platform/release/graph/graph.ts";
import { findRoute } from "../../../src/platform/release/graph/route.ts";
import { Cluster } from "../../fixtures/cluster.ts";
import { inChannel, replyOf, riskOf } from "../../fixtures/graph.ts";
import { documentsOf, entry, run } from "../../fixtures/plugin.ts";
import { median } from "../median.ts";

const [firstMinor, minors, patches, rounds, targetSeconds] = [11, 10, 100, 7, 1];
const versions = Array.from({ length: minors }, (_, y) =>
  Array.from({ length: patches }, (_, z) => ({ y: firstMinor + y, z, name: `4.${firstMinor + y}.${z}` })),
).flat();

// As in the real graph: to each later patch, and to those of the next minor that are no older. Two in three have risks.
const edges = versions.flatMap((from) =>
  versions
    .filter(({ y, z }) => (y === from.y && z > from.z) || (y === from.y + 1 && z >= from.z))
    .map((to) => ({ from: from.name, to: to.name, risk: to.z % 3 && `${to.y}-${to.z % 20}` })),
);
const reply = replyOf(edges.map(({ from, to }) => `${from} ${to}`));
const groups = new Map();
for (const { from, to, risk } of edges.filter((edge) => edge.risk)) {
  if (!groups.has(risk)) groups.set(risk, { edges: [], risks: [riskOf(`Risk${risk}`, `exposed{risk="${risk}"}`)] });
  groups.get(risk).edges.push({ from, to });
}
reply.conditionalEdges = [...groups.values()];
reply.edges = reply.edges.filter((_, index) => !edges[index].risk);

const dir = mkdtempSync(path.join(tmpdir(), "preflight-bench-"));
try {
  const [from, to] = [versions[0].name, `4.${firstMinor + minors - 1}`];
  const cluster = path.join(dir, "cluster.jsonl");
  const documents = documentsOf(new Cluster({ version: from }));
  writeFileSync(cluster, documents.map((document) => JSON.stringify(document)).join("\n"));
  let bytes = 0;
  for (let y = firstMinor; y < firstMinor + minors; y++) {
    const text = JSON.stringify(inChannel(reply, `stable-4.${y}`));
    bytes += text.length;
    writeFileSync(path.join(dir, `amd64-stable-4.${y}.json`), text);
  }

  const cases = [
    { name: "reading the cluster", to: from, hops: 0, seconds: [], cpu: [] },
    { name: `and the route to ${to}`, to, hops: minors - 1, seconds: [], cpu: [] },
  ];
  for (let round = 0; round < rounds; round++) {
    for (const one of cases) {
      const start = performance.now();
      const args = ["route", "--from", cluster, "--graph", dir, "--to", one.to, "-o", "json"];
      const { stdout, stderr } = await run("sh", ["-c", '"$@"; times >&2', "sh", process.execPath, entry, ...args]);
      // The last two figures are the child's user and system time.
      const times = [...stderr.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2);
      one.cpu.push(times.reduce((sum, [, minutes, seconds]) => sum + minutes * 60 + Number(seconds), 0));
      one.seconds.push((performance.now() - start) / 1000);
      if (JSON.parse(stdout || "{}").hops?.length !== one.hops) throw new Error(`${one.name}: ${stderr || stdout}`);
    }
  }

  const graph = joinGraphs([{ reply: graphReply.parse(reply) }]);
  const clusterVersion = resources.clusterVersion.schema.parse(new Cluster({ version: from }).version);
  const start = performance.now();
  await findRoute({ graph, clusterVersion, from, to }, async (queries) => queries.map(() => true));
  const searchSeconds = (performance.now() - start) / 1000;

  console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}, medians of ${rounds} alternating runs`);
  console.log(
    `${versions.length} releases, ${edges.length} edges, ${groups.size} risks, ${(bytes / 1e6).toFixed(1)} MB`,
  );
  for (const { name, seconds, cpu } of cases)
    console.log(`${name.padEnd(24)} ${median(seconds).toFixed(2)} s, ${median(cpu).toFixed(2)} s of CPU`);
  const extra = median(cases[1].seconds) - median(cases[0].seconds);
  console.log(
    `${extra.toFixed(2)} s more: ${extra < targetSeconds ? "within" : "MISSES"} the target of ${targetSeconds} s`,
  );
  console.log(
    `${searchSeconds.toFixed(2)} s for the search alone, where every risk applies and is asked about in turn`,
  );
  console.log(`load average ${loadavg()[0].toFixed(1)}`);
  if (extra >= targetSeconds) process.exitCode = 1;
} finally {
  rmSync(dir, { recursive: true, force: true });
}
