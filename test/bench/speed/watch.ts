// The guard's cost on a large cluster in mid-update, whose pods keep changing.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { advanceToMidUpgrade } from "../../fixtures/mid-upgrade.ts";
import { Watcher } from "../../fixtures/watcher.ts";
import { keyOf, store } from "../../lab/store.ts";
import { median } from "../median.ts";
import { memoryProbeFlags, readMemory } from "../watch/memory.ts";
import { entriesOf } from "./load.ts";

const changesPerSecond = 100;
const batchSize = 10;
const samples = 21;

const replicasIn = (cluster) =>
  cluster.all("Pod").filter(({ metadata }) => metadata.ownerReferences?.[0].kind === "ReplicaSet");

/** Replicas are replaced, ten at a time: successors start, become ready, and the old go. No name comes twice. */
function* changesIn(cluster) {
  const pods = replicasIn(cluster);
  const starting = { phase: "Running", conditions: [{ type: "Ready", status: "False" }] };
  for (let made = 0; ; ) {
    const pairs = Array.from({ length: batchSize }, () => {
      const index = (++made * 7919) % pods.length;
      const old = pods[index];
      const name = `${old.metadata.labels.app}-new-${made}`;
      pods[index] = { ...old, metadata: { ...old.metadata, name, creationTimestamp: new Date().toISOString() } };
      return { old, successor: pods[index] };
    });
    const successors = pairs.map(({ successor }) => successor);
    yield entriesOf(
      cluster,
      successors.map((pod) => ({ ...pod, status: starting })),
    );
    yield entriesOf(cluster, successors);
    yield pairs.map(({ old }) => [keyOf(old)]);
  }
}

function startChurn(lab) {
  const changes = changesIn(lab.cluster);
  const churn = { made: 0, isOver: false };
  const startedAt = performance.now();
  churn.ended = (async () => {
    for (; !churn.isOver; churn.made += batchSize) {
      await sleep(startedAt + (churn.made * 1000) / changesPerSecond - performance.now());
      await store(lab.etcd, changes.next().value);
    }
  })();
  // A failure is met when it is awaited, so that the lab is cleaned up.
  churn.ended.catch(() => {});
  return churn;
}

/** Of all its threads. */
function cpuSecondsOf({ child }) {
  const fields = readFileSync(`/proc/${child.pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

async function startUpdate(lab) {
  const { cluster } = lab;
  advanceToMidUpgrade(cluster);
  await store(lab.etcd, entriesOf(cluster, cluster.all("Node")));
  await lab.apply([cluster.version, cluster.operator("machine-config"), ...cluster.all("MachineConfigPool")]);
}

export async function watchRow(lab, minutes) {
  await startUpdate(lab);
  const watcher = new Watcher(lab.kubeconfig("preflight"), ["--skip", "payload"], memoryProbeFlags);
  lab.onStop(() => watcher.stop());
  await watcher.sees("started");
  const requestsBefore = lab.auditEvents("preflight").length;
  const churn = startChurn(lab);
  const [heaps, residents, settled] = [[], [], []];
  // Three changes replace a pod. One that an event brought is larger than one that was listed.
  const turnover = 3 * replicasIn(lab.cluster).length;
  const spent = { cpu: 0, wall: 0 };
  const startedAt = performance.now();
  for (let sample = 0; sample < samples; sample++) {
    // The collections that the probe forces are left out.
    const [cpu, wall] = [cpuSecondsOf(watcher), performance.now()];
    await Promise.race([sleep((minutes * 60_000) / samples), churn.ended]);
    spent.cpu += cpuSecondsOf(watcher) - cpu;
    spent.wall += (performance.now() - wall) / 1000;
    const { heapUsed, rss } = await readMemory(watcher);
    heaps.push(heapUsed / 1e6);
    if (churn.made >= turnover) settled.push(heapUsed / 1e6);
    residents.push(rss / 1e6);
  }
  const rate = (churn.made * 1000) / (performance.now() - startedAt);
  const requests = lab.auditEvents("preflight").length - requestsBefore;
  churn.isOver = true;
  await Promise.all([churn.ended, watcher.stop()]);

  const cores = spent.cpu / spent.wall;
  const [early, late] = [median(settled.slice(0, 3)), median(settled.slice(-3))];
  const isShown = settled.length >= 6;
  const outages = watcher.all("disconnected").length;
  return {
    lines: [
      `${rate.toFixed(0)} pod changes a second for ${minutes} min: ${cores.toFixed(2)} of a core (target: under 0.25).`,
      isShown
        ? `Live heap once every replica has been replaced, first three readings to last: ${early.toFixed(1)} to ${late.toFixed(1)} MB (target: under 2% more).`
        : "The run is too short to show whether the heap is flat. Raise --minutes.",
      `Heap: ${heaps.map((heap) => heap.toFixed(1)).join(", ")} MB. Resident: ${residents.map(Math.round).join(", ")} MB.`,
      `${(requests / minutes).toFixed(0)} API requests a minute; the view was lost ${outages} times.`,
    ],
    met: cores < 0.25 && isShown && late < 1.02 * early && rate > 0.98 * changesPerSecond && outages === 0,
  };
}
