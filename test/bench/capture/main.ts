// npm run bench:capture: the memory that judging a capture of 150,000 pods takes. It needs no API server.
import { createWriteStream, statSync } from "node:fs";
import { loadavg } from "node:os";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import * as z from "zod";
import { resources } from "../../../src/cluster/snapshot.ts";
import { record } from "../../../src/sources/capture/record.ts";
import { captureText } from "../../../src/sources/capture/write.ts";
import { withPartsOf } from "../../../src/util/equal-parts.ts";
import { largeCluster } from "../../fixtures/large-cluster.ts";
import { sourceOf } from "../../fixtures/source.ts";
import { run } from "../../lab/processes.ts";
import { Workspace } from "../../lab/workspace.ts";
import { preflightIn } from "../speed/contenders.ts";
import { dress } from "../speed/dress.ts";
import { withHistory } from "../speed/load.ts";
import { runtimes } from "../speed/runtime.ts";

const [nodes, pods, mostMegabytes] = [2000, 150_000, 1200];

/** The objects and stats of `npm run bench`, each dressed only as it is read. */
function dressedSource() {
  const cluster = largeCluster(nodes, pods, { now: Date.now() });
  cluster.objects = [...withHistory(cluster.objects)];
  for (const { metadata: podRef, spec } of cluster.all("Pod"))
    cluster.kubelets[spec.nodeName].stats.pods.push({ podRef, "ephemeral-storage": { usedBytes: 1e6 } });
  const [source, createdAt] = [sourceOf(cluster), cluster.ago(24 * 60)];
  function read(resource) {
    if (cluster.all(resource.kind).length < nodes || resource.group.includes(".")) return source.read(resource);
    const schema = z.compile(resource.schema);
    let last;
    const parse = (object) => (last = withPartsOf(last, schema.parse(dress(object, createdAt))));
    return source.read({ ...resource, schema: { parse } });
  }
  return { ...source, read };
}

const workspace = new Workspace("bench");
try {
  const runtime = runtimes.release(workspace);
  const file = workspace.path("capture.gz");
  const inputs = new Set([...Object.keys(resources), "kubelets"]);
  const recording = await record(dressedSource(), { inputs, target: {} });
  await pipeline(captureText(recording), createGzip({ level: 1 }), createWriteStream(file));
  const { argv, isDone } = preflightIn(runtime, "--from", file, "--skip", "payload");
  const options = { env: { HOME: workspace.dir }, deadlineMs: 600_000 };
  const result = await run(["time", "--format", "%e %U %S %M", ...argv()], options);
  if (!isDone(result))
    throw new Error(`It did not do the whole work:\n${result.stdout.slice(0, 9000)}${result.stderr}`);
  const [seconds, user, system, kibibytes] = result.stderr.trim().split("\n").at(-1).split(" ").map(Number);
  const megabytes = Math.round((kibibytes * 1024) / 1e6);
  console.log(
    `${nodes} nodes and ${pods} pods in ${Math.round(statSync(file).size / 1e6)} MB, judged by ${runtime.name}`,
  );
  console.log(`${seconds} s, ${(user + system).toFixed(1)} s of CPU, load average ${loadavg()[0].toFixed(1)}`);
  console.log(`${megabytes} MB (target: under ${mostMegabytes})`);
  if (megabytes >= mostMegabytes) process.exitCode = 1;
} finally {
  await workspace.stop();
}
