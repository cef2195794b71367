// npm run bench:watch: how promptly the guard pauses, and whether its memory stays flat, under steady pod churn.

import { cpus, loadavg } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { startLive } from "../../fixtures/live.ts";
import { midUpgrade } from "../../fixtures/mid-upgrade.ts";
import { Watcher } from "../../fixtures/watcher.ts";
import { ClusterView } from "../../lab/stand-ins/view.ts";
import { median } from "../median.ts";
import { memoryProbeFlags, readMemory } from "./memory.ts";

const defaults = { minutes: 10, rounds: 10, workers: 20, pods: 1000, churn: 10 };
const { values } = parseArgs({
  options: Object.fromEntries(Object.keys(defaults).map((name) => [name, { type: "string" }])),
});
const flags = {
  ...defaults,
  ...Object.fromEntries(Object.entries(values).map(([name, text]) => [name, Number(text)])),
};
if (!Object.values(flags).every((value) => value > 0)) throw new Error("Every flag takes a positive number");

const graceMs = 2000;
const targets = { lateMs: 1000, growth: 0.1 };
const samples = 12;

const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;

const cluster = midUpgrade({ workers: flags.workers });
let podsMade = 0;
/** No name comes twice, so whatever is kept by name shows as growth. */
function newPod() {
  const index = podsMade++;
  const metadata = { creationTimestamp: undefined, labels: { app: `app-${index}` } };
  const pod = cluster.addPod(`shop-${index % 10}/app-${index}`, `worker-${index % flags.workers}`, { metadata });
  cluster.objects.pop();
  return pod;
}

function startChurn(lab, view, pods) {
  const life = view.newLifetime();
  life.spawn(async () => {
    for (let due = performance.now(); ; due += 1000 / flags.churn) {
      await life.sleep(Math.max(0, due - performance.now()));
      pods.push(newPod());
      await Promise.all([lab.apply(pods.at(-1)), lab.remove(pods.shift())]);
    }
  });
}

/** From just before the hazard is written until the pause is seen on a watch, less the holding time. */
async function lateness(lab, view) {
  let changedAt;
  view.pools.onChange((before, after) => {
    if (Boolean(before?.spec.paused) !== Boolean(after?.spec.paused)) changedAt = performance.now();
  });
  async function press(status) {
    const node = cluster.set(cluster.node("worker-0"), "DiskPressure", status, { minutes: 0 });
    const startedAt = performance.now();
    changedAt = undefined;
    await lab.patch(node, { status: { conditions: node.status.conditions } }, "status");
    return (await lab.waitFor("the guard's write", () => changedAt)) - startedAt - graceMs;
  }
  const late = [];
  for (let round = 0; round < flags.rounds; round++) {
    // Out of step with the guard's own ticks.
    await sleep(500 + Math.random() * 500);
    late.push(await press("True"));
    await press("False");
  }
  return late;
}

async function heapOverTime(watcher) {
  const heaps = [];
  for (let sample = 1; sample <= samples; sample++) {
    await sleep((flags.minutes * 60_000) / samples);
    const { heapUsed, rss } = await readMemory(watcher);
    heaps.push(heapUsed);
    const minutes = ((sample * flags.minutes) / samples).toFixed(1);
    console.log(
      `${minutes} min: ${podsMade - flags.pods} pods replaced, live heap ${megabytes(heapUsed)}, resident ${megabytes(rss)}`,
    );
  }
  return heaps;
}

const lab = await startLive();
try {
  await lab.load(cluster);
  const pods = Array.from({ length: flags.pods }, newPod);
  await lab.apply(pods);
  const view = await ClusterView.open(lab);
  const watcher = new Watcher(
    lab.kubeconfig("preflight"),
    ["--skip", "payload", "--auto-pause", "--grace", `${graceMs}ms`],
    memoryProbeFlags,
  );
  lab.onStop(() => watcher.stop());
  await watcher.sees("started");
  startChurn(lab, view, pods);
  console.log(`${cpus().length} x ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}; ${JSON.stringify(flags)}`);

  const late = await lateness(lab, view);
  const worst = Math.max(...late);
  console.log(
    `Pause after its holding time: median ${median(late).toFixed(0)} ms, worst ${worst.toFixed(0)} ms (target ${targets.lateMs} ms)`,
  );

  // The first third is left to warming up.
  const heaps = await heapOverTime(watcher);
  const [middle, last] = [median(heaps.slice(samples / 3, -samples / 3)), median(heaps.slice(-samples / 3))];
  const growth = last / middle - 1;
  console.log(
    `Live heap, middle third to last: ${megabytes(middle)} to ${megabytes(last)}, ${(growth * 100).toFixed(1)}% (target under ${targets.growth * 100}%)`,
  );
  process.exitCode = worst <= targets.lateMs && growth < targets.growth ? 0 : 1;
} finally {
  await lab.stop();
}
