import { expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { judgeWith, report } from "../fixtures/judge.ts";
import { inNodePool } from "../fixtures/node-pools.ts";
import { object } from "../fixtures/objects.ts";
import { addVm, local, onePerNode } from "../fixtures/placement.ts";

const judge = judgeWith("workloads");
const probed = { containers: [{ name: "main", readinessProbe: { tcpSocket: { port: 80 } } }] };
const budget = { maxUnavailable: 1 };
const [w0, w1, w2] = ["worker-0", "worker-1", "worker-2"];

it.each([
  ["one-replica", [w0], { spec: probed }],
  ["drained-together", [w0, w0], { spec: probed }],
  ["waits-for-node", [w0, w1, w2], { budget, spec: { ...probed, ...onePerNode("app") } }],
  ["no-readiness-probe", [w0, w1], { budget }],
  ["data-lost", [w0, w1], { budget, spec: { ...probed, volumes: [{ name: "cache", emptyDir: {} }] } }],
  ["job-fails", [w0], { kind: "Job", workload: { backoffLimit: 0 } }],
  [undefined, [w0, w0], { budget, spec: probed }],
])("notes %s for pods on %j", async (code, nodes, options) => {
  const cluster = new Cluster();
  cluster.addApp("shop/app", nodes, options);
  expect(await judge(cluster)).toMatchObject({ status: "pass", found: code ? [`note ${code} shop`] : [] });
});

it("sees replicas on two nodes that drain together", async () => {
  const cluster = new Cluster();
  cluster.addApp("shop/app", [w0, w1], { spec: probed });
  expect((await judge(cluster)).found).toEqual([]);
  cluster.pool("worker").spec.maxUnavailable = 2;
  expect((await judge(cluster)).found).toEqual(["note drained-together shop"]);
});

it("leaves out what the release manages, and not an add-on with its prefix", async () => {
  const cluster = new Cluster();
  cluster.operator("ingress").status.relatedObjects = [{ resource: "namespaces", name: "openshift-ingress" }];
  cluster.add(
    object("v1", "Namespace", "openshift-console", {
      metadata: { annotations: { "include.release.openshift.io/x": "true" } },
    }),
  );
  for (const namespace of ["openshift-ingress", "openshift-console", "openshift-storage"])
    cluster.addPod(`${namespace}/bare`, w0);
  expect((await judge(cluster)).found).toEqual(["note pod-lost openshift-storage"]);
});

it("leaves the verdict alone when it is unknown", async () => {
  const { verdict, checks } = await report(new Cluster({ shape: "single-node" }), { unread: ["pods"] });
  expect([verdict, checks.find(({ id }) => id === "workloads").status]).toEqual(["ready", "unknown"]);
});

it.each([
  ["False", ["note vm-shut-down vms"]],
  ["True", []],
])("notes a virtual machine that a drain shuts down; migratable %s: %j", async (migratable, expected) => {
  const cluster = new Cluster();
  addVm(cluster, w0, "LiveMigrateIfPossible", migratable);
  expect((await judge(cluster)).found).toEqual(expected);
});

it.each([
  ["Replace", ["warning volume-lost db", "warning tied-to-node pinned", "note host-path-lost cache"]],
  ["InPlace", []],
])("says what is lost with the nodes of a NodePool of type %s", async (upgradeType, expected) => {
  const cluster = inNodePool(new Cluster({ shape: "hosted" }), upgradeType);
  cluster.addApp("cache/a", [w0], { spec: { volumes: [{ name: "cache", hostPath: { path: "/var/cache" } }] } });
  local(cluster, cluster.addApp("db/b", [w1]).pods[0]);
  cluster.addApp("pinned/c", [w2], { spec: { nodeSelector: { "kubernetes.io/hostname": w2 } } });
  expect((await judge(cluster)).found.filter((line) => /lost|tied/.test(line))).toEqual(expected);
});
