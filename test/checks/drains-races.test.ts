// Stalls that depend on which Pending pod gets a node that returns.
import { expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { guarding, rolling } from "../fixtures/guarded.ts";
import { judgeWith } from "../fixtures/judge.ts";

const judge = judgeWith("drains");

/** One replica on each of two nodes, and an older Pending pod that wants their host port. */
function contested(cluster, kind, rivals = [""]) {
  const nodes = ["worker-1", "worker-2"];
  for (const name of nodes) cluster.node(name).metadata.labels.edge = "yes";
  const spec = { nodeSelector: { edge: "yes" }, containers: [{ name: "main", ports: [{ hostPort: 8080 }] }] };
  cluster.addApp("shop/web", nodes, { kind, spec, budget: { maxUnavailable: 1 } });
  for (const pod of cluster.addApp("shop/rival", rivals, { spec }).pods) cluster.breakPod(pod, { phase: "Pending" });
  return cluster;
}

it.each([
  ["StatefulSet", [""], ["blocker replacement-cannot-start web"]],
  ["ReplicaSet", [""], ["warning may-stall web"]],
  ["StatefulSet", [], []],
])("a %s's replacement against the Pending pods %j gives %j", async (kind, rivals, expected) => {
  expect((await judge(contested(new Cluster(), kind, rivals))).found).toEqual(expected);
});

it("says how often a blocker was met, if not always", async () => {
  const { findings } = await judge(contested(new Cluster(), "StatefulSet"));
  expect(findings[0].message).toMatch(/it happens in [34]\d of 48 rehearsals/);
});

it("pauses no pool for a blocker that a far-fetched run avoids", async () => {
  const cluster = contested(rolling(), "StatefulSet");
  const podNamed = (name) => cluster.all("Pod").find(({ metadata }) => metadata.name === name);
  cluster.advance("worker-1", "rebooting");
  const evicted = podNamed("web-0");
  evicted.spec.nodeName = "";
  evicted.metadata.creationTimestamp = cluster.ago(3);
  cluster.breakPod(evicted, { phase: "Pending", minutes: 3 });
  const watch = guarding(cluster);
  expect((await judge(cluster)).status).toBe("block");
  expect(await watch.pass(2)).toEqual([]);

  Object.assign(podNamed("rival-0").spec, { priority: 1000, preemptionPolicy: "Never" });
  expect(await watch.pass(2)).toEqual(["worker"]);
});
