import { describe, expect, it } from "vitest";
import { resources } from "../../src/cluster/snapshot.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { absencesOf, judgeFrom, kubeletsOf, listOf, served, sourceFrom } from "../fixtures/dumps.ts";
import { resultIn } from "../fixtures/judge.ts";
import { object, ownerOf } from "../fixtures/objects.ts";
import { local } from "../fixtures/placement.ts";

const workers = ["worker-0", "worker-1", "worker-2"];

function addWorkload(cluster, name, nodes, options) {
  const app = cluster.addApp(name, nodes, options);
  app.owner.status = { replicas: nodes.length, currentNumberScheduled: nodes.length };
  return app;
}

function inhabited(options) {
  const cluster = new Cluster(options);
  const last = cluster.all("Node").at(-1).metadata.name;
  local(cluster, addWorkload(cluster, "shop/db", [last]).pods[0]);
  addWorkload(cluster, "blog/db", [last]);
  for (const name of ["shop", "blog"]) {
    const { owner } = addWorkload(cluster, `${name}/web-1`, [last, last, last], { kind: "ReplicaSet" });
    const parent = object("apps/v1", "Deployment", `${name}/web`, { spec: { replicas: 3 }, status: { replicas: 3 } });
    owner.metadata.ownerReferences = ownerOf(cluster.add(parent));
  }
  return cluster;
}

/** As `oc get` prints one kind with a filter, beside the rest; or with `raw`, as the API does. */
function filesOf(cluster, id, drop, { raw } = {}) {
  const { kind, plural } = resources[id];
  served(cluster);
  const items = cluster.all(kind).filter((one) => !drop(one));
  const list = raw ? { apiVersion: cluster.all(kind)[0].apiVersion, kind: `${kind}List`, items } : listOf(items);
  return {
    [`${plural}.all-namespaces.json`]: list,
    "rest.json": listOf(cluster.objects.filter((one) => one.kind !== kind)),
    "none.json": absencesOf(cluster),
    "kubelets.json": kubeletsOf(cluster),
  };
}

const read = async (cluster, id, drop, options) =>
  (await sourceFrom(filesOf(cluster, id, drop, options))).read(resources[id]);
const reasonFor = async (...given) => (await read(...given)).shortfall?.reason;
const named = (pattern) => (one) => pattern.test(`${one.metadata.namespace ?? ""}/${one.metadata.name}`);
const nothing = () => false;

const withBudget = (cluster) => {
  const labels = { app: "bare" };
  const pods = workers.map((node) => cluster.addPod(`shop/bare-${node}`, node, { metadata: { labels } }));
  cluster.addBudget("shop/bare", labels, { minAvailable: 1 }, pods);
};
const withDaemons = (cluster) =>
  cluster.addApp(
    "openshift-multus/multus",
    cluster.all("Node").map(({ metadata }) => metadata.name),
    { kind: "DaemonSet" },
  );
const withDns = (cluster) => {
  cluster.addOperator("dns");
  cluster.addPod("openshift-dns/dns-default-x", "worker-0");
};
const failing = (cluster) =>
  cluster.set(cluster.version, "Failing", "True", {
    reason: "ClusterOperatorDegraded",
    message: "Cluster operator ingress is degraded",
  });

it.each([
  ["pods", /shop\/db/, "no pod of StatefulSet shop/db, which counts 1"],
  ["pods", /shop\/web-1-0/, "only 2 of the pods of Deployment shop/web"],
  ["pods", /bare-worker-1/, "only 2 of the pods of PodDisruptionBudget shop/bare", withBudget],
  ["pods", /agent-1/, "DaemonSet shop/agent", (c) => addWorkload(c, "shop/agent", workers, { kind: "DaemonSet" })],
  ["pods", /multus-3/, "no pod of node worker-0", withDaemons],
  ["budgets", /etcd-guard/, "lack PodDisruptionBudget openshift-etcd/etcd-guard-pdb"],
  ["operators", /kube-apiserver/, "lack ClusterOperator kube-apiserver"],
  ["operators", /dns/, "its namespace openshift-dns", withDns],
  ["operators", /ingress/, "ClusterVersion is failing on", failing],
  ["nodes", /worker-0/, "the pools count 6", (c) => Object.assign(c.pool("worker").status, { machineCount: 6 })],
  ["pools", /worker/, "lack MachineConfigPool worker"],
  ["deployments", /shop/, "lack Deployment shop/web"],
  ["replicaSets", /shop/, "lack ReplicaSet shop/web-1"],
  ["statefulSets", /shop/, "lack StatefulSet shop/db"],
  ["pvcs", /shop/, "lack PersistentVolumeClaim shop/", (c) => local(c, c.addPod("blog/files", "worker-0"))],
])("%s without %s are short, and whole with it: %s", async (id, pattern, reason, arrange) => {
  const cluster = inhabited();
  arrange?.(cluster);
  expect((await read(cluster, id, named(pattern))).shortfall).toEqual({
    reason: expect.stringContaining(reason),
    remedy: expect.stringContaining("oc get --raw /api"),
  });
  expect(await reasonFor(cluster, id, nothing)).toBeUndefined();
});

it.each(["compact", "single-node", "two-node", "arbiter", "hosted"])(
  "finds nothing lacking of a %s cluster",
  async (shape) => {
    const cluster = inhabited({ shape });
    const ids = ["pods", "operators", "nodes", ...(cluster.all("PodDisruptionBudget").length > 0 ? ["budgets"] : [])];
    for (const id of ids) expect(await reasonFor(cluster, id, nothing)).toBeUndefined();
  },
);

it("knows a hosted cluster's operators and budgets", async () => {
  const cluster = inhabited({ shape: "hosted" });
  withBudget(cluster);
  cluster.addApp("openshift-ingress/router-default", workers, { budget: { maxUnavailable: 1 } });
  expect(await reasonFor(cluster, "operators", named(/kube-/))).toContain("lack ClusterOperator kube-apiserver");
  expect(await reasonFor(cluster, "budgets", named(/router/))).toContain("openshift-ingress/router-default");
});

it("believes the API's own list that a budget is missing, and does not say so of a filtered one", async () => {
  const quorum = async (options) =>
    resultIn(await judgeFrom(filesOf(inhabited(), "budgets", named(/etcd-guard/), options)), "quorum");
  const missing = "warning guard-budget-missing etcd-guard-pdb";
  expect((await quorum({ raw: true })).found).toContain(missing);
  expect(await quorum()).toMatchObject({ status: "unknown", found: expect.not.arrayContaining([missing]) });
});

it.each([
  ["gone", {}, undefined],
  ["gone", { "pod-template-hash": "5d4f" }, expect.stringContaining("lack ReplicaSet shop/gone")],
  ["cart-5d4f", {}, expect.stringContaining("lack ReplicaSet shop/cart-5d4f")],
])("tells a dangling reference from a short list: cart-x of %s, with %j", async (name, labels, reason) => {
  const cluster = inhabited();
  const ownerReferences = ownerOf(object("apps/v1", "ReplicaSet", `shop/${name}`, {}));
  Object.assign(cluster.addPod("shop/cart-x", "worker-0").metadata, { labels, ownerReferences });
  expect(await reasonFor(cluster, "replicaSets", nothing)).toEqual(reason);
});

it("is neither ready nor blocked on the pods of some nodes", async () => {
  const cluster = new Cluster();
  addWorkload(cluster, "shop/db", workers, { budget: { minAvailable: 2 } });
  const verdictWithout = async (node) =>
    (await judgeFrom(filesOf(cluster, "pods", ({ spec }) => spec.nodeName === node))).verdict;
  expect(await Promise.all(["worker-1", "master-1", "none"].map(verdictWithout))).toEqual([
    "incomplete",
    "incomplete",
    "ready",
  ]);
});

it("does not take one namespace's pods as whole when they were filtered too", async () => {
  const cluster = served(new Cluster());
  const some = cluster.all("Pod").filter(named(/etcd-guard-master-0/));
  const source = await sourceFrom({
    "a.json": listOf(some),
    "b.json": listOf([...cluster.all("Node"), ...cluster.all("PodDisruptionBudget")]),
  });
  const { shortfall, namespaces } = await source.read(resources.pods);
  expect([shortfall.reason, namespaces]).toEqual([expect.stringContaining("only 1 of the pods"), undefined]);
});

describe("files saved seconds apart", () => {
  const justMade = (cluster, ...objects) => {
    for (const { metadata } of objects) metadata.creationTimestamp = cluster.ago(0);
  };

  it("may lack the pods of a workload that is new", async () => {
    const cluster = inhabited();
    const { owner, budget } = addWorkload(cluster, "shop/new", workers, { budget: { maxUnavailable: 1 } });
    justMade(cluster, owner, budget);
    expect(await reasonFor(cluster, "pods", named(/shop\/new/))).toBeUndefined();
  });

  it("may lack the owner of a pod that is new", async () => {
    const cluster = inhabited();
    justMade(cluster, ...addWorkload(cluster, "shop/new", workers).pods);
    expect(await reasonFor(cluster, "statefulSets", named(/shop\/new/))).toBeUndefined();
  });

  it("may lack a pod of a workload that is rolling out", async () => {
    const cluster = inhabited();
    const replacement = cluster.get("Pod", "web-1-1");
    replacement.metadata.ownerReferences = [{ ...replacement.metadata.ownerReferences[0], name: "web-2" }];
    justMade(cluster, replacement);
    expect(await reasonFor(cluster, "pods", named(/shop\/web-1-0/))).toBeUndefined();
  });

  it("may lack a replica of one workload among hundreds, but not a whole workload", async () => {
    const cluster = inhabited();
    for (let index = 0; index < 300; index++) addWorkload(cluster, `many/app${index}`, ["worker-0"]);
    expect(await reasonFor(cluster, "pods", named(/shop\/web-1-0/))).toBeUndefined();
    expect(await reasonFor(cluster, "pods", named(/shop\/web/))).toContain("no pod of Deployment shop/web");
  });
});
