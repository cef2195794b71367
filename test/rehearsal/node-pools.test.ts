import { describe, expect, it } from "vitest";
import { describePool } from "../../src/render/shared/rollout.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { report, resultIn } from "../fixtures/judge.ts";
import { inNodePool } from "../fixtures/node-pools.ts";
import { cpu, local } from "../fixtures/placement.ts";
import { planFor } from "../fixtures/plan.ts";

const [w0, w1, w2] = ["worker-0", "worker-1", "worker-2"];
const budget = { maxUnavailable: 1 };
const hosted = (upgradeType, options) => inNodePool(new Cluster({ shape: "hosted", ...options }), upgradeType);

async function loudIn(cluster) {
  const judged = await report(cluster);
  expect(judged.verdict).toBe("ready");
  return ["drains", "workloads"].flatMap((id) => resultIn(judged, id).found).filter((line) => !line.startsWith("note"));
}

/** A database on all three nodes, whose volumes need the value that `key` has on their own. */
function addDatabase(cluster, key = "kubernetes.io/hostname", labelOf = (node) => node) {
  for (const pod of cluster.addApp("shop/db", [w0, w1, w2], { budget }).pods) {
    local(cluster, pod);
    const value = labelOf(pod.spec.nodeName);
    cluster.node(pod.spec.nodeName).metadata.labels[key] = value;
    const { required } = cluster.get("PersistentVolume", `pv-${pod.metadata.name}`).spec.nodeAffinity;
    required.nodeSelectorTerms = [{ matchExpressions: [{ key, operator: "In", values: [value] }] }];
  }
  return cluster;
}

describe("a volume", () => {
  const lost = ["warning replacement-cannot-start db", "warning volume-lost shop"];

  it.each([
    ["Replace", "kubernetes.io/hostname", undefined, lost],
    ["Replace", "topology.topolvm.io/node", undefined, lost],
    ["Replace", "openebs.io/nodeid", (node) => `id-${node}`, lost],
    ["Replace", "topology.kubernetes.io/zone", (node) => `zone-${node}`, []],
    ["Replace", "topology.ebs.csi.aws.com/zone", (node) => `zone-${node}`, []],
    ["InPlace", "kubernetes.io/hostname", undefined, []],
  ])("under %s, tied by %s", async (upgradeType, key, labelOf, expected) => {
    expect(await loudIn(addDatabase(hosted(upgradeType), key, labelOf))).toEqual(expected);
  });

  it("is blamed on the node that is gone, and on no node that has yet to join", async () => {
    const [{ message, remedy }] = resultIn(await report(addDatabase(hosted("Replace"))), "drains").findings;
    expect(message).toContain("(4 nodes cannot reach its volume)");
    expect(message).toContain("worker-0 has been replaced by then");
    expect(message).toContain("nodeDrainTimeout");
    expect(remedy).toContain("off the node");
  });

  it("is lost although no pod uses it", async () => {
    const cluster = hosted("Replace", { workers: 1 });
    const pod = cluster.addPod("shop/old", w0);
    local(cluster, pod);
    cluster.remove(pod);
    const { findings } = resultIn(await report(cluster), "workloads");
    expect(findings).toMatchObject([{ evidence: { workloads: ["PersistentVolumeClaim data-old"] } }]);
  });
});

it.each([
  [[w0], ["warning tied-to-node shop"]],
  [[w0, w1, w2], []],
])("gives a new node a label that %j have only if that is the whole pool", async (labelled, expected) => {
  const cluster = hosted("Replace");
  for (const name of labelled) cluster.node(name).metadata.labels.disk = "fast";
  cluster.addApp("shop/app", [w0], { spec: { nodeSelector: { disk: "fast" } } });
  expect(await loudIn(cluster)).toEqual(expected);
});

it.each([
  ["Replace", []],
  ["InPlace", ["warning replacement-cannot-start web"]],
])("under %s, a lone node's two replicas give %j", async (upgradeType, expected) => {
  const cluster = hosted(upgradeType, { workers: 1 });
  cluster.addApp("ops/agent", [w0], { kind: "DaemonSet", spec: cpu(2) });
  cluster.addApp("shop/web", [w0, w0], { budget, spec: cpu(3) });
  expect(await loudIn(cluster)).toEqual(expected);
});

it("plans a NodePool apart from the control plane's update", async () => {
  const { pools, duration } = await planFor(hosted("Replace"));
  expect(pools.map(describePool)).toEqual([
    "3 nodes, replaced 1 at a time in any order, once this NodePool is updated",
  ]);
  expect(duration).toMatchObject({ lowMinutes: 30, highMinutes: 75 });
});
