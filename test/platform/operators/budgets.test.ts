// Budgets that an operator holds at zero on purpose: each is quiet when healthy, and blocks in its own conditions.
import { describe, expect, it } from "vitest";
import { Cluster } from "../../fixtures/cluster.ts";
import { rolling } from "../../fixtures/guarded.ts";
import { judgeWith, snapshotOf } from "../../fixtures/judge.ts";
import { object } from "../../fixtures/objects.ts";
import * as add from "../../fixtures/operators.ts";
import { cpu } from "../../fixtures/placement.ts";

const judge = judgeWith("drains");
const found = async (cluster, options) => (await judge(cluster, options)).found;

/** As from a capture of a release that did not keep this field. */
async function lacking(cluster, input, field) {
  const { inputs } = await snapshotOf(cluster);
  return { inputs: { [input]: { ...inputs[input], lacking: { fields: [field], capture: "The capture" } } } };
}

describe.each([true, false])("KubeVirt, with a budget: %s", (withBudget) => {
  function withMachine(evictionStrategy, migratable) {
    const cluster = new Cluster();
    const { budget } = add.addGuardedVm(cluster, evictionStrategy ?? "", migratable);
    if (!withBudget) cluster.remove(budget);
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

describe("a migration", () => {
  const stuck = ["blocker vm-cannot-migrate db"];
  const labels = (...keys) => Object.fromEntries(keys.map((key) => [key.replace("/", ".node.kubevirt.io/"), "true"]));
  const older = ["host-model-cpu/Old", "cpu-model-migration/Old"];
  const newer = ["host-model-cpu/New", "cpu-model-migration/New", "cpu-model-migration/Old"];
  function withCpus(source, others) {
    const cluster = new Cluster();
    for (const node of add.workers) {
      const own = labels(...(node === "worker-1" ? source : others));
      Object.assign(cluster.node(node).metadata.labels, own, { "kubevirt.io/schedulable": "true" });
    }
    const { pod, budget } = add.addGuardedVm(cluster, "LiveMigrateIfPossible");
    return { cluster, pod, budget, machine: cluster.get("VirtualMachineInstance", "db") };
  }

  it.each([
    [older, newer, []],
    [newer, older, stuck],
    [[...older, "host-model-required-features/vmx"], older, stuck],
    [[...older, "host-model-required-features/vmx", "cpu-feature/vmx"], [...older, "cpu-feature/vmx"], []],
    [["cpu-vendor/AMD"], ["cpu-vendor/Intel"], stuck],
  ])("from %j to %j: %j", async (source, others, expected) => {
    expect(await found(withCpus(source, others).cluster)).toEqual(expected);
  });

  it("needs no more than a named model, or the one that it was migrated with", async () => {
    const named = withCpus(newer, older);
    named.machine.spec.domain = { cpu: { model: "Old" } };
    expect(await found(named.cluster)).toEqual([]);
    const migrated = withCpus(newer, older);
    migrated.pod.spec.nodeSelector = labels("cpu-model-migration/Old");
    expect(await found(migrated.cluster)).toEqual([]);
  });

  it("needs room on a node with its CPU", async () => {
    const { cluster } = withCpus(newer, older);
    Object.assign(cluster.node("worker-2").metadata.labels, labels(...newer));
    expect(await found(cluster)).toEqual([]);
    cluster.addApp("ops/filler", ["worker-2"], { kind: "DaemonSet", spec: cpu(5) });
    expect(await found(cluster)).toEqual(stuck);
  });

  it("only names the gap where a capture lacks the model", async () => {
    const { cluster } = withCpus(newer, older);
    const options = await lacking(cluster, "virtualMachineInstances", "spec.domain.cpu.model");
    expect(await judge(cluster, options)).toMatchObject({ found: [], gaps: [{ decisive: false }] });
  });

  it.each([
    [[0], []],
    [[1], stuck],
    [[0, 2], stuck],
  ])("with virt-handler down on the workers %j: %j", async (down, expected) => {
    const { cluster } = withCpus(older, older);
    for (const index of down) cluster.breakPod(cluster.get("Pod", `virt-handler-${index}`));
    expect(await found(cluster)).toEqual(expected);
  });

  it("is not waited for if nothing refuses the eviction without virt-api", async () => {
    const { cluster, budget } = withCpus(older, older);
    cluster.remove(budget, cluster.get("Pod", "virt-api-0"));
    expect(await found(cluster)).toEqual([]);
    const webhooks = [{ name: "virt-launcher-eviction-interceptor.kubevirt.io", failurePolicy: "Fail" }];
    cluster.add(object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "virt", { webhooks }));
    expect(await found(cluster)).toEqual(stuck);
  });
});

describe("Rook", () => {
  const recovering = { PG_DEGRADED: { message: "Degraded data redundancy: 9/90 objects degraded, 3 pgs degraded" } };
  const undersized = { PG_DEGRADED: { message: `${recovering.PG_DEGRADED.message}, 3 pgs undersized` } };
  const held = ["blocker operator-holds-budget rook-ceph-osd"];
  const delayed = ["warning may-stall rook-ceph-osd"];

  it.each([
    [{}, []],
    [{ MGR_MODULE_ERROR: {} }, []],
    [{ OBJECT_MISPLACED: {} }, delayed],
    [recovering, delayed],
    [undersized, held],
    [{ PG_DAMAGED: {} }, held],
    [{ PG_BACKFILL_FULL: {} }, held],
  ])("with every OSD up and %j: %j", async (details, expected) => {
    const cluster = new Cluster();
    add.addCeph(cluster, details);
    const { found: stalls, findings } = await judge(cluster);
    expect(stalls).toEqual(expected);
    // The first node's two OSDs still go.
    for (const { evidence, remedy } of findings)
      expect([evidence.node, remedy.startsWith("Repair")]).toEqual(["worker-1", expected === held]);
  });

  it("asks for an OSD that is down, unless Ceph has recovered without it", async () => {
    const [clean, short] = [new Cluster(), new Cluster()];
    clean.breakPod(add.addCeph(clean).pods[0]);
    expect(await found(clean)).toEqual([]);
    short.breakPod(add.addCeph(short, undersized, true).pods[0]);
    expect((await judge(short)).findings).toMatchObject([
      { severity: "blocker", remedy: expect.stringMatching(/^Bring every OSD back/) },
    ]);
  });

  it("still overlaps a user's budget, as no OSD goes down for it to swap", async () => {
    const cluster = new Cluster();
    cluster.addBudget("storage/all", {}, { minAvailable: 1 }, add.addCeph(cluster).pods);
    expect(await found(cluster)).toEqual(["blocker overlapping-budgets all"]);
  });

  it("blocks on a closed failure domain before the rollout, and not on one that the rollout closed", async () => {
    const cluster = new Cluster();
    const { budget } = add.addCeph(cluster, undersized, true);
    expect(await found(cluster)).toEqual(["blocker operator-holds-budget rook-ceph-osd-host-worker-1"]);
    cluster.renderConfigs();
    expect(await found(cluster)).toEqual([]);
    budget.metadata.creationTimestamp = cluster.ago(600);
    expect(await found(cluster)).toHaveLength(1);
  });

  it("does not put damage down to the rollout", async () => {
    const cluster = rolling();
    add.addCeph(cluster, { PG_DAMAGED: {} }, true);
    expect(await found(cluster)).toEqual(["blocker operator-holds-budget rook-ceph-osd-host-worker-1"]);
  });
});

describe.each(Object.keys(add.postgresBuilds))("CloudNativePG, %s", (build) => {
  const [group, prefix] = add.postgresBuilds[build];
  const held = ["blocker operator-holds-budget db-primary"];

  it("blocks with one instance, which a pooler does not make two, and names its own group", async () => {
    const cluster = new Cluster();
    add.addPostgres(cluster, 1, build);
    const labels = { [`${prefix}/cluster`]: "db", [`${prefix}/poolerName`]: "rw" };
    cluster.addApp("shop/pooler", ["worker-1"], { labels });
    const { found: stalls, findings } = await judge(cluster);
    expect(stalls).toEqual(held);
    expect(findings[0].remedy).toContain(`clusters.${group}`);
  });

  it("switches over only to a ready replica on a schedulable node", async () => {
    const cluster = new Cluster();
    const { pods } = add.addPostgres(cluster, 2, build);
    expect(await judge(cluster, { unread: ["clusters"] })).toMatchObject({ status: "pass" });
    cluster.node("worker-1").spec.unschedulable = true;
    expect(await found(cluster)).toEqual(held);
    cluster.node("worker-1").spec.unschedulable = false;
    cluster.breakPod(pods[1]);
    expect(await found(cluster)).toEqual(held);
  });

  it.each([
    ["Running", held],
    ["Pending", []],
  ])("with one replica well and one unready in phase %s: %j", async (phase, expected) => {
    const cluster = new Cluster();
    cluster.breakPod(add.addPostgres(cluster, 3, build).pods[2], { phase });
    expect(await found(cluster)).toEqual(expected);
  });
});

it("two budgets that would each yield still overlap, and the one to delete is the user's", async () => {
  const cluster = new Cluster();
  const [primary] = add.addPostgres(cluster).pods;
  cluster.addBudget("shop/a-copy", primary.metadata.labels, { minAvailable: 1 }, [primary]);
  expect(await found(cluster)).toEqual(["blocker overlapping-budgets a-copy"]);
});

it.each([
  [3, undefined, "blocker operator-holds-budget"],
  [5, undefined, "warning may-stall"],
  [5, "4", "blocker operator-holds-budget"],
])("Portworx with one of %i storage nodes down, and a minimum of %s: %s", async (size, minimum, expected) => {
  const cluster = new Cluster();
  const { storage, pods } = add.addPortworx(cluster, [...add.workers, "master-0", "master-1"].slice(0, size));
  storage.metadata.annotations = minimum && { "portworx.io/storage-pdb-min-available": minimum };
  expect(await found(cluster)).toEqual([]);
  cluster.breakPod(pods[2]);
  expect(await found(cluster)).toContain(`${expected} px-worker-0`);
});

describe("an unknown operator's budget", () => {
  it("is a warning until it has held a drain for half an hour", async () => {
    const cluster = rolling();
    add.addStore(cluster);
    add.drainFor(cluster, "worker-1", 29);
    expect(await found(cluster)).toEqual(["warning may-stall leader"]);
    add.drainFor(cluster, "worker-1", 31);
    expect(await found(cluster)).toEqual(["blocker budget-allows-none leader"]);
  });

  it.each([
    [{ duty: "leader" }, "warning may-stall"],
    [{ app: "db" }, "blocker budget-allows-none"],
    [{ "statefulset.kubernetes.io/pod-name": "db-0" }, "blocker budget-allows-none"],
  ])("on a StatefulSet's pod by %j: %s, with the fix in its owner", async (selector, expected) => {
    const cluster = new Cluster();
    const { pods } = cluster.addApp("shop/db", ["worker-1"]);
    pods[0].metadata.labels = { ...pods[0].metadata.labels, ...selector };
    const store = object("quill.invalid/v1", "Store", "shop/orders", {});
    add.addOwnedBudget(cluster, store, "db", selector, { minAvailable: 1 }, pods);
    const { found: stalls, findings } = await judge(cluster);
    expect(stalls).toEqual([`${expected} db`]);
    expect(findings[0].remedy).toMatch(/: oc -n shop edit store.quill.invalid orders$/);
  });

  it("is a blocker if no custom resource owns it", async () => {
    const cluster = new Cluster();
    add.addStore(cluster).budget.metadata.ownerReferences = [];
    expect(await found(cluster)).toEqual(["blocker budget-allows-none leader"]);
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
      (cluster) => cluster.breakPod(add.addPods(cluster, database(), [["worker-1", { "cluster-name": "db" }]])[0]),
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
    add.addZalando(cluster);
    change(cluster);
    expect(await found(cluster)).toEqual(blocks ? ["blocker operator-holds-budget postgres-db-pdb"] : []);
  });
});

it("Strimzi's zero budget blocks only without the Drain Cleaner", async () => {
  const cluster = new Cluster();
  const { webhook } = add.addKafka(cluster);
  cluster.remove(webhook);
  expect(await found(cluster)).toEqual(["blocker operator-holds-budget brokers"]);
  cluster.add(webhook);
  expect(await found(cluster)).toEqual([]);
  const labels = { "strimzi.io/kind": "Kafka", "strimzi.io/name": "events-cruise-control" };
  cluster.addApp("kafka/cruise-control", ["worker-2"], { labels, budget: { minAvailable: 1 } });
  expect(await found(cluster)).toEqual(["blocker budget-allows-none cruise-control"]);
});

it("Strimzi's zero budget blocks when the Drain Cleaner runs, but its service does not reach it", async () => {
  const cluster = new Cluster();
  const { slice } = add.addKafka(cluster);
  slice.endpoints = [];
  expect(await found(cluster)).toEqual(["blocker operator-holds-budget brokers"]);
  expect(await found(cluster, { unread: ["endpointslices"] })).toEqual([]);
});

describe("Longhorn", () => {
  const held = ["blocker operator-holds-budget instance-manager-0"];
  const setting = (name, value) => add.longhornObject("Setting", name, { value });
  function withVolume(policy, replicas, attachedTo, nodes) {
    const cluster = new Cluster();
    const { controller } = add.addLonghorn(cluster, nodes);
    const kubernetesStatus = { namespace: "shop", pvcName: "files" };
    const status = { state: attachedTo ? "attached" : "detached", currentNodeID: attachedTo, kubernetesStatus };
    cluster.add(setting("node-drain-policy", policy), add.longhornObject("Volume", "v", { status }));
    for (const nodeID of add.workers.slice(0, replicas)) {
      const spec = { volumeName: "v", nodeID, healthyAt: cluster.ago(900), desireState: attachedTo && "running" };
      cluster.add(add.longhornObject("Replica", `on-${nodeID}`, { spec }));
    }
    return { cluster, controller };
  }

  it.each([
    ["", 2, undefined, []],
    ["", 1, undefined, held],
    ["always-allow", 1, "worker-1", []],
    ["always-allow", 2, "worker-0", held],
    ["allow-if-replica-is-stopped", 1, undefined, []],
    ["allow-if-replica-is-stopped", 1, "worker-1", held],
    ["allow-if-replica-is-stopped", 2, "worker-1", []],
    ["block-for-eviction-if-contains-last-replica", 1, undefined, []],
    ["block-for-eviction-if-contains-last-replica", 3, undefined, []],
    ["block-for-eviction", 2, undefined, []],
    ["block-for-eviction", 3, undefined, held],
  ])("policy %j, %i replicas, attached by hand to %s: %j", async (policy, replicas, attachedTo, expected) => {
    expect(await found(withVolume(policy, replicas, attachedTo).cluster)).toEqual(expected);
  });

  it("moves a replica only to another storage node, which may hold two if that is allowed", async () => {
    const alone = withVolume("block-for-eviction-if-contains-last-replica", 1, undefined, ["worker-0"]);
    expect(await found(alone.cluster)).toEqual(held);
    const { cluster } = withVolume("block-for-eviction", 3);
    cluster.add(setting("replica-soft-anti-affinity", "true"));
    expect(await found(cluster)).toEqual([]);
  });

  it.each([
    ["v1.4.1", held],
    ["v1.4.2", []],
    ["v1.10.0", []],
  ])("%s without the node's own manager: %j", async (version, expected) => {
    const { cluster, controller } = withVolume("", 2);
    cluster.add(setting("current-longhorn-version", version));
    cluster.breakPod(controller.pods[0]);
    expect(await found(cluster)).toEqual(expected);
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
