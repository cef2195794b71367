// A budget that is closed on purpose opens only while its controller runs.
import { describe, expect, it } from "vitest";
import { Cluster } from "../../fixtures/cluster.ts";
import { rolling } from "../../fixtures/guarded.ts";
import { judgeWith, snapshotOf } from "../../fixtures/judge.ts";
import * as add from "../../fixtures/operators.ts";

const judge = judgeWith("drains");

function addKubeVirt(cluster, component) {
  add.addGuardedVm(cluster);
  cluster.remove(...cluster.all("Pod").filter(({ metadata }) => metadata.labels?.["kubevirt.io"] === component));
  return add.addController(cluster, `ops/${component}`, { "kubevirt.io": component });
}

const controllers = {
  CloudNativePG: (cluster) => add.addPostgres(cluster).controller,
  NooBaa: (cluster) => add.addPostgres(cluster, 2, "NooBaa").controller,
  EDB: (cluster) => add.addPostgres(cluster, 2, "EDB").controller,
  Zalando: (cluster) => add.addZalando(cluster).controller,
  Portworx: (cluster) => add.addPortworx(cluster).controller,
  Rook: (cluster) => add.addCeph(cluster).controller,
  Strimzi: (cluster) => add.addKafka(cluster, 2).controller,
  "Drain Cleaner": (cluster) => add.addKafka(cluster).cleaner,
  "virt-api": (cluster) => addKubeVirt(cluster, "virt-api"),
  "virt-controller": (cluster) => addKubeVirt(cluster, "virt-controller"),
  longhorn: (cluster) => {
    add.addLonghorn(cluster, []);
    return add.addController(cluster, "longhorn/manager", { app: "longhorn-manager" });
  },
};

function scaleToZero({ deployment, replicaSet }) {
  deployment.spec.replicas = 0;
  replicaSet.spec.replicas = 0;
}
function backOff(cluster, pod, restartCount) {
  cluster.breakPod(pod, { minutes: 1, waiting: "CrashLoopBackOff" }).status.containerStatuses[0].restartCount =
    restartCount;
}

describe.each(Object.entries(controllers))("%s", (name, install) => {
  it.each([
    ["runs", () => {}],
    ["is restarting", (cluster, { pods }) => cluster.breakPod(pods[0], { minutes: 1 })],
    ["backs off for the first time", (cluster, { pods }) => backOff(cluster, pods[0], 1)],
    [
      "is being replaced",
      (cluster, { pods }) => Object.assign(pods[0].metadata, { deletionTimestamp: cluster.ago(0) }),
    ],
  ])("is trusted while it %s", async (_, change) => {
    const cluster = new Cluster();
    change(cluster, install(cluster));
    expect(await judge(cluster)).toMatchObject({ status: "pass", found: [] });
  });

  it.each([
    ["has long been unready", (cluster, { pods }) => cluster.breakPod(pods[0]), "describe pod"],
    ["crashes again and again", (cluster, { pods }) => backOff(cluster, pods[0], 40), "describe pod"],
    ["is scaled to zero", (cluster, own) => scaleToZero(own) ?? cluster.remove(...own.pods), "--replicas=1"],
    [
      "is being scaled to zero",
      (cluster, own) => scaleToZero(own) ?? Object.assign(own.pods[0].metadata, { deletionTimestamp: cluster.ago(0) }),
      "--replicas=1",
    ],
    ["is uninstalled", (cluster, own) => cluster.remove(...Object.values(own).flat()), "reinstall"],
  ])("blocks when it %s", async (_, change, fix) => {
    const cluster = new Cluster();
    change(cluster, install(cluster));
    const { status, findings } = await judge(cluster);
    expect(status).toBe("block");
    expect(findings[0].remedy).toContain(name);
    expect(findings[0].remedy).toContain(fix);
  });

  it.each([
    ["is evicted, and not yet replaced", (cluster, [pod]) => cluster.remove(pod)],
    ["is slow to start on its new node", (cluster, [pod]) => cluster.breakPod(pod, { minutes: 12 })],
  ])("comes back when a rollout moves it, and it %s", async (_, change) => {
    const cluster = rolling();
    cluster.set(cluster.pool("worker"), "Updated", "False", { minutes: 30 });
    change(cluster, install(cluster).pods);
    expect((await judge(cluster)).found).toEqual([]);
  });

  it("is neither dead nor trusted when its namespace was not read", async () => {
    const cluster = new Cluster();
    cluster.remove(...install(cluster).pods);
    const { pods } = (await snapshotOf(cluster)).inputs;
    const inputs = { pods: { ...pods, namespaces: [], shortfall: { reason: "forbidden", remedy: "Ask." } } };
    expect(await judge(cluster, { inputs })).toMatchObject({ status: "unknown", found: [] });
  });
});

it.each([
  ["upstream", "shop/other", add.postgresBuilds.NooBaa[3]],
  ["upstream", "shop/other", add.postgresBuilds.EDB[3]],
  ["NooBaa", "shop/other", add.postgresBuilds.upstream[3]],
  ["NooBaa", "elsewhere/other", add.postgresBuilds.NooBaa[3]],
])("a database of the %s build is not served by %s with %j", async (build, name, labels) => {
  const cluster = new Cluster();
  cluster.remove(...add.addPostgres(cluster, 2, build).controller.pods);
  add.addController(cluster, name, labels);
  expect((await judge(cluster)).found).toEqual(["blocker operator-holds-budget db-primary"]);
});

it("a controller that is down does not matter to a drain that can do without it", async () => {
  const kafka = new Cluster();
  kafka.breakPod(add.addKafka(kafka, 2).cleaner.pods[0]);
  expect((await judge(kafka)).found).toEqual([]);
  const ceph = new Cluster();
  const { pods, controller } = add.addCeph(ceph);
  ceph.remove(pods[0], ceph.get("ReplicaSet", "osd-0"), ...controller.pods);
  ceph.get("PodDisruptionBudget", "rook-ceph-osd").status.expectedPods = 2;
  expect((await judge(ceph)).found).toEqual([]);
});

it("brokers that only their operator makes are not replaced without it", async () => {
  const cluster = new Cluster();
  const { webhook, controller } = add.addKafka(cluster, 2);
  cluster.remove(webhook);
  expect((await judge(cluster)).found).toEqual([]);
  cluster.remove(...controller.pods);
  const { found, findings } = await judge(cluster);
  expect(found).toEqual(["blocker replacement-cannot-start brokers"]);
  expect(findings[0].message).toContain("the Strimzi operator has no pod");
});

it("shows the budgets that one dead controller holds under the first, and another's apart", async () => {
  const cluster = new Cluster();
  cluster.remove(...add.addPortworx(cluster).controller.pods, ...add.addPostgres(cluster).controller.pods);
  const { findings } = await judge(cluster);
  const [first, ...others] = findings.filter(({ evidence }) => evidence.owner === "Portworx");
  expect(others.map(({ causedBy }) => causedBy)).toEqual([[first.id], [first.id]]);
  expect(findings.filter(({ causedBy }) => causedBy.length === 0)).toHaveLength(2);
});
