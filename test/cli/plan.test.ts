import { expect, it } from "vitest";
import { planSchema } from "../../src/report/plan.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { releaseOf } from "../fixtures/objects.ts";
import { cpu, onePerNode } from "../fixtures/placement.ts";
import { plugin, saveCluster } from "../fixtures/plugin.ts";

async function plan(cluster, ...flags) {
  const { code, stdout } = await plugin(["--from", saveCluster(cluster), "plan", "-o", "json", ...flags]);
  const document = planSchema.parse(JSON.parse(stdout));
  const pools = Object.fromEntries(
    document.pools.map((pool) => [pool.name, { ...pool, nodes: pool.order.map(({ node }) => node) }]),
  );
  return { code, ...document, ...pools };
}

it("orders nodes by zone and age, with the operator's own master last", async () => {
  const cluster = new Cluster({ workers: 4 });
  for (const [node, zone] of Object.entries({ "worker-1": "b", "worker-2": "a", "worker-3": "b" }))
    cluster.node(node).metadata.labels["topology.kubernetes.io/zone"] = zone;
  const spec = {
    nodeSelector: { "node-role.kubernetes.io/master": "" },
    tolerations: [{ key: "node-role.kubernetes.io/master", operator: "Exists" }],
  };
  cluster.addApp("mco/operator", ["master-0"], { labels: { "k8s-app": "machine-config-operator" }, spec });
  const { code, master, worker } = await plan(cluster);
  expect([code, master.nodes, worker.nodes]).toEqual([
    0,
    ["master-1", "master-2", "master-0"],
    ["worker-2", "worker-1", "worker-3", "worker-0"],
  ]);
});

it("starts from the middle, and shows what moves and what waits", async () => {
  const cluster = new Cluster();
  cluster.addApp("shop/db", ["worker-0", "worker-1", "worker-2"], { spec: onePerNode("db") });
  cluster.addApp("shop/web", ["worker-2"]);
  cluster.startUpdate("4.18.10");
  cluster.renderConfigs();
  cluster.advance("worker-0", "done");
  cluster.advance("worker-2", "draining");
  const { worker } = await plan(cluster);
  expect(worker.order.map(({ position, node }) => `${position} ${node}`)).toEqual(["2 worker-2", "3 worker-1"]);
  expect(worker.order[0].moves).toEqual([
    { pod: "shop/db-2", to: "worker-2", waits: true },
    { pod: "shop/web-0", to: "worker-0", waits: false },
  ]);
});

it("finds the largest maxUnavailable that finishes, and tries another", async () => {
  const cluster = new Cluster({ workers: 4 });
  // With every worker cordoned, neither pod of a pair can start anywhere.
  for (const index of [0, 1, 2, 3])
    cluster.addApp(`shop/pair-${index}`, [`worker-${index}`, `worker-${index}`], {
      budget: { maxUnavailable: 1 },
      spec: cpu(0.1),
    });
  const { code, master, worker } = await plan(cluster);
  expect([code, master.largestMaxUnavailable, worker.largestMaxUnavailable]).toEqual([0, 1, 3]);
  expect(await plan(cluster, "--max-unavailable", "worker=75%")).toMatchObject({
    code: 0,
    worker: { maxUnavailable: 3 },
  });
  expect(await plan(cluster, "--max-unavailable", "worker=4")).toMatchObject({
    code: 2,
    worker: { largestMaxUnavailable: 3 },
  });
  expect((await plugin(["plan", "--from", saveCluster(cluster), "--max-unavailable", "gpu=2"])).stderr).toContain(
    'no pool "gpu"',
  );
});

it("takes its times from the cluster's history where there is one, and widens them by grace periods", async () => {
  const cluster = new Cluster();
  expect((await plan(cluster)).worker.duration).toMatchObject({
    lowMinutes: 15,
    highMinutes: 45,
    basis: expect.stringContaining("assumed"),
  });
  cluster.version.status.history.push({ ...releaseOf("4.18.1"), state: "Completed" });
  for (const index of [0, 1, 2])
    cluster.set(cluster.node(`worker-${index}`), "Ready", "True", { minutes: 1000 - 20 * index });
  cluster.addApp("shop/router", ["worker-2"], { spec: { terminationGracePeriodSeconds: 3600 } });
  const { worker, duration } = await plan(cluster);
  expect(worker.duration).toMatchObject({
    lowMinutes: 54,
    highMinutes: 126,
    basis: expect.stringContaining("last rebooted"),
  });
  expect(duration.basis).toContain("last update, which took 40 min");
});

it("cuts windows at the given pace, and reads a pool's own pace by the maxUnavailable that it has", async () => {
  const cluster = new Cluster({ workers: 6 });
  const { windows } = await plan(cluster, "--window", "2h15m", "--node-minutes", "20");
  expect(windows.map(({ nodes, highMinutes }) => [nodes.length, highMinutes])).toEqual([
    [6, 135],
    [3, 60],
  ]);
  for (const [index, node] of cluster.nodes("worker").entries())
    cluster.set(node, "Ready", "True", { minutes: 1000 - 20 * index });
  const { worker } = await plan(cluster, "--max-unavailable", "worker=3");
  expect(worker.duration).toMatchObject({ lowMinutes: 36, highMinutes: 44 });
  expect(await plugin(["plan", "--window", "4"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("its unit"),
  });
});
