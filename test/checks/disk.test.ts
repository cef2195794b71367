import { describe, expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { withImages } from "../fixtures/images.ts";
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
  cluster.node("master-0").status.images = [];
  expect((await judge(cluster)).status).toBe("unknown");
});

describe("on CRI-O", () => {
  const times = (amount, gigabytes) => Array(amount).fill(gigabytes);
  function withStore(kubeletVersion, headroom, images) {
    const cluster = new Cluster();
    cluster.node("worker-0").status.nodeInfo.kubeletVersion = kubeletVersion;
    withImages(cluster, "worker-0", { headroom, ...images });
    return cluster;
  }
  const outcome = async (cluster, options) => {
    const { status, findings } = await judge(cluster, options);
    return [status, ...findings.map(({ code }) => code.split("/")[1])].join(" ");
  };
  const [summing, later] = ["v1.30.7", "v1.31.4"];
  const full = times(50, 0.6);

  it.each([
    ["all in use", summing, 2, { used: times(36, 0.6) }, "block no-room"],
    ["all in use", later, 2, { used: times(36, 0.6) }, "block no-room"],
    ["much unused", summing, 4, { used: times(30, 0.6), unused: times(5, 2.5) }, "pass needs-collection"],
    ["much unused", later, 4, { used: times(30, 0.6), unused: times(5, 2.5) }, "pass needs-collection"],
    ["unused ones that are mostly one base", summing, 2, { used: [1], unused: times(30, 0.5) }, "block no-room"],
    ["a full list that the sum shows to be whole", summing, 8, { used: full }, "block no-room"],
    ["a full list, and more in the sum", summing, 1, { used: full, unused: times(40, 0.5) }, "warn tight"],
    ["a full list, within the allowance", later, 4, { used: full }, "warn tight"],
    ["a full list, beyond the allowance", later, 2, { used: full }, "block no-room"],
    ["a full list, of an unknown kubelet", "", 8, { used: full }, "warn tight"],
    ["a full list, and room", later, 12, { used: full }, "pass"],
    ["no list", summing, 2, {}, "unknown tight"],
    ["no list", later, 2, {}, "unknown tight"],
    ["no list, and room", later, 12, {}, "pass"],
  ])("%s, on kubelet %s with %d GB of headroom", async (_, version, headroom, images, expected) => {
    expect(await outcome(withStore(version, headroom, images))).toBe(expected);
  });

  it("gives both ends of what collection could free", async () => {
    const [{ message, evidence }] = (await judge(withStore(later, 4, { used: times(49, 0.6), unused: [2] }))).findings;
    expect(message).toContain("could free 2.0 GB to 8.0 GB");
    expect(evidence).toMatchObject({ reclaimable: 2 * GB, reclaimableHigh: 8 * GB });
  });

  it.each([
    [10, 10, "warn tight"],
    [-1, 50, "block no-room"],
  ])("goes by a nodeStatusMaxImages of %d", async (nodeStatusMaxImages, listed, expected) => {
    const cluster = withStore(later, 8, { used: times(listed, 0.6) });
    Object.assign(cluster.kubelets["worker-0"].configz.kubeletconfig, { nodeStatusMaxImages });
    expect(await outcome(cluster)).toBe(expected);
  });

  it("knows an image that is listed under its mirror's name", async () => {
    const cluster = withStore(later, 2, { used: times(6, 3) });
    for (const { names } of cluster.node("worker-0").status.images) names[0] = `mirror.${names[0]}`;
    expect(await outcome(cluster)).toBe("block no-room");
  });

  it("frees nothing on the root filesystem when images have their own", async () => {
    const cluster = withStore(later, 4, { unused: times(5, 3) });
    Object.assign(cluster.kubelets["worker-0"].stats.node.fs, { capacityBytes: 40 * GB, availableBytes: 5 * GB });
    expect((await judge(cluster)).findings.map(({ id }) => id).sort()).toEqual([
      "disk/needs-collection:Node/worker-0:imagefs",
      "disk/no-room:Node/worker-0:nodefs",
    ]);
  });

  it("allows that the running update has pulled images too small to be listed", async () => {
    const cluster = withStore(summing, 3, { used: times(50, 0.7) });
    cluster.startUpdate("4.18.10", 40);
    expect(await outcome(cluster)).toBe("block no-room");
    const containers = times(20).map((_, index) => ({ name: `c${index}`, image: `registry.invalid/new:${index}` }));
    const metadata = { creationTimestamp: cluster.ago(10) };
    cluster.addPod("openshift-dns/new", "worker-0", { metadata, spec: { containers } });
    expect(await outcome(cluster)).toBe("warn tight");
  });
});

it("names kubelets that failed alike in one gap, whatever their errors' words", async () => {
  const failing = (node, reason, refusedWith) => ({
    node,
    refusedWith,
    shortfall: { reason, remedy: "", failed: true },
  });
  const items = [
    failing("worker-0", "ip-a", 503),
    failing("worker-1", "ip-b", 503),
    failing("worker-2", "denied", 403),
  ];
  const { gaps } = await judge(new Cluster(), { inputs: { kubelets: { input: "nodes/proxy", items } } });
  expect(gaps.map(({ reason }) => reason)).toEqual(
    expect.arrayContaining(["ip-a, for worker-0 and worker-1", "denied, for worker-2"]),
  );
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
