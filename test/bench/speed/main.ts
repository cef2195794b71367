// npm run bench: the plugin beside its baselines, on a real API server. It exits 1 if a target is missed.
import { statSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { parseArgs } from "node:util";
import { Workspace } from "../../lab/workspace.ts";
import { startUpRow } from "../startup/measure.ts";
import { curl, ocGetPods, preflightIn, status } from "./contenders.ts";
import { startLoadedLab } from "./load.ts";
import { race, tableOf } from "./race.ts";
import { startReleases } from "./release.ts";
import { runtimes } from "./runtime.ts";
import { startSlowLink } from "./slow-link.ts";
import { watchRow } from "./watch.ts";

const workspace = new Workspace("bench");
const ratio = (ours, theirs) => (ours / theirs).toFixed(2);

function once(make) {
  let made;
  return () => (made ??= make());
}

const runtime = once(() => runtimes[values.runtime](workspace));
const preflight = (...args) => preflightIn(runtime(), ...args);
const releases = once(() => startReleases(workspace));

/** One lab at a time, since an idle one takes memory and time too. */
let current;
async function labOf(nodes, pods, { apiServerFlags, withRelease = true } = {}) {
  if (current?.pods === pods) return current.lab;
  await current?.lab.stop();
  const release = withRelease ? await releases() : undefined;
  const size = { nodes: Math.max(6, Math.round(nodes * flags.scale)), pods: Math.round(pods * flags.scale) };
  const startedAt = Date.now();
  current = { pods, lab: await startLoadedLab({ ...size, release, apiServerFlags }) };
  console.error(`Loaded ${size.nodes} nodes and ${size.pods} pods in ${Math.round((Date.now() - startedAt) / 1000)} s`);
  return current.lab;
}

/** Its cache would not fit in memory, and pages come from etcd in any case. */
const limitLab = () => labOf(2000, 150_000, { apiServerFlags: ["--watch-cache=false"] });

const largeRace = once(async () => {
  const lab = await labOf(500, 30_000);
  const contenders = [preflight(), preflight("--skip", "payload"), curl(lab), ocGetPods(30_000 * flags.scale)];
  return race(lab, contenders, flags.runs);
});

/** In the order that loads each cluster once. The watch changes its cluster, so it follows the others that use it. */
const rows = {
  startup: ["`--help` and completion", () => startUpRow()],
  latency: [
    "Six nodes and 300 pods, 100 ms away",
    async () => {
      const lab = await labOf(6, 300, { withRelease: false });
      const KUBECONFIG = lab.kubeconfig("preflight", { cluster: { server: await startSlowLink(lab, 100) } });
      const [ours] = await race(lab, [preflight("--skip", "payload")], flags.runs, { KUBECONFIG });
      return { lines: [...tableOf([ours]), "Target: under 2 s."], met: ours.seconds < 2 };
    },
  ],
  growth: [
    "From 50 nodes and 3,000 pods to ten times as many",
    async () => {
      const [small] = await race(await labOf(50, 3000), [preflight()], flags.runs);
      const [large] = await largeRace();
      const verdict = `${ratio(large.seconds, small.seconds)} times the time and ${ratio(large.megabytes, small.megabytes)} times the memory (target: at most 10).`;
      return {
        lines: [...tableOf([small, large]), verdict],
        met: large.seconds <= 10 * small.seconds && large.megabytes <= 10 * small.megabytes,
      };
    },
  ],
  large: [
    "500 nodes and 30,000 pods",
    async () => {
      const results = await largeRace();
      const [ours, withoutPayload, bytes, oc] = results;
      const lines = [
        ...tableOf(results),
        `All checks: ${ratio(ours.seconds, oc.seconds)} of oc's time (target: at most a third), in ${Math.round(ours.megabytes)} MB (target: at most 400).`,
        `Without the payload, which curl does not fetch: ${ratio(withoutPayload.seconds, bytes.seconds)} times curl's time (aim: 2).`,
      ];
      return { lines, met: ours.seconds <= oc.seconds / 3 && ours.megabytes <= 400 };
    },
  ],
  status: [
    "`status`, 500 nodes and 30,000 pods",
    async () => {
      const contenders = [status(runtime(), 500 * flags.scale), ocGetPods(30_000 * flags.scale)];
      const [ours, oc] = await race(await labOf(500, 30_000), contenders, flags.runs);
      const verdict = `${ratio(ours.seconds, oc.seconds)} of oc's time (target: at most a tenth).`;
      return { lines: [...tableOf([ours, oc]), verdict], met: ours.seconds <= oc.seconds / 10 };
    },
  ],
  watch: ["`--watch`, 500 nodes and 30,000 pods", async () => watchRow(await labOf(500, 30_000), flags.minutes)],
  limit: [
    "2,000 nodes and 150,000 pods",
    async () => {
      const lab = await limitLab();
      const [ours] = await race(lab, [preflight()], Math.min(3, flags.runs));
      return { lines: [...tableOf([ours]), "Target: under 1,500 MB."], met: ours.megabytes < 1500 };
    },
  ],
  capture: [
    "A capture of 2,000 nodes and 150,000 pods",
    async () => {
      const lab = await limitLab();
      const file = workspace.path("capture.gz");
      const contenders = [preflight("capture", file, "--judge"), preflight("--from", file)];
      const named = contenders.map((one) => ({ ...one, name: one.name.replace(file, "FILE") }));
      const results = await race(lab, named, Math.min(3, flags.runs));
      const size = `The file has ${(statSync(file).size / 1e6).toFixed(1)} MB. Target: judged with no API request, in under 1,200 MB.`;
      return { lines: [...tableOf(results), size], met: results[1].requests === 0 && results[1].megabytes < 1200 };
    },
  ],
};

const defaults = { rows: Object.keys(rows).join(), runs: "5", minutes: "21", scale: "1", runtime: "release" };
const { values } = parseArgs({
  options: Object.fromEntries(
    Object.entries(defaults).map(([name, value]) => [name, { type: "string", default: value }]),
  ),
});
const chosen = values.rows.split(",");
const flags = { runs: Number(values.runs), minutes: Number(values.minutes), scale: Number(values.scale) };
const isKnown = chosen.every((row) => row in rows) && values.runtime in runtimes;
if (!isKnown || !Object.values(flags).every((value) => value > 0)) {
  console.error(`--runtime takes ${Object.keys(runtimes).join(" or ")}.`);
  console.error(`--rows takes some of ${defaults.rows}. --runs, --minutes and --scale take a positive number.`);
  process.exit(1);
}

console.log(`${cpus().length} × ${cpus()[0]?.model}, ${runtime().name}, load ${loadavg()[0].toFixed(1)}`);
console.log(`Medians of ${flags.runs} runs${flags.scale === 1 ? "" : `, at ${flags.scale} of the stated sizes`}`);
try {
  for (const [row, [title, measure]] of Object.entries(rows)) {
    if (!chosen.includes(row)) continue;
    const { lines, met } = await measure();
    const load = `Load average afterwards: ${loadavg()[0].toFixed(1)}.`;
    console.log(["", `## ${title}: ${met ? "met" : "MISSED"}`, "", ...lines, load].join("\n"));
    if (!met) process.exitCode = 1;
  }
} finally {
  await current?.lab.stop();
  await workspace.stop();
}
