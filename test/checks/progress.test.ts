// One judgement, reported by three checks.
import { describe, expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { setPaused } from "../fixtures/guarded.ts";
import { report } from "../fixtures/judge.ts";
import { awaiting, cordon, pause, pick, roll } from "../fixtures/stalls.ts";

async function stalls(cluster, options) {
  const { checks } = await report(cluster, options);
  return checks.flatMap(({ id, findings, gaps }) => [
    ...findings
      .filter(({ code }) => /update-stuck|not-ready/.test(code))
      .map(({ severity, objects }) => `${severity} ${objects[0].name}`),
    ...gaps.filter(({ reason }) => reason.includes("progress")).map(() => `unknown ${id}`),
  ]);
}

describe("the operators' turn", () => {
  it.each([
    ["ingress", 59, {}, []],
    ["ingress", 60, {}, ["blocker ingress"]],
    ["ingress", 300, { shape: "hosted" }, ["blocker ingress"]],
    ["etcd", 89, {}, []],
    ["etcd", 90, {}, ["blocker etcd"]],
    ["etcd", 60, { shape: "single-node" }, ["blocker etcd"]],
    ["network", 120, { shape: "compact" }, ["blocker network"]],
    ["network", 120, { workers: 120 }, []],
    ["network", 200, { workers: 400 }, []],
    ["network", 240, { workers: 400 }, ["blocker network"]],
    ["machine-config", 120, {}, ["blocker machine-config"]],
  ])("waits on %s for %i min in %j: %j", async (name, minutes, shape, expected) => {
    expect(await stalls(awaiting([name, "machine-config"], minutes, shape))).toEqual(expected);
  });

  it("blames the cluster-version operator where no operator has begun", async () => {
    const cluster = new Cluster();
    cluster.startUpdate("4.18.10", 70);
    expect(await stalls(cluster)).toEqual(["blocker version"]);
    cluster.set(cluster.operator("etcd"), "Progressing", "True", { minutes: 10 });
    expect(await stalls(cluster)).toEqual([]);
  });

  it("takes no flapping operator for progress", async () => {
    const cluster = awaiting(["etcd", "network", "machine-config"], 400);
    cluster.set(cluster.operator("network"), "Progressing", "True", { minutes: 2 });
    cluster.set(cluster.operator("ingress"), "Progressing", "False", { minutes: 2 });
    expect(await stalls(cluster)).toEqual(["blocker etcd"]);
    cluster.set(cluster.operator("etcd"), "Progressing", "True", { minutes: 2 });
    expect(await stalls(cluster)).toEqual([]);
    cluster.set(cluster.version, "Failing", "Unknown", { minutes: 370, message: "waiting on etcd over 30 minutes" });
    expect(await stalls(cluster)).toEqual(["blocker etcd"]);
  });

  it.each([
    ["has been Progressing for 3 h", "True", 180, ["blocker network"]],
    ["has been Progressing for 100 min", "True", 100, []],
    ["has not begun in 6 h", "False", 360, ["blocker network"]],
  ])("judges an operator that %s, while certificates rotate", async (_, status, minutes, expected) => {
    const cluster = awaiting(["network", "machine-config"], minutes);
    cluster.set(cluster.operator("network"), "Progressing", status, { minutes });
    cluster.set(cluster.operator("kube-apiserver"), "Progressing", "False", { minutes: 5 });
    expect(await stalls(cluster)).toEqual(expected);
  });

  it("late in an update, takes only an operator's arrival for progress, not its coming to rest", async () => {
    const cluster = new Cluster();
    cluster.startUpdate("4.18.10", 1440);
    cluster.set(cluster.operator("kube-apiserver"), "Progressing", "False", { minutes: 10 });
    expect(await stalls(cluster)).toEqual(["blocker version"]);
    cluster.operator("kube-apiserver").status.versions[0].version = "4.18.10";
    expect(await stalls(cluster)).toEqual([]);
  });

  it("folds the stall under the operator's fault, where it reports one", async () => {
    const cluster = awaiting(["ingress", "machine-config"], 200);
    cluster.set(cluster.operator("ingress"), "Degraded", "True", { minutes: 190 });
    const findings = (await report(cluster)).checks.flatMap((check) => check.findings);
    expect(findings.find(({ code }) => code === "cluster-version/update-stuck").causedBy).toEqual([
      "operators/degraded:ClusterOperator/ingress",
    ]);
  });

  it("leaves machine-config its masters' time, and no more", async () => {
    const cluster = roll(awaiting(["machine-config"], 300), "master", 290, { "master-0": 150, "master-1": 40 });
    cordon(cluster, "master-2", "rebooting", 39);
    expect(await stalls(cluster)).toEqual([]);
    cluster.set(cluster.advance("master-2", "done"), "Ready", "True");
    cluster.pool("master").status.configuration.name = "rendered-master-new";
    cluster.set(cluster.pool("master"), "Updated", "True", { minutes: 100 });
    expect(await stalls(cluster)).toEqual(["blocker machine-config"]);
    expect(await stalls(cluster, { unread: ["machineconfigpools"] })).toEqual(["unknown cluster-version"]);
  });

  it("cannot tell without a timestamp", async () => {
    const cluster = new Cluster();
    cluster.startUpdate("4.18.10");
    delete cluster.version.status.history[0].startedTime;
    expect(await stalls(cluster)).toEqual([]);
    for (const condition of cluster.version.status.conditions) delete condition.lastTransitionTime;
    expect(await stalls(cluster)).toEqual(["unknown cluster-version"]);
  });

  it("does not wait for ever for a release to load", async () => {
    const cluster = new Cluster();
    cluster.version.spec.desiredUpdate = cluster.version.status.availableUpdates[0];
    cluster.set(cluster.version, "ReleaseAccepted", "Unknown", { minutes: 3 });
    expect(await stalls(cluster)).toEqual([]);
    cluster.set(cluster.version, "ReleaseAccepted", "Unknown", { minutes: 90 });
    expect(await stalls(cluster)).toEqual(["blocker version"]);
  });
});

describe("a pool's rollout, with no update of the version", () => {
  const rolling = (returned, options) => roll(new Cluster(options), "worker", 600, { "worker-0": returned });

  it.each([
    [29, []],
    [59, ["warning worker"]],
    [60, ["blocker worker"]],
  ])("has picked no node for %i min: %j", async (minutes, expected) => {
    expect(await stalls(rolling(minutes))).toEqual(expected);
  });

  it("takes neither a new node nor one that flaps for progress", async () => {
    const cluster = rolling(500);
    cluster.addNode("worker-9").metadata.creationTimestamp = cluster.ago(15);
    for (const node of [cluster.advance("worker-9", "done"), cluster.node("worker-2")])
      cluster.set(node, "Ready", "True", { minutes: 10 });
    expect(await stalls(cluster)).toEqual(["blocker worker"]);
  });

  it("allows for nodes that took their config without a reboot", async () => {
    const cluster = roll(new Cluster({ workers: 40 }), "worker", 150);
    for (let index = 0; index < 30; index++) cluster.advance(`worker-${index}`, "done");
    expect(await stalls(cluster)).toEqual([]);
    pick(cluster, "worker-30");
    expect(await stalls(cluster)).toEqual([]);
  });

  it("does not count a pause, whoever asks", async () => {
    const cluster = rolling(500);
    const pool = pause(cluster, "worker", 490);
    expect(await stalls(cluster)).toEqual([]);
    expect(await stalls(cluster, { target: { pools: ["worker"] } })).toEqual([]);
    setPaused(pool, false, "kubectl-patch");
    expect(await stalls(cluster)).toEqual(["warning worker", "unknown pools"]);
    cluster.set(pool, "Updating", "True", { minutes: 0 });
    expect(await stalls(cluster)).toEqual([]);
  });

  it.each([
    [29, []],
    [45, ["warning worker-1"]],
    [60, ["blocker worker-1"]],
  ])("has had a node down for %i min: %j", async (minutes, expected) => {
    const cluster = rolling(70);
    cluster.set(cordon(cluster, "worker-1", "rebooting", 69), "Ready", "Unknown", { minutes });
    expect(await stalls(cluster)).toEqual(expected);
  });

  it("counts a node's return from its reboot, after a long drain", async () => {
    const cluster = rolling(131);
    const node = cordon(cluster, "worker-1", "rebooting", 130);
    cluster.set(node, "Ready", "True", { minutes: 1 });
    expect(await stalls(cluster)).toEqual([]);
    cluster.set(node, "Ready", "True");
    expect(await stalls(cluster)).toEqual(["blocker worker-1"]);
    expect(await stalls(cluster, { settings: { nodeMinutes: { low: 60, high: 90 } } })).toEqual(["warning worker-1"]);
    expect(await stalls(cluster, { settings: { nodeMinutes: { low: 60, high: 140 } } })).toEqual([]);
  });

  it.each([
    [50, []],
    [200, ["blocker master-0"]],
  ])("dates a single node, which is never cordoned, by its pool (%i min)", async (minutes, expected) => {
    const cluster = roll(new Cluster({ shape: "single-node" }), "master", minutes);
    pick(cluster, "master-0");
    expect(await stalls(cluster)).toEqual(expected);
  });
});
