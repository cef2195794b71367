import { expect, it } from "vitest";
import { pausedAnnotation } from "../../src/cluster/inputs/pools.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { judgeWith } from "../fixtures/judge.ts";
import { mco } from "../fixtures/objects.ts";
import { roll } from "../fixtures/stalls.ts";

const judge = judgeWith("pools");

it.each([
  [undefined, "blocker no-capacity"],
  [0, "blocker no-capacity"],
  ["66%", "blocker no-capacity"],
  ["67%", "warning capacity-reduced"],
  [2, "warning capacity-reduced"],
  ["2", "blocker invalid-max-unavailable"],
  ["1.5%", "blocker invalid-max-unavailable"],
  [-1, "blocker invalid-max-unavailable"],
])("with one of three workers cordoned, maxUnavailable %j is a %s", async (value, expected) => {
  const cluster = new Cluster();
  cluster.node("worker-1").spec.unschedulable = true;
  cluster.pool("worker").spec.maxUnavailable = value;
  const { found, summary } = await judge(cluster);
  expect(found).toEqual([`${expected} worker`]);
  expect(summary.endsWith("worker can start no node")).toBe(expected.startsWith("blocker"));
});

it("counts a cordoned, failing node twice, and an updating one not at all", async () => {
  const cluster = new Cluster();
  cluster.pool("worker").spec.maxUnavailable = 2;
  cluster.renderConfigs();
  const node = cluster.advance("worker-0", "draining");
  expect((await judge(cluster)).found).toEqual([]);
  node.metadata.annotations[mco("state")] = "Degraded";
  expect((await judge(cluster)).findings).toMatchObject([
    { code: "pools/no-capacity", evidence: { used: 2, nodes: ["worker-0"] } },
  ]);
});

it("holds a node against its custom pool alone", async () => {
  const cluster = new Cluster();
  cluster.addPool("infra");
  cluster.addNode("infra-0", "infra", { "node-role.kubernetes.io/worker": "" }).spec.unschedulable = true;
  expect((await judge(cluster)).found).toEqual(["blocker no-capacity infra"]);
});

it("finds the nodes that no pool updates, but lets Windows be", async () => {
  const cluster = new Cluster();
  cluster.addPool("infra");
  cluster.addPool("gpu");
  cluster.addNode("both", "infra", { "node-role.kubernetes.io/gpu": "" });
  cluster.addNode("stray", "other");
  cluster.addNode("windows", "worker", { "kubernetes.io/os": "windows" }).spec.unschedulable = true;
  cluster.node("master-0").metadata.labels["node-role.kubernetes.io/infra"] = "";
  expect((await judge(cluster)).found).toEqual([
    "blocker node-in-two-pools both",
    "warning node-in-no-pool stray",
    "note master-in-custom-pool master-0",
  ]);
});

it.each([
  [{ masters: 3 }, 2, "block"],
  [{ masters: 5 }, 2, "pass"],
  [{ masters: 5 }, 3, "block"],
  [{ shape: "arbiter" }, 2, "block"],
  [{ shape: "single-node" }, 3, "pass"],
])("on %j a master maxUnavailable of %i is a %s", async (options, value, status) => {
  const cluster = new Cluster(options);
  cluster.pool("master").spec.maxUnavailable = value;
  expect((await judge(cluster)).status).toBe(status);
});

it("blocks on a paused master pool and on any degraded one", async () => {
  const cluster = new Cluster();
  for (const name of ["master", "worker"]) cluster.pool(name).spec.paused = true;
  cluster.set(cluster.pool("worker"), "RenderDegraded", "True");
  expect((await judge(cluster)).found).toEqual([
    "blocker paused master",
    "blocker degraded worker",
    "warning paused worker",
  ]);
});

it("tells a pause that the guard left behind from a person's", async () => {
  const cluster = new Cluster();
  const pool = cluster.pool("worker");
  pool.spec.paused = true;
  expect((await judge(cluster)).found).toEqual(["warning paused worker"]);
  pool.metadata.annotations = { [pausedAnnotation]: "" };
  expect((await judge(cluster)).found).toEqual(["warning left-paused worker"]);
});

it("asks for the workers to be paused before an EUS-to-EUS update", async () => {
  const cluster = new Cluster();
  const target = { via: "4.19.3", version: "4.20.1" };
  expect((await judge(cluster, { target })).found).toEqual(["note pause-first worker"]);
  cluster.pool("worker").spec.paused = true;
  expect((await judge(cluster, { target })).found).toEqual([]);
});

it.each([
  [3, "100%", true],
  [3, 5, true],
  [2, 2, true],
  [3, "99%", false],
  [1, "100%", false],
])("with %i workers, maxUnavailable %j takes several at once and leaves none: %s", async (workers, value, warns) => {
  const cluster = new Cluster({ workers });
  cluster.pool("worker").spec.maxUnavailable = value;
  expect((await judge(cluster)).found).toEqual(warns ? ["warning all-nodes-at-once worker"] : []);
});

const role = "node-role.kubernetes.io/infra";

it.each([
  [{ matchExpressions: [{ key: role, operator: "exists" }] }, "is none of In"],
  [{ matchExpressions: [{ key: "cores", operator: "Gt", values: ["4"] }] }, "is none of In"],
  [{ matchExpressions: [{ key: role, operator: "In" }] }, "In needs values"],
  [{ matchExpressions: [{ key: role, operator: "Exists", values: [""] }] }, "Exists takes no values"],
  [{ matchLabels: { [`${role}=`]: "" } }, "cannot be a label's key"],
  [{ matchLabels: { rack: "a b" } }, "cannot have the value"],
])("blames the selector %j alone for every pool's lost count", async (nodeSelector, why) => {
  const cluster = new Cluster();
  for (const { status } of cluster.all("MachineConfigPool")) status.machineCount = 0;
  cluster.addPool("infra", { nodeSelector, paused: true });
  const { found, findings, summary } = await judge(cluster);
  expect([found, summary]).toEqual([["blocker invalid-node-selector infra"], "no pool can start a node"]);
  expect(findings[0].message).toContain(why);
});

it("accepts each valid operator", async () => {
  const cluster = new Cluster();
  const matchExpressions = [
    { key: role, operator: "In", values: [""] },
    { key: "rack", operator: "NotIn", values: ["A_1.b"] },
    { key: role, operator: "Exists" },
    { key: "gpu", operator: "DoesNotExist", values: [] },
  ];
  cluster.addPool("infra", { nodeSelector: { matchExpressions } });
  expect((await judge(cluster)).found).toEqual([]);
});

it("blocks on an empty selector only where nodes depend on the pool", async () => {
  const cluster = new Cluster();
  delete cluster.addPool("infra", { nodeSelector: {} }).status;
  expect((await judge(cluster)).found).toEqual(["warning empty-node-selector infra"]);
  cluster.pool("worker").spec.nodeSelector = {};
  expect((await judge(cluster)).found).toContain("blocker empty-node-selector worker");
  expect((await judge(cluster)).found).toHaveLength(2);
});

const addYoung = (cluster, minutes, metadata) =>
  Object.assign(cluster.addNode("new").metadata, { creationTimestamp: cluster.ago(minutes), ...metadata });

it.each([
  ["agrees", 3, () => {}, "pass"],
  ["is 0", 0, () => {}, "block"],
  ["misses one", 2, () => {}, "block"],
  ["has one too many", 4, () => {}, "unknown"],
  ["misses a joining node", 3, (c) => addYoung(c, 1, { annotations: {} }), "pass"],
  ["misses a node that has just joined", 3, (c) => addYoung(c, 1), "unknown"],
  ["misses a node that joined minutes ago", 3, (c) => addYoung(c, 5), "block"],
  [
    "misses a relabelled node",
    3,
    (c) => c.addNode("was", "infra", { "node-role.kubernetes.io/worker": "" }),
    "unknown",
  ],
  ["is seconds old", 2, (c) => c.set(c.pool("worker"), "Updated", "True", { minutes: 0.2 }), "unknown"],
  ["is seconds old, and too high", 4, (c) => c.set(c.pool("worker"), "Updated", "True", { minutes: 0.2 }), "unknown"],
])("when machineCount %s", async (_, machineCount, arrange, status) => {
  const cluster = new Cluster();
  cluster.pool("worker").status.machineCount = machineCount;
  arrange(cluster);
  expect(await judge(cluster)).toMatchObject({
    status,
    found: status === "block" ? ["blocker nodes-uncounted worker"] : [],
  });
});

it("blocks on a pool that picks no node, under the node that takes its slot if there is one", async () => {
  const cluster = roll(new Cluster(), "worker", 90);
  expect(await judge(cluster)).toMatchObject({ found: ["blocker update-stuck worker"], findings: [{ causedBy: [] }] });
  cluster.node("worker-2").spec.unschedulable = true;
  const [capacity, stuck] = (await judge(cluster)).findings;
  expect(stuck.causedBy).toEqual([capacity.id]);
});
