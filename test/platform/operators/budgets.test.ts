// Budgets that an operator holds at zero on purpose: each is quiet when healthy, and blocks in its own conditions.
import { describe, expect, it } from "vitest";
import { Cluster } from "../../fixtures/cluster.ts";
import { judgeWith } from "../../fixtures/judge.ts";
import { object, ownerOf } from "../../fixtures/objects.ts";
import { addVm, cpu } from "../../fixtures/placement.ts";

const judge = judgeWith("drains");
const found = async (cluster, options) => (await judge(cluster, options)).found;

function addPods(cluster, owner, labelsByNode) {
  const { namespace, name } = owner.metadata;
  return Object.entries(labelsByNode).map(([node, labels], index) =>
    cluster.addPod(`${namespace}/${name}-${index}`, node, { metadata: { labels, ownerReferences: ownerOf(owner) } }),
  );
}

describe.each([true, false])("KubeVirt, with a budget: %s", (withBudget) => {
  function withMachine(evictionStrategy, migratable) {
    const cluster = new Cluster();
    const labels = { "kubevirt.io": "virt-launcher" };
    const pods = [addVm(cluster, "worker-1", evictionStrategy, migratable)];
    if (withBudget) cluster.addBudget("vms/kubevirt-disruption-budget-x", labels, { minAvailable: 1 }, pods);
    return cluster;
  }

  it.each([
    ["LiveMigrate", "True", []],
    ["LiveMigrate", "False", ["blocker vm-cannot-migrate db"]],
    [undefined, "False", ["blocker vm-cannot-migrate db"]],
    ["LiveMigrateIfPossible", "False", []],
    ["None", "False", []],
    ["External", "True", ["warning vm-external-eviction db"]],
  ])("strategy %s, migratable %s: %j", async (strategy, migratable, expected) => {
    expect(await found(withMachine(strategy, migratable))).toEqual(expected);
  });

  it("takes the cluster's strategy, needs room to migrate, and is unknown without the machine", async () => {
    const lenient = withMachine(undefined, "False");
    lenient.add(
      object("kubevirt.io/v1", "KubeVirt", "cnv/kubevirt", { spec: { configuration: { evictionStrategy: "None" } } }),
    );
    expect(await found(lenient)).toEqual([]);
    const cluster = withMachine("LiveMigrate", "True");
    expect((await judge(cluster, { unread: ["virtualmachineinstances"] })).status).toBe("unknown");
    cluster.addApp("ops/filler", ["worker-0", "worker-2"], { kind: "DaemonSet", spec: cpu(5) });
    expect(await found(cluster)).toEqual(["blocker vm-cannot-migrate db"]);
  });
});

describe("Rook", () => {
  function withCeph(ceph, swapped) {
    const cluster = new Cluster();
    cluster.add(object("ceph.rook.io/v1", "CephCluster", "storage/ceph", { status: { ceph } }));
    const labels = { app: "rook-ceph-osd" };
    const pods = ["worker-0", "worker-0", "worker-1"].flatMap((node, index) => {
      const spec = { nodeSelector: { "kubernetes.io/hostname": node } };
      return cluster.addApp(`storage/osd-${index}`, [node], { kind: "ReplicaSet", labels, spec }).pods;
    });
    const budget = cluster.addBudget(
      `storage/rook-ceph-osd${swapped ? "-host-worker-1" : ""}`,
      labels,
      { maxUnavailable: swapped ? 0 : 1 },
      pods,
    );
    budget.metadata.creationTimestamp = cluster.ago(2);
    return cluster;
  }
  const degraded = { health: "HEALTH_WARN", details: { PG_DEGRADED: { message: "Degraded data redundancy" } } };

  it("lets a node with two OSDs go while the placement groups are clean", async () => {
    expect(await found(withCeph({ health: "HEALTH_OK" }))).toEqual([]);
    expect(await found(withCeph({ health: "HEALTH_WARN", details: { RECENT_CRASH: {} } }))).toEqual([]);
    expect(await found(withCeph(degraded))).toEqual(["blocker operator-holds-budget rook-ceph-osd"]);
  });

  it("still overlaps a user's budget, as no OSD goes down for it to swap", async () => {
    const cluster = withCeph({ health: "HEALTH_OK" });
    cluster.addBudget("storage/all", {}, { minAvailable: 1 }, cluster.all("Pod").slice(-3));
    expect(await found(cluster)).toEqual(["blocker overlapping-budgets all"]);
  });

  it("blocks on a closed failure domain before the rollout, and not on one that the rollout closed", async () => {
    const cluster = withCeph(degraded, true);
    expect(await found(cluster)).toEqual(["blocker operator-holds-budget rook-ceph-osd-host-worker-1"]);
    cluster.renderConfigs();
    expect(await found(cluster)).toEqual([]);
    cluster.all("PodDisruptionBudget").at(-1).metadata.creationTimestamp = cluster.ago(600);
    expect(await found(cluster)).toHaveLength(1);
  });
});

describe("CloudNativePG", () => {
  function withDatabase(instances) {
    const cluster = new Cluster();
    const database = cluster.add(object("postgresql.cnpg.io/v1", "Cluster", "shop/db", { spec: { instances } }));
    const role = (name) => ({ "cnpg.io/cluster": "db", "cnpg.io/instanceRole": name });
    const pods = addPods(cluster, database, {
      "worker-0": role("primary"),
      ...(instances > 1 && { "worker-1": role("replica") }),
    });
    cluster.addBudget("shop/db-primary", role("primary"), { minAvailable: 1 }, pods.slice(0, 1));
    return { cluster, pods };
  }
  const held = ["blocker operator-holds-budget db-primary"];

  it("switches over only to a ready replica on a schedulable node", async () => {
    expect(await found(withDatabase(1).cluster)).toEqual(held);
    const { cluster, pods } = withDatabase(2);
    expect(await found(cluster)).toEqual([]);
    cluster.node("worker-1").spec.unschedulable = true;
    expect(await found(cluster)).toEqual(held);
    cluster.node("worker-1").spec.unschedulable = false;
    cluster.breakPod(pods[1]);
    expect(await found(cluster)).toEqual(held);
  });
});

describe("Zalando", () => {
  const database = (spec) => object("acid.zalan.do/v1", "postgresql", "shop/db", { spec });
  const configuration = { kubernetes: { node_readiness_label: { "node-role.kubernetes.io/worker": "" } } };

  it.each([
    ["nothing", () => {}, false],
    ["the operator down", (cluster) => cluster.breakPod(cluster.get("Pod", "postgres-operator-0")), true],
    [
      "no ready replica",
      (cluster) => cluster.breakPod(addPods(cluster, database(), { "worker-1": { "cluster-name": "db" } })[0]),
      true,
    ],
    ["a maintenance window", (cluster) => cluster.add(database({ maintenanceWindows: ["Sat:00:00-04:00"] })), true],
    [
      "a readiness label",
      (cluster) => cluster.add(object("acid.zalan.do/v1", "OperatorConfiguration", "ops/config", { configuration })),
      true,
    ],
  ])("moves even a lone primary; with %s it blocks: %s", async (_, change, blocks) => {
    const cluster = new Cluster();
    cluster.addApp("ops/postgres-operator", ["worker-2"]);
    cluster.addApp("shop/postgres-db-pdb", ["worker-0"], {
      labels: { "spilo-role": "master", "cluster-name": "db" },
      budget: { minAvailable: 1 },
    });
    change(cluster);
    expect(await found(cluster)).toEqual(blocks ? ["blocker operator-holds-budget postgres-db-pdb"] : []);
  });
});

it("Strimzi's zero budget blocks only without the Drain Cleaner", async () => {
  const cluster = new Cluster();
  cluster.addApp("kafka/brokers", ["worker-0", "worker-1"], {
    labels: { "strimzi.io/kind": "Kafka" },
    budget: { maxUnavailable: 0 },
  });
  expect(await found(cluster)).toEqual(["blocker operator-holds-budget brokers"]);
  const webhooks = [
    { name: "cleaner", rules: [{ apiGroups: [""], operations: ["CREATE"], resources: ["pods/eviction"] }] },
  ];
  cluster.add(
    object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "strimzi-drain-cleaner", { webhooks }),
  );
  expect(await found(cluster)).toEqual([]);
  const labels = { "strimzi.io/kind": "Kafka", "strimzi.io/name": "events-cruise-control" };
  cluster.addApp("kafka/cruise-control", ["worker-2"], { labels, budget: { minAvailable: 1 } });
  expect(await found(cluster)).toEqual(["blocker budget-allows-none cruise-control"]);
});

describe("Longhorn", () => {
  const longhorn = (kind, name, fields) => object("longhorn.io/v1beta2", kind, `longhorn/${name}`, fields);
  const replica = (nodeID) =>
    longhorn("Replica", `on-${nodeID}`, { spec: { volumeName: "v", nodeID, healthyAt: "2026-01-01T00:00:00Z" } });
  const attached = longhorn("Volume", "v", { status: { state: "attached", currentNodeID: "worker-0" } });

  it.each([
    ["two replicas", [replica("worker-0"), replica("worker-1")], false],
    ["the last replica", [replica("worker-0")], true],
    [
      "the last replica, and a lenient policy",
      [replica("worker-0"), longhorn("Setting", "node-drain-policy", { value: "always-allow" })],
      false,
    ],
    ["a volume attached by hand", [replica("worker-0"), replica("worker-1"), attached], true],
  ])("with %s blocks: %s", async (_, objects, blocks) => {
    const cluster = new Cluster();
    cluster.add(...objects);
    const labels = { "longhorn.io/component": "instance-manager" };
    const pods = addPods(cluster, longhorn("InstanceManager", "instance-manager"), { "worker-0": labels });
    cluster.addBudget("longhorn/instance-manager-0", labels, { minAvailable: 1 }, pods);
    expect(await found(cluster)).toEqual(blocks ? ["blocker operator-holds-budget instance-manager-0"] : []);
  });
});

it.each([
  [2, []],
  [3, ["blocker operator-holds-budget logs-es-default"]],
])("ECK's minAvailable %i of 3 is real: %j", async (minAvailable, expected) => {
  const cluster = new Cluster();
  cluster.addApp("search/logs-es-default", ["worker-0", "worker-1", "worker-2"], { budget: { minAvailable } });
  expect(await found(cluster)).toEqual(expected);
});

it("a guard that is down stalls another master, and the fix leaves its budget alone", async () => {
  const cluster = new Cluster();
  cluster.breakPod(cluster.guard("etcd", "master-2"));
  const { found: stalls, findings } = await judge(cluster);
  expect(stalls).toEqual(["blocker budget-unhealthy etcd-guard-pdb"]);
  expect(findings[0].remedy).not.toMatch(/patch|delete/);
});
