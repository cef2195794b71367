import { expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { judgeWith } from "../fixtures/judge.ts";
import { GB, kubelet, mco } from "../fixtures/objects.ts";

const judge = judgeWith("disk");

/** 100 GB with the line at 15, so that `headroom` is easy to choose. */
function withHeadroom(node, headroom, reclaimable = 0) {
  const cluster = new Cluster();
  cluster.fillDisk(node, {
    capacity: 100 * GB,
    used: (85 - headroom) * GB,
    images: (10 + reclaimable) * GB,
    inUse: 10 * GB,
  });
  return cluster;
}

it.each([
  ["worker-0", 12, 0, []],
  ["worker-0", 11.9, 0, ["warning tight worker-0"]],
  ["worker-0", 8.9, 0, ["blocker no-room worker-0"]],
  ["master-0", 12, 0, ["blocker no-room master-0"]],
  ["worker-0", 2, 8, ["warning tight worker-0"]],
  ["worker-0", 2, 11, ["note needs-collection worker-0"]],
  ["worker-0", -1, 30, ["blocker past-eviction-line worker-0"]],
])("%s with %d GB of headroom and %d reclaimable: %j", async (node, headroom, reclaimable, found) => {
  expect((await judge(withHeadroom(node, headroom, reclaimable))).found).toEqual(found);
});

it.each([
  [{ evictionHard: { "nodefs.available": "5%" } }, 15 * GB],
  [{ evictionHard: { "nodefs.available": "5%" }, mergeDefaultEvictionSettings: true }, 5 * GB],
  [{ evictionHard: { "imagefs.available": "16Gi" } }, 20 * GB - 16 * 2 ** 30],
  [{ evictionHard: {}, evictionSoft: { "nodefs.available": "18%" } }, 2 * GB],
])("draws the line by the kubelet's settings %j", async (kubeletconfig, headroom) => {
  const cluster = withHeadroom("master-0", 5);
  cluster.kubelets["master-0"].configz = { kubeletconfig };
  expect((await judge(cluster)).findings[0].evidence.headroom).toBe(headroom);
});

it("judges a separate image filesystem by its own line", async () => {
  const cluster = withHeadroom("worker-0", 4);
  Object.assign(cluster.kubelets["worker-0"].stats.node.fs, { capacityBytes: 40 * GB, availableBytes: 8 * GB });
  expect((await judge(cluster)).findings.map(({ id }) => id)).toEqual(["disk/no-room:Node/worker-0:imagefs"]);
});

it("runs out of inodes as well", async () => {
  const cluster = new Cluster();
  cluster.fillDisk("worker-0", { images: 10 * GB, inodesFree: 3_050_000 });
  expect((await judge(cluster)).findings).toMatchObject([
    { code: "disk/no-room", evidence: { unit: "inodes", headroom: 50_000 } },
  ]);
});

it("needs pods only where collection would decide", async () => {
  const unread = ["pods"];
  expect((await judge(withHeadroom("worker-0", 30), { unread })).status).toBe("pass");
  expect((await judge(withHeadroom("worker-0", 5), { unread })).status).toBe("unknown");
  expect((await judge(withHeadroom("master-0", 1), { unread })).status).toBe("block");
});

it.each([
  ["its settings", (served) => delete served.configz],
  ["its free bytes", ({ stats }) => delete stats.node.fs.availableBytes],
  ["its inodes", ({ stats }) => delete stats.node.runtime.imageFs.inodesFree],
  ["its image filesystem", ({ stats }) => delete stats.node.runtime],
])("is unknown when a kubelet leaves out %s", async (_, drop) => {
  const cluster = new Cluster();
  drop(cluster.kubelets["worker-2"]);
  expect((await judge(cluster)).status).toBe("unknown");
});

it("does not take a node that lists no images for one whose images are all unused", async () => {
  const cluster = new Cluster();
  cluster.kubelets["master-0"] = kubelet("master-0", { capacity: 30 * GB, used: 18 * GB, images: 14 * GB });
  expect((await judge(cluster)).status).toBe("unknown");
});

it("only warns for a paused pool, and passes over a node that has its update", async () => {
  const cluster = withHeadroom("worker-0", 3);
  cluster.pool("worker").spec.paused = true;
  expect((await judge(cluster)).found).toEqual(["warning no-room worker-0"]);
  cluster.startUpdate("4.18.10");
  expect((await judge(cluster)).found).toEqual(["warning no-room worker-0"]);
  cluster.renderConfigs();
  cluster.advance("worker-0", "done");
  expect((await judge(cluster)).found).toEqual([]);
});

it("credits the images that the running update has pulled", async () => {
  const cluster = withHeadroom("master-0", 7);
  cluster.startUpdate("4.18.10", 40);
  expect((await judge(cluster)).status).toBe("block");
  Object.assign(cluster.get("Pod", "uses-images-master-0").metadata, {
    namespace: "openshift-apiserver",
    creationTimestamp: cluster.ago(10),
  });
  expect((await judge(cluster)).status).toBe("pass");
});

it("warns of an OS update that /boot could not hold", async () => {
  const cluster = new Cluster();
  cluster.node("worker-1").metadata.annotations[mco("ostree-finalize-staged-failure")] =
    "Installing kernel: No space left on device";
  expect((await judge(cluster)).found).toEqual(["warning os-update-failed worker-1"]);
});
