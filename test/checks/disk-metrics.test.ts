import { describe, expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { withImages } from "../fixtures/images.ts";
import { judgeWith } from "../fixtures/judge.ts";
import { monitoringOf } from "../fixtures/monitoring.ts";
import { GB, object } from "../fixtures/objects.ts";

const judge = judgeWith("disk");
const free = (gigabytes) => ({ availableBytes: gigabytes * GB });
const withMounts = (changes, { cluster = new Cluster(), unread } = {}) =>
  judge(cluster, { unread, inputs: monitoringOf(cluster, { mounts: { "worker-0": changes } }) });

describe("without nodes/proxy", () => {
  const blind = (changes, cluster, more = []) => withMounts(changes, { cluster, unread: ["kubelets", ...more] });

  it("passes on Prometheus' figures, whose root is a full composefs, and says where they are from", async () => {
    expect(await blind({})).toMatchObject({
      status: "pass",
      found: [],
      summary: expect.stringContaining("Prometheus"),
    });
  });

  it.each([
    ["room for the high end", { "/var": free(27) }, "pass", []],
    ["past the 15% line", { "/var": free(14) }, "block", ["blocker past-eviction-line worker-0"]],
    ["out of inodes", { "/var": { inodesFree: 1e6 } }, "block", ["blocker past-eviction-line worker-0"]],
    [
      "a full image disk",
      { "/var/lib/containers": { device: "/dev/sdb", ...free(10) } },
      "block",
      ["blocker past-eviction-line worker-0"],
    ],
    ["one plain root", { "/": { fstype: "xfs", capacityBytes: 100 * GB, ...free(60) }, "/var": null }, "pass", []],
    ["no series", null, "unknown", []],
    ["only the composefs root", { "/var": null }, "unknown", []],
    ["old samples", { "/var": { ageSeconds: 200 } }, "unknown", []],
    ["samples of no known age", { "/var": { ageSeconds: undefined } }, "unknown", []],
    ["no inode figures", { "/var": { inodesFree: undefined } }, "unknown", []],
    ["an image disk that was not measured", { "/var/lib/containers": { availableBytes: undefined } }, "unknown", []],
  ])("a node with %s", async (_, changes, status, found) => {
    expect(await blind(changes)).toMatchObject({ status, found });
  });

  it("blocks when the node's whole image list shows that nothing can be collected", async () => {
    const cluster = new Cluster();
    cluster.fillDisk("worker-0", { images: 10 * GB });
    expect((await blind({ "/var": free(20) }, cluster)).found).toEqual(["blocker no-room worker-0"]);
  });

  it.each([
    ["no images listed", "4.18.9", 0, "unknown"],
    ["a full list, and no sum from its kubelet", "4.16.9", 50, "unknown"],
    ["a full list, whose allowance covers the lack", "4.18.9", 50, "warn"],
  ])("does not block a node with %s", async (_, version, listed, status) => {
    const cluster = new Cluster({ version });
    withImages(cluster, "worker-0", { used: Array(listed).fill(0.6) });
    expect(await blind({ "/var": free(20) }, cluster)).toMatchObject({ status, found: ["warning tight worker-0"] });
  });

  function withKubeletConfig(pool, kubeletConfig) {
    const cluster = new Cluster();
    cluster.pool(pool).metadata.labels = { tuned: "yes" };
    cluster.pool(pool).spec.configuration.source = [{ name: `99-${pool}-generated-kubelet` }];
    const spec = { machineConfigPoolSelector: { matchLabels: { tuned: "yes" } }, kubeletConfig };
    cluster.add(object("machineconfiguration.openshift.io/v1", "KubeletConfig", "tuned", { spec }));
    return cluster;
  }

  it.each([
    ["worker", { evictionHard: { "nodefs.available": "35%" } }, 30, "block"],
    ["worker", { evictionSoft: { "imagefs.available": "32Gi" } }, 30, "block"],
    ["worker", { evictionHard: { "nodefs.available": "1%" } }, 14, "pass"],
    ["worker", { maxPods: 500 }, 14, "block"],
    ["master", { evictionHard: { "nodefs.available": "35%" } }, 30, "pass"],
  ])("takes the line from a KubeletConfig: %s %j", async (pool, settings, gigabytes, status) => {
    expect((await blind({ "/var": free(gigabytes) }, withKubeletConfig(pool, settings))).status).toBe(status);
  });

  it("lets a custom pool inherit the workers' line", async () => {
    const cluster = withKubeletConfig("worker", { evictionHard: { "nodefs.available": "35%" } });
    cluster.addPool("infra");
    cluster.node("worker-0").metadata.labels["node-role.kubernetes.io/infra"] = "";
    expect((await blind({ "/var": free(30) }, cluster)).status).toBe("block");
  });

  it("needs the KubeletConfigs only where a pool has one", async () => {
    expect((await blind({}, withKubeletConfig("worker", {}), ["kubeletconfigs"])).status).toBe("unknown");
    expect((await blind({}, new Cluster(), ["kubeletconfigs"])).status).toBe("pass");
  });

  it.each([
    [10, "pass"],
    [35, "block"],
  ])("sees a line of %d GB in what the node withholds from allocatable", async (line, status) => {
    const cluster = new Cluster();
    const { status: own } = cluster.node("worker-0");
    own.capacity = { "ephemeral-storage": `${100 * GB}` };
    own.allocatable = { ...own.allocatable, "ephemeral-storage": `${(100 - line) * GB - 2 ** 30}` };
    expect((await blind({ "/var": free(30) }, cluster)).status).toBe(status);
  });
});

describe("beside the kubelets", () => {
  it("believes a kubelet over Prometheus", async () => {
    expect(await withMounts({ "/var": free(1) })).toMatchObject({ status: "pass", found: [], gaps: [] });
  });

  const ownDisk = { device: "/dev/sdb", capacityBytes: 20 * GB };
  it.each([
    [{ "/boot": free(0.09) }, ["warning boot-tight worker-0"]],
    [{ "/boot": { ...free(0.17), freeBytes: 0.19 * GB } }, []],
    [{ "/boot": { capacityBytes: 1 * GB, ...free(0.4) } }, []],
    [{ "/boot": null }, []],
    [{ "/sysroot": { ...ownDisk, ...free(3) } }, ["blocker sysroot-full worker-0"]],
    [{ "/sysroot": { ...ownDisk, ...free(3.3) } }, []],
    [{ "/sysroot": free(3) }, []],
  ])("%j: %j", async (changes, found) => {
    expect(await withMounts(changes)).toMatchObject({ found, gaps: [] });
  });

  it("only warns of /sysroot in a paused pool, and leaves a node alone that holds two kernels for its update", async () => {
    const paused = new Cluster();
    paused.pool("worker").spec.paused = true;
    const full = { "/sysroot": { ...ownDisk, ...free(1) } };
    expect((await withMounts(full, { cluster: paused })).found).toEqual(["warning sysroot-full worker-0"]);
    const rolling = new Cluster();
    rolling.startUpdate("4.18.10");
    rolling.renderConfigs();
    rolling.advance("worker-0", "rebooting");
    expect((await withMounts({ "/boot": free(0.09) }, { cluster: rolling })).found).toEqual([]);
  });

  it.each([[null], [{ "/boot": { ageSeconds: 200 } }]])(
    "names a node whose /boot was not seen: %j",
    async (changes) => {
      const gaps = [{ decisive: false, reason: expect.stringMatching(/\/boot.*worker-0/) }];
      expect(await withMounts(changes)).toMatchObject({ status: "pass", gaps });
    },
  );
});
