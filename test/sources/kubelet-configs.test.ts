import { describe, expect, it } from "vitest";
import { kubeletConfig, kubeletStats } from "../../src/cluster/inputs/kubelet.ts";
import { machineConfigPrefix, nodes } from "../../src/cluster/inputs/nodes.ts";
import { configsCompared, KubeletConfigs } from "../../src/sources/live/kubelet-configs.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { kubelet } from "../fixtures/objects.ts";

const settings = (threshold) =>
  kubeletConfig.parse({ kubeletconfig: { evictionHard: { "nodefs.available": threshold } } });
const note = (node, key, value) => Object.assign(node.metadata.annotations, { [machineConfigPrefix + key]: value });

/** The last of 30 workers is changed. Gives those that were asked, and what counts for that one. */
async function read(change = () => {}, answerOf = () => settings("10%")) {
  const cluster = new Cluster({ workers: 30 });
  change(cluster, cluster.node("worker-29"));
  const configs = new KubeletConfigs();
  const asked = [];
  const found = await Promise.all(
    Array.from({ length: 30 }, (_, index) => `worker-${index}`).map((name) =>
      configs.of(nodes.schema.parse(cluster.node(name)), kubeletStats.parse(cluster.kubelets[name].stats), async () => {
        asked.push(name);
        return answerOf(name);
      }),
    ),
  );
  return { asked, last: found.at(-1) };
}

describe("the kubelets' settings", () => {
  it("are asked of a few nodes of a config, if those agree", async () => {
    const { asked, last } = await read();
    expect(asked).toHaveLength(configsCompared);
    expect(last).toEqual(settings("10%"));
  });

  it.each([
    ["differs", settings("30%")],
    ["does not answer", undefined],
  ])("are asked of all if one of those %s", async (_, answer) => {
    const { asked } = await read(undefined, (name) => (name === "worker-3" ? answer : settings("10%")));
    expect(asked).toHaveLength(30);
  });

  it.each([
    ["has used over half of its disk", ({ kubelets }) => (kubelets["worker-29"] = kubelet("w", { used: 61e9 }))],
    ["has used over half of its inodes", ({ kubelets }) => (kubelets["worker-29"] = kubelet("w", { inodesFree: 1 }))],
    ["gave no capacity", ({ kubelets }) => delete kubelets["worker-29"].stats.node.fs.capacityBytes],
    ["is under DiskPressure", (cluster, node) => cluster.set(node, "DiskPressure", "True")],
    ["is being updated", (_, node) => note(node, "desiredConfig", "rendered-worker-next")],
    ["is degraded", (_, node) => note(node, "state", "Degraded")],
    ["runs another config", (_, node) => ["currentConfig", "desiredConfig"].map((key) => note(node, key, "other"))],
    ["runs another kubelet", (_, node) => (node.status.nodeInfo = { kubeletVersion: "v1.2.3" })],
  ])("are asked of a node that %s", async (_, change) => {
    const { asked, last } = await read(change, (name) => settings(name === "worker-29" ? "45%" : "10%"));
    expect(asked).toHaveLength(configsCompared + 1);
    expect(last).toEqual(settings("45%"));
  });
});
