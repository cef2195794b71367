// Windows and soaks through the whole guard, beside hazards and people.
import { describe, expect, it } from "vitest";
import { pausing } from "../../../src/cli/run/pause.ts";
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

  it("pauses again after the last release's resume, which records no override of a window", async () => {
    const cluster = workersLeft();
    const watch = guarding(cluster, { windowEnd: closingIn(cluster, 10) });
    await watch.pass();
    const annotations = { "upgrade-preflight/paused": null, "upgrade-preflight/overridden": null };
    applyPatch(cluster.pool("worker"), { metadata: { annotations }, spec: { paused: false } });
    expect(await watch.pass(0.5)).toEqual(["worker"]);
    expect(story(watch)).toEqual(["paused window", "resumed window", "paused window"]);
  });

  it("ends with the window if the pause command has stopped the pool, but not for another's pause", async () => {
    async function endingAfter(pause) {
      const cluster = workersLeft();
      const watch = guarding(cluster, { ...quick, windowEnd: closingIn(cluster, 60) });
      await watch.pass();
      pause(cluster.pool("worker"), cluster.now);
      await lookIn(59, cluster, watch);
      await watch.pass(0.5);
      expect(watch.ending).toBeUndefined();
      await watch.pass(1);
      return watch.ending?.message;
    }
    const byCommand = (pool, now) => applyPatch(pool, pausing(pools.schema.parse(pool), "freeze", now).patch);
    expect(await endingAfter(byCommand)).toMatch(/3 left. The pause command holds worker, which no guard resumes.$/);
    expect(await endingAfter((pool) => setPaused(pool, true, "sriov"))).toBeUndefined();
  });

  it.each([
    ["an earlier end", 5, { settings: { nodeMinutes: { low: 1, high: 1 } } }, "only an --until of"],
    ["no room for a node", 12, {}, "no node would be back by the end, at 15 min a node"],
    ["the pool left out", 240, { guardedPools: ["master"] }, "guard.pools leaves it out"],
  ])("says why a guard with %s does not resume", async (_, minutes, options, why) => {
    const cluster = workersLeft();
    await guarding(cluster, { windowEnd: closingIn(cluster, 10) }).pass();
    const next = guarding(cluster, { ...options, windowEnd: closingIn(cluster, minutes) });
    expect(await next.pass()).toEqual(["worker"]);
    expect(await posted(next)).toContain(why);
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

describe("a node's pace", () => {
  const back = (cluster, name, minutes) => cluster.set(cluster.advance(name, "done"), "Ready", "True", { minutes });
  const cordon = (cluster, name, minutes) => {
    const taint = { key: "node.kubernetes.io/unschedulable", effect: "NoSchedule", timeAdded: cluster.ago(minutes) };
    cluster.advance(name, "draining").spec.taints = [taint];
  };
  /** The reason that a guard gives when it has no time at all. */
  async function allowed(cluster, settings) {
    const watch = guarding(cluster, { settings, autoPause: false, windowEnd: closingIn(cluster, 0) });
    await watch.pass();
    return /, at (.*)\.$/.exec(watch.of("would-pause").at(-1).message)[1];
  }

  it("comes from the cluster's own times, for nodes that were done before the guard began", async () => {
    const cluster = workersLeft();
    expect(await allowed(cluster)).toMatch(/^15 min a node \(as none/);
    for (const [index, minutes] of [50, 42, 30].entries()) back(cluster, `master-${index}`, minutes);
    expect(await allowed(cluster)).toMatch(/^15 min a node \(as measured on the masters/);
    cluster.set(cluster.pool("worker"), "Updated", "False", { minutes: 300 });
    back(cluster, "worker-0", 276);
    expect(await allowed(cluster)).toMatch(/^30 min a node \(by when the last nodes came back/);
    // The hours between these two were a pause.
    back(cluster, "worker-1", 9);
    back(cluster, "worker-2", 5);
    expect(await allowed(cluster)).toMatch(/^5 min a node/);
    cluster.addNode("worker-new", "worker");
    back(cluster, "worker-new", 7).metadata.creationTimestamp = cluster.ago(8);
    expect(await allowed(cluster)).toMatch(/^5 min a node/);
    expect(await allowed(cluster, { nodeMinutes: { low: 0.1, high: 0.1 } })).toBe("6 s a node (as given)");
  });

  it("lifts a pause that was made on the assumed pace, once a master shows that nodes fit", async () => {
    const cluster = new Cluster();
    cluster.startUpdate("4.18.10", 1);
    const watch = guarding(cluster, { windowEnd: closingIn(cluster, 10) });
    expect(await watch.pass()).toEqual(["worker"]);
    cluster.renderConfigs();
    cluster.advance("master-0", "draining");
    await watch.pass();
    cluster.advance("master-0", "done");
    expect(await lookIn(2, cluster, watch)).toEqual([]);
  });

  it("is not the masters' where the pool's own last reboots were slower", async () => {
    const cluster = workersLeft();
    for (const [index, node] of cluster.nodes("worker").entries())
      cluster.set(node, "Ready", "True", { minutes: 1000 - 40 * index });
    for (const [index, minutes] of [20, 15, 10].entries()) back(cluster, `master-${index}`, minutes);
    expect(await allowed(cluster)).toMatch(/^44 min a node/);
  });

  it.each([
    ["is handed on to the next window for a slow node", 80, ["worker"]],
    ["is not handed on for a stalled node", 600, []],
  ])("%s", async (_, minutes, paused) => {
    const cluster = workersLeft();
    cordon(cluster, "worker-1", minutes);
    expect(await guarding(cluster, { windowEnd: closingIn(cluster, 60) }).pass()).toEqual(["worker"]);
    cluster.advance("worker-1", "done").spec.taints = [];
    expect(await guarding(cluster, { windowEnd: closingIn(cluster, 90) }).pass()).toEqual(paused);
  });

  it("is not taken from the rest of an update that had failed", async () => {
    const cluster = workersLeft();
    const watch = guarding(cluster, { windowEnd: closingIn(cluster, 20) });
    await watch.pass();
    cordon(cluster, "worker-1", 40);
    await watch.pass();
    cluster.advance("worker-1", "done").spec.taints = [];
    await lookIn(0.1, cluster, watch);
    expect(await lookIn(6, cluster, watch)).toEqual(["worker"]);
  });

  it("has an application's long grace period added, when its node is next", async () => {
    const cluster = workersLeft();
    for (const [index, node] of cluster.nodes("worker").entries())
      node.metadata.labels["topology.kubernetes.io/zone"] = `zone-${index}`;
    const spec = { terminationGracePeriodSeconds: 3600 };
    cluster.addApp("shop/slow", ["worker-2"], { spec });
    cluster.addApp("openshift-ingress/router", ["worker-1"], { spec });
    cluster.operator("ingress").status.relatedObjects = [
      { group: "", resource: "namespaces", name: "openshift-ingress" },
    ];
    expect(await allowed(cluster)).not.toContain("grace");
    cluster.advance("worker-1", "draining");
    expect(await allowed(cluster)).toMatch(/^15 min a node .*, plus 60 min for a pod's grace period$/);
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

  it("is not spent on a node that takes a config from before the update", async () => {
    const cluster = new Cluster();
    cluster.pool("worker").spec.configuration.name = "rendered-worker-new";
    cluster.set(cluster.pool("worker"), "Updated", "False", { minutes: 30 });
    cluster.advance("worker-0", "draining");
    cluster.startUpdate("4.18.10", 10);
    const watch = guarding(cluster, { soakMs: 30 * minute });
    expect(await watch.pass(0.5)).toEqual([]);
    cluster.renderConfigs();
    cluster.pool("worker").spec.configuration.name = "rendered-worker-newer";
    expect(await watch.pass(0.5)).toEqual([]);
    cluster.advance("worker-0", "done");
    const notes = cluster.advance("worker-1", "draining").metadata.annotations;
    notes["machineconfiguration.openshift.io/desiredConfig"] = "rendered-worker-newer";
    expect(await watch.pass()).toEqual(["worker"]);
    expect(watch.of("paused")[0].message).toContain("once worker-1, and");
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
