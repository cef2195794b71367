// Windows and soaks through the whole guard, beside hazards and people.
import { describe, expect, it } from "vitest";
import { resumption } from "../../../src/cli/run/resume.ts";
import { pools } from "../../../src/cluster/inputs/pools.ts";
import { Alarms } from "../../../src/notify/alarms.ts";
import { Cluster } from "../../fixtures/cluster.ts";
import { applyPatch, complete, finishPool, guarding, rolling, setPaused } from "../../fixtures/guarded.ts";

const minute = 60_000;
const quick = { graceMs: 30_000 };
const closingIn = ({ now }, minutes) => ({ until: now + minutes * minute, label: "the end", isDuration: false });

/** Such as "paused window". */
const story = ({ events }) => events.flatMap(({ type, pool, causes }) => (pool ? [[type, ...causes].join(" ")] : []));
const messagesOf = (watch, code) =>
  watch.of("finding").flatMap(({ finding }) => (finding.code === code ? finding.message : []));

/** Looks once, that much later. */
function lookIn(minutes, cluster, watch) {
  cluster.now += minutes * minute;
  return watch.pass();
}

function workersLeft() {
  const cluster = rolling({ workers: 4 });
  complete(cluster);
  return cluster;
}

function resume(cluster) {
  const pool = cluster.pool("worker");
  applyPatch(pool, resumption(pools.schema.parse(pool), false).patch);
}

async function posted({ events }) {
  const texts = [];
  const alarms = new Alarms(({ text }) => texts.push(text), "prod");
  for (const event of events) alarms.hear(event);
  await new Promise(setImmediate);
  return texts.join("\n");
}

describe("--until", () => {
  it("waits for the node in flight, and its pause is lifted only under a later --until", async () => {
    const cluster = workersLeft();
    const watch = guarding(cluster, { ...quick, windowEnd: closingIn(cluster, 30) });
    await watch.pass();
    cluster.now += 5 * minute;
    await watch.pass();
    cluster.advance("worker-1", "draining");
    expect(await lookIn(9, cluster, watch)).toEqual([]);
    expect(await lookIn(1, cluster, watch)).toEqual(["worker"]);
    await lookIn(16, cluster, watch);
    expect(watch.ending).toBeUndefined();
    expect(await posted(watch)).toMatch(/No further node would be back by the end.*\n.*Warning.*worker-1 in flight/);
    cluster.advance("worker-1", "done");
    await watch.pass(0.5);
    expect(watch.ending).toMatchObject({
      result: "window-closed",
      message: expect.stringContaining("master 3 done, worker 2 done and 2 left."),
    });

    const plain = guarding(cluster, quick);
    expect(await plain.pass(0.5)).toEqual(["worker"]);
    expect(plain.codes()).toEqual(["watch/pause-needs-a-person"]);
    const later = guarding(cluster, { windowEnd: closingIn(cluster, 240) });
    expect(await later.pass()).toEqual([]);
    expect(story(later)).toEqual(["paused window", "resumed window"]);
  });

  it("begins a window at the pace that the last one measured, also after a restart", async () => {
    const cluster = workersLeft();
    const first = guarding(cluster, { windowEnd: closingIn(cluster, 30) });
    await first.pass();
    cluster.advance("worker-1", "draining");
    await first.pass();
    cluster.advance("worker-1", "done");
    await lookIn(4, cluster, first);
    expect(await lookIn(20, cluster, first)).toEqual([]);
    expect(await lookIn(1, cluster, first)).toEqual(["worker"]);
    const windowEnd = closingIn(cluster, 10);
    for (const _ of [1, 2]) expect(await guarding(cluster, { windowEnd }).pass(0.5)).toEqual([]);
    expect(await guarding(cluster, { windowEnd, settings: { nodeMinutes: { low: 9, high: 12 } } }).pass()).toEqual([
      "worker",
    ]);
  });

  it("pauses the workers before they begin, and only warns of the masters", async () => {
    const cluster = new Cluster();
    cluster.startUpdate("4.18.10", 1);
    const watch = guarding(cluster, { ...quick, windowEnd: closingIn(cluster, 30) });
    expect(await watch.pass()).toEqual([]);
    expect(messagesOf(watch, "watch/window-overrun")).toEqual([expect.stringContaining("control plane will go on")]);
    expect(await lookIn(20, cluster, watch)).toEqual(["worker"]);
    await lookIn(1, cluster, watch);
    expect(watch.ending).toBeUndefined();
    await lookIn(9, cluster, watch);
    await lookIn(1, cluster, watch);
    expect(watch.ending.message).toContain("The control plane goes on");
  });

  it("is quiet while there is time, and pauses nothing once the last node is picked", async () => {
    const cluster = rolling({ workers: 2 });
    const roomy = guarding(cluster, { windowEnd: closingIn(cluster, 240) });
    await roomy.pass();
    finishPool(cluster, "master");
    cluster.advance("worker-1", "draining");
    const tight = guarding(cluster, { windowEnd: closingIn(cluster, 5) });
    await tight.pass();
    expect([roomy, tight].flatMap((watch) => [...story(watch), ...watch.codes()])).toEqual([]);
  });

  it("ends with the window, and pauses nothing, if no update was asked for", async () => {
    const cluster = new Cluster();
    const watch = guarding(cluster, { windowEnd: closingIn(cluster, 0.5) });
    expect(await watch.pass(1)).toEqual([]);
    expect(watch.ending.message).toContain("no update has begun");
  });

  it.each([
    ["resume", resume],
    ["a plain unpause", (cluster) => setPaused(cluster.pool("worker"), false, "kubectl-patch")],
  ])("gives way to %s, across a restart too, and goes on guarding", async (_, lift) => {
    const cluster = workersLeft();
    const options = { windowEnd: closingIn(cluster, 10) };
    const watch = guarding(cluster, options);
    await watch.pass();
    lift(cluster);
    expect(await watch.pass(0.5)).toEqual([]);
    expect([story(watch), watch.ending]).toEqual([["paused window", "overridden window"], undefined]);
    const successor = guarding(cluster, options);
    expect(await successor.pass()).toEqual([]);
    expect(successor.codes()).toEqual(["watch/window-overrun"]);
  });

  it("keeps a pause until both the hazard and the window are over", async () => {
    const cluster = workersLeft();
    const pressure = (status) => cluster.set(cluster.node("worker-0"), "DiskPressure", status);
    pressure("True");
    const watch = guarding(cluster, { graceMs: 0, windowEnd: closingIn(cluster, 30) });
    await watch.pass();
    await lookIn(20, cluster, watch);
    pressure("False");
    expect(await watch.pass()).toEqual(["worker"]);
    expect(story(watch)).toEqual(["paused hazard", "pause-changed hazard window", "pause-changed window"]);
    pressure("True");
    const later = guarding(cluster, { ...quick, windowEnd: closingIn(cluster, 240) });
    expect(await later.pass(0.5)).toEqual(["worker"]);
    pressure("False");
    expect(await later.pass(0.5)).toEqual([]);
    expect(story(later)).toEqual(["paused window", "pause-changed hazard", "resumed hazard"]);
  });
});

describe("--soak", () => {
  /** worker-0 is back, with a pod of shop/web on it. */
  async function soaking() {
    const cluster = workersLeft();
    cluster.advance("worker-0", "draining");
    const { pods } = cluster.addApp("shop/web", ["worker-0", "worker-3"]);
    const watch = guarding(cluster, { soakMs: 30 * minute });
    expect(await watch.pass()).toEqual(["worker"]);
    cluster.set(cluster.advance("worker-0", "done"), "Ready", "True", { minutes: 0 });
    return { cluster, watch, pods };
  }

  it("is finished by a guard without the flag, counted anew, and not repeated", async () => {
    const { cluster, watch } = await soaking();
    await watch.pass();
    cluster.now += 20 * minute;
    const successor = guarding(cluster);
    await successor.pass();
    expect(await lookIn(29, cluster, successor)).toEqual(["worker"]);
    expect(await lookIn(1, cluster, successor)).toEqual([]);
    expect([story(successor), successor.codes()]).toEqual([["paused soak", "resumed soak"], []]);
    cluster.advance("worker-1", "draining");
    expect(await guarding(cluster, { soakMs: 30 * minute }).pass()).toEqual([]);
  });

  const crash = { minutes: 0, waiting: "CrashLoopBackOff" };
  it.each([
    ["a pod is unready", ({ cluster, pods }) => cluster.breakPod(pods[0], { minutes: 0 }), "pod shop/web-0 is not"],
    [
      "the node is short of memory",
      ({ cluster }) => cluster.set(cluster.node("worker-0"), "MemoryPressure", "True"),
      "under MemoryPressure",
    ],
    ["the node is deleted", ({ cluster }) => cluster.remove(cluster.node("worker-0")), "node worker-0 is gone"],
    ["a pod has been unready for a day", ({ cluster, pods }) => cluster.breakPod(pods[0])],
    ["a pod crashes on old nodes too", ({ cluster, pods }) => pods.map((pod) => cluster.breakPod(pod, crash))],
  ])("judges it when %s", async (_, harm, trouble) => {
    const soak = await soaking();
    harm(soak);
    await soak.watch.pass();
    expect(await lookIn(30, soak.cluster, soak.watch)).toEqual(trouble ? ["worker"] : []);
    expect(messagesOf(soak.watch, "watch/soak-failing")).toEqual(trouble ? [expect.stringContaining(trouble)] : []);
    if (trouble) expect(await posted(soak.watch)).toContain(trouble);
  });

  it("waits for a pod that starts meanwhile, without counting anew", async () => {
    const { cluster, watch, pods } = await soaking();
    await watch.pass();
    cluster.now += 30 * minute;
    cluster.breakPod(pods[0], { minutes: 0 }).metadata.creationTimestamp = cluster.ago(0);
    expect(await watch.pass()).toEqual(["worker"]);
    cluster.set(pods[0], "Ready", "True", { minutes: 1 });
    expect(await watch.pass()).toEqual([]);
  });

  it("does not count an outage, and takes in a node that slipped through", async () => {
    const { cluster, watch } = await soaking();
    await watch.pass();
    watch.blind(30);
    expect(await watch.pass()).toEqual(["worker"]);
    cluster.advance("worker-1", "draining");
    expect(await lookIn(30, cluster, watch)).toEqual(["worker"]);
    expect(cluster.pool("worker").metadata.annotations["upgrade-preflight/paused"]).toContain("worker-1");
  });

  it("is cut short for good by resume", async () => {
    const { cluster, watch } = await soaking();
    resume(cluster);
    expect(await watch.pass()).toEqual([]);
    expect(story(watch)).toEqual(["paused soak", "overridden soak"]);
  });
});

it("only says what it would pause without --auto-pause", async () => {
  const cluster = workersLeft();
  const watch = guarding(cluster, { autoPause: false, soakMs: minute, windowEnd: closingIn(cluster, 0.5) });
  expect(await watch.pass(1)).toEqual([]);
  expect([story(watch), watch.ending]).toEqual([["would-pause window", "would-pause soak"], undefined]);
});
