import { expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { judgeWith } from "../fixtures/judge.ts";
import { mco } from "../fixtures/objects.ts";

const judge = judgeWith("nodes");

it.each([
  ["Ready", "False", "blocker not-ready"],
  ["NetworkUnavailable", "True", "blocker not-ready"],
  ["DiskPressure", "True", "blocker disk-pressure"],
  ["MemoryPressure", "True", "warning pressure"],
  ["PIDPressure", "True", "warning pressure"],
])("takes %s=%s as a %s", async (type, status, expected) => {
  const cluster = new Cluster();
  cluster.set(cluster.node("worker-1"), type, status);
  expect((await judge(cluster)).found).toEqual([`${expected} worker-1`]);
});

it("reports a silent kubelet once", async () => {
  const cluster = new Cluster();
  for (const type of ["Ready", "DiskPressure", "MemoryPressure"])
    cluster.set(cluster.node("worker-1"), type, "Unknown");
  expect((await judge(cluster)).found).toEqual(["blocker not-ready worker-1"]);
});

it("blocks on a cordon unless the pool is paused", async () => {
  const cluster = new Cluster();
  cluster.node("worker-1").spec.unschedulable = true;
  expect((await judge(cluster)).found).toEqual(["blocker cordoned worker-1"]);
  cluster.pool("worker").spec.paused = true;
  expect((await judge(cluster)).found).toEqual(["warning cordoned worker-1"]);
});

it("gives an updating node its reboot allowance, and no more", async () => {
  const cluster = new Cluster();
  const node = cluster.advance("worker-0", "rebooting");
  expect((await judge(cluster)).found).toEqual([]);
  cluster.set(node, "Ready", "Unknown", { minutes: 31 });
  expect((await judge(cluster)).found).toEqual(["warning not-ready worker-0"]);
  cluster.set(node, "Ready", "Unknown", { minutes: 60 });
  expect((await judge(cluster)).found).toEqual(["blocker not-ready worker-0"]);
});

it("only notes a machine that is still joining", async () => {
  const cluster = new Cluster();
  const node = cluster.set(cluster.addNode("worker-9"), "Ready", "False", { minutes: 1 });
  Object.assign(node.metadata, { annotations: {}, creationTimestamp: cluster.ago(2) });
  expect((await judge(cluster)).found).toEqual(["note not-ready worker-9"]);
});

it("blocks on a drifted node, even in a paused pool", async () => {
  const cluster = new Cluster();
  cluster.pool("worker").spec.paused = true;
  Object.assign(cluster.node("worker-2").metadata.annotations, {
    [mco("state")]: "Degraded",
    [mco("reason")]: "content mismatch for /etc/chrony.conf",
  });
  const { found, findings } = await judge(cluster);
  expect(found).toEqual(["blocker degraded worker-2"]);
  expect(findings[0].message).toContain("/etc/chrony.conf");
});

it.each([
  ["4.18.9", "v1.30.1", "4.19.3", "block"],
  ["4.18.9", "v1.30.1", "4.18.10", "pass"],
  ["4.19.9", "v1.31.1", "4.20.3", "pass"],
  ["4.19.9", "v1.30.1", "4.19.10", "warn"],
  ["4.22.9", "v1.34.1", "5.0.0", "block"],
])("on %s with a kubelet at %s, going to %s is a %s", async (version, kubeletVersion, target, status) => {
  const cluster = new Cluster({ version });
  cluster.node("worker-0").status.nodeInfo.kubeletVersion = kubeletVersion;
  expect((await judge(cluster, { target: { version: target } })).status).toBe(status);
});

it("passes without a kubelet version, but not without a Ready condition", async () => {
  const cluster = new Cluster();
  delete cluster.node("worker-0").status.nodeInfo;
  expect(await judge(cluster)).toMatchObject({ status: "pass", gaps: [{ decisive: false }] });
  delete cluster.node("worker-0").status;
  expect((await judge(cluster)).status).toBe("unknown");
});

it.each([
  [59, []],
  [119, ["warning update-stuck worker-0"]],
  [120, ["blocker update-stuck worker-0"]],
])("excuses a node that was cordoned for its update %i min ago: %j", async (minutes, found) => {
  const cluster = new Cluster();
  cluster.advance("worker-0", "draining").spec.taints = [
    { key: "node.kubernetes.io/unschedulable", timeAdded: cluster.ago(minutes) },
  ];
  expect((await judge(cluster)).found).toEqual(found);
});

it("dates a node that was picked and never started by its pool's silence", async () => {
  const cluster = new Cluster();
  cluster.renderConfigs();
  cluster.advance("worker-0", "draining").spec.unschedulable = false;
  expect((await judge(cluster)).found).toEqual([]);
  cluster.set(cluster.pool("worker"), "Updated", "False", { minutes: 600 });
  expect((await judge(cluster)).found).toEqual(["blocker update-stuck worker-0"]);
});
