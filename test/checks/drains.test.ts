import { describe, expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { judgeWith } from "../fixtures/judge.ts";
import { inNodePool } from "../fixtures/node-pools.ts";
import { mco, object } from "../fixtures/objects.ts";
import { addKafka } from "../fixtures/operators.ts";
import { addVm, cpu, local, onePerNode } from "../fixtures/placement.ts";

const judge = judgeWith("drains");
const [w0, w1, w2] = ["worker-0", "worker-1", "worker-2"];

function withApp(nodes, options, clusterOptions) {
  const cluster = new Cluster(clusterOptions);
  return { cluster, ...cluster.addApp("shop/app", nodes, options) };
}
const found = async ({ cluster }, options) => (await judge(cluster, options)).found;

function addAutoscaler(cluster) {
  cluster.add(
    object("autoscaling.openshift.io/v1", "ClusterAutoscaler", "default"),
    object("autoscaling.openshift.io/v1beta1", "MachineAutoscaler", "machines/a"),
  );
}

describe("a budget", () => {
  it.each([
    [{ minAvailable: 3 }, "--replicas=4"],
    [{ minAvailable: "67%" }, "--replicas=4"],
    [{ minAvailable: "100%" }, '{"minAvailable":2}'],
    [{ maxUnavailable: 0 }, '{"maxUnavailable":1}'],
    [{}, '{"minAvailable":2}'],
  ])("of %j over three pods can never allow an eviction, and is one finding", async (budget, fix) => {
    const { findings } = await judge(withApp([w0, w1, w2], { budget }).cluster);
    expect(findings).toMatchObject([
      { code: "drains/budget-allows-none", evidence: { nodes: [w0, w1, w2], position: 1, poolSize: 3 } },
    ]);
    expect(findings[0].remedy).toContain(fix);
  });

  it.each([
    ["three pods on one node with room elsewhere", [w0, w0, w0], { maxUnavailable: 1 }],
    ["10% of one pod", [w0], { maxUnavailable: "10%" }],
    ["no pod", [], { minAvailable: 1 }],
  ])("over %s is harmless", async (_, nodes, budget) => {
    expect(await found(withApp(nodes, { budget }))).toEqual([]);
  });

  it("is moot for DaemonSet pods, finished pods, a single node and nodes that are done", async () => {
    const budget = { minAvailable: 1 };
    expect(await found(withApp([w0], { kind: "DaemonSet", budget }))).toEqual([]);
    const finished = withApp([w0], { kind: "Job", budget });
    finished.cluster.breakPod(finished.pods[0], { phase: "Succeeded" });
    expect(await found(finished)).toEqual([]);
    expect((await judge(withApp(["master-0"], { budget }, { shape: "single-node" }).cluster)).status).toBe("skipped");

    const app = withApp([w0], { budget });
    app.cluster.startUpdate("4.18.10");
    expect(await found(app)).toHaveLength(1);
    app.cluster.renderConfigs();
    app.cluster.advance(w0, "done");
    expect(await found(app)).toEqual([]);
  });

  it("blocks when it overlaps another, fails to sync, or is stale, whatever it allows", async () => {
    const overlapping = withApp([w0, w1], { budget: { maxUnavailable: 1 } });
    overlapping.cluster.addBudget("shop/everything", {}, { minAvailable: 0 }, overlapping.pods);
    expect(await found(overlapping)).toEqual(["blocker overlapping-budgets everything"]);
    expect(await found(withApp([w0, w1], { kind: "Job", budget: { maxUnavailable: 1 } }))).toEqual([
      "blocker budget-sync-failed app",
    ]);
    const stale = withApp([w0, w1], { budget: { maxUnavailable: 1 } });
    stale.budget.metadata.generation = 2;
    expect(await found(stale)).toEqual(["blocker budget-stale app"]);
  });

  it("names an unknown operator that owns it", async () => {
    const app = withApp([w0], { budget: { maxUnavailable: 0 } });
    app.budget.metadata.ownerReferences = [{ kind: "RedisCluster", name: "cache", controller: true }];
    expect((await judge(app.cluster)).findings[0].message).toContain("which RedisCluster cache owns");
  });
});

describe("an unready pod", () => {
  it.each([
    ["4.18.9", undefined, ["blocker budget-unhealthy app"]],
    ["4.18.9", "AlwaysAllow", []],
    ["4.13.9", "AlwaysAllow", ["blocker budget-unhealthy app"]],
  ])("that crash-loops alone, on %s with policy %s: %j", async (version, unhealthyPodEvictionPolicy, expected) => {
    const app = withApp([w0], { budget: { maxUnavailable: 1, unhealthyPodEvictionPolicy } }, { version });
    app.cluster.breakPod(app.pods[0], { waiting: "CrashLoopBackOff" });
    expect(await found(app)).toEqual(expected);
  });

  it("is excused while it is young and its workload advances, and not for youth alone", async () => {
    const app = withApp([w0, w1], { budget: { minAvailable: 1 } });
    app.cluster.breakPod(app.pods[1], { minutes: 2 });
    expect(await found(app)).toEqual(["blocker budget-unhealthy app"]);
    app.pods[1].metadata.labels = { app: "app", "controller-revision-hash": "new" };
    expect(await found(app)).toEqual(["note budget-reopening app"]);
    app.cluster.set(app.pods[1], "Ready", "False", { minutes: 11 });
    expect(await found(app)).toEqual(["blocker budget-unhealthy app"]);
  });

  it("holds a drain once it has overstayed its grace period", async () => {
    const app = withApp([w1]);
    app.pods[0].metadata.deletionTimestamp = app.cluster.ago(-50);
    expect(await found(app)).toEqual([]);
    app.pods[0].metadata.deletionTimestamp = app.cluster.ago(60);
    expect(await found(app)).toEqual(["blocker pod-stuck-terminating app-0"]);
  });
});

describe("a replacement", () => {
  const budget = { maxUnavailable: 1 };

  it("that only waits for its own node is no stall", async () => {
    expect(await found(withApp([w0, w1, w2], { budget, spec: onePerNode("app") }))).toEqual([]);
  });

  it("that fits nowhere stalls its own node's second eviction, and says why", async () => {
    const { cluster } = withApp([w1, w1], { budget, spec: cpu(3) });
    for (const node of [w0, w2]) cluster.addApp(`ops/filler-${node}`, [node], { kind: "DaemonSet", spec: cpu(6) });
    const { findings, summary } = await judge(cluster);
    expect(summary).toBe("the worker pool would stop at worker-1, node 2 of 3");
    expect(findings).toMatchObject([
      { code: "drains/replacement-cannot-start", severity: "blocker", evidence: { workload: { name: "app" } } },
    ]);
    expect(findings[0].message).toContain("2 nodes lack cpu");
    expect(findings[0].remedy).toContain('{"maxUnavailable":2}');
  });

  it("may make room by preempting", async () => {
    const stalls = async (spec) => {
      const { cluster } = withApp([w0, w0], { budget, spec: { ...cpu(3), ...spec } }, { workers: 2 });
      cluster.addApp("ops/filler", [w1], { spec: { ...cpu(6), nodeSelector: { "kubernetes.io/hostname": w1 } } });
      return (await judge(cluster)).status;
    };
    expect(await stalls({ priority: 10 })).toBe("pass");
    expect(await stalls({ priority: 10, preemptionPolicy: "Never" })).toBe("block");
  });

  it.each([
    [
      "a namespace's new node selector",
      (cluster) =>
        cluster.add(
          object("v1", "Namespace", "shop", {
            metadata: { annotations: { "openshift.io/node-selector": "tier=gone" } },
          }),
        ),
    ],
    [
      "the cluster's default node selector",
      (cluster) =>
        cluster.add(object("v1", "Namespace", "shop")) &&
        Object.assign(cluster.get("Scheduler", "cluster").spec, { defaultNodeSelector: "tier=gone" }),
    ],
    [
      "an exceeded quota",
      (cluster) =>
        cluster.add(
          object("v1", "ResourceQuota", "shop/pods", { status: { hard: { pods: "1" }, used: { pods: "2" } } }),
        ),
    ],
    ["a changed template", (cluster) => Object.assign(cluster.get("StatefulSet", "app").spec.template.spec, cpu(99))],
  ])("can never run after %s", async (_, change) => {
    const app = withApp([w0, w2], { budget });
    expect(await found(app)).toEqual([]);
    change(app.cluster);
    expect(await found(app)).toEqual(["blocker replacement-cannot-start app"]);
  });

  it("is a warning when an autoscaler might add a node, unless no node could help", async () => {
    const judgeScaled = ({ cluster }) => {
      addAutoscaler(cluster);
      return found({ cluster });
    };
    const crowded = withApp([w0, w0], { budget, spec: cpu(3) }, { workers: 2 });
    crowded.cluster.addApp("ops/filler", [w1], { kind: "DaemonSet", spec: cpu(6) });
    expect(await judgeScaled(crowded)).toEqual(["warning may-stall app"]);
    const pinned = withApp([w0, w0], { budget });
    for (const pod of pinned.pods) local(pinned.cluster, pod);
    expect(await judgeScaled(pinned)).toEqual(["blocker replacement-cannot-start app"]);
  });
});

it("lists every stall in one run, in any order of its inputs", async () => {
  const cluster = new Cluster();
  for (const node of [w2, w0]) cluster.addApp(`shop/on-${node}`, [node], { budget: { minAvailable: 1 } });
  const result = await judge(cluster);
  expect(result.found).toEqual(["blocker budget-allows-none on-worker-0", "blocker budget-allows-none on-worker-2"]);
  cluster.objects.reverse();
  expect(await judge(cluster)).toEqual(result);
});

it("warns for a paused pool, and blocks when --pool asks about it on an up-to-date cluster", async () => {
  const app = withApp([w1], { budget: { minAvailable: 1 } });
  app.cluster.addApp("shop/on-master", ["master-0"], { budget: { minAvailable: 1 } });
  app.cluster.version.status.availableUpdates = null;
  app.cluster.pool("worker").spec.paused = true;
  expect(await found(app)).toEqual(["blocker budget-allows-none on-master", "warning budget-allows-none app"]);
  expect(await found(app, { target: { pools: ["worker"] } })).toEqual(["blocker budget-allows-none app"]);
  await expect(found(app, { target: { pools: ["wroker"] } })).rejects.toThrow("The pools are: master, worker");
});

it("warns of what it cannot know, and only where a drain meets it", async () => {
  const app = withApp([w0, w1], { budget: { maxUnavailable: 1 }, spec: { schedulerName: "volcano" } });
  app.pods[0].metadata.finalizers = ["example.com/hold", "batch.kubernetes.io/job-tracking"];
  const webhook = (name, resources, namespaceSelector) => {
    const webhooks = [{ name, namespaceSelector, rules: [{ apiGroups: [""], operations: ["CREATE"], resources }] }];
    return object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", name, { webhooks });
  };
  const namespaces = [...new Set(app.cluster.all("Pod").map(({ metadata }) => metadata.namespace))].map((name) =>
    object("v1", "Namespace", name),
  );
  app.cluster.add(
    ...namespaces,
    webhook("evictions", ["pods/eviction"]),
    webhook("pods", ["*"]),
    webhook("elsewhere", ["*/*"], { matchLabels: { no: "match" } }),
  );
  expect(await found(app)).toEqual([
    "warning custom-finalizer app-0",
    "warning custom-scheduler app-0",
    "warning eviction-webhook evictions",
  ]);
});

it.each([
  ["statefulsets", "unknown"],
  ["poddisruptionbudgets", "unknown"],
  ["machineconfigpools", "unknown"],
  ["replicasets", "pass"],
  ["persistentvolumes", "pass"],
  ["namespaces", "pass"],
  ["virtualmachineinstances", "pass"],
])("without %s, a StatefulSet's cluster is %s", async (plural, status) => {
  expect((await judge(withApp([w0, w1]).cluster, { unread: [plural] })).status).toBe(status);
});

it("needs volumes once a pod has a claim", async () => {
  const { cluster, pods } = withApp([w0]);
  local(cluster, pods[0]);
  expect((await judge(cluster, { unread: ["persistentvolumes"] })).status).toBe("unknown");
});

it("never points an overlap's fix at a guard's budget", async () => {
  const cluster = new Cluster();
  cluster.addBudget("openshift-etcd/default-pdb", {}, { minAvailable: 0 }, [cluster.guard("etcd", "master-0")]);
  const { found: stalls, findings } = await judge(cluster);
  expect(stalls).toEqual(["blocker overlapping-budgets default-pdb"]);
  expect(findings[0].remedy).not.toContain("etcd-guard-pdb");
});

it("offers pods that cannot leave their node a fix that works", async () => {
  const app = withApp([w0, w0], {
    budget: { minAvailable: 2 },
    spec: { nodeSelector: { "kubernetes.io/hostname": w0 } },
  });
  expect((await judge(app.cluster)).findings[0].remedy).toMatch(
    /^Relax the budget, and accept an outage: [^;]*"minAvailable":0/,
  );
});

it("does not hope for an autoscaler where a new node would not open the budget", async () => {
  const app = withApp([w0, w1, undefined], { budget: { minAvailable: 2 }, spec: cpu(5) }, { workers: 2 });
  for (const pod of app.pods)
    app.cluster.breakPod(pod, pod.spec.nodeName ? { waiting: "CrashLoopBackOff" } : { phase: "Pending" });
  addAutoscaler(app.cluster);
  expect(await found(app)).toEqual(["blocker budget-unhealthy app"]);
});

it("lets a master come back that only awaits its uncordon", async () => {
  const cluster = new Cluster();
  cluster.startUpdate("4.18.10");
  cluster.renderConfigs();
  const node = cluster.advance("master-0", "done");
  node.metadata.annotations[mco("lastAppliedDrain")] = "drain-rendered-master-new";
  node.spec.unschedulable = true;
  cluster.remove(cluster.breakPod(cluster.guard("etcd", "master-0")));
  expect(await found({ cluster })).toEqual([]);
});

it("gives a budget that was just created time for its first status", async () => {
  const app = withApp([w0, w1], { budget: { minAvailable: 1 } });
  Object.assign(app.budget, {
    status: {},
    metadata: { ...app.budget.metadata, generation: 1, creationTimestamp: app.cluster.ago(0) },
  });
  expect(await found(app)).toEqual([]);
});

describe("a replica that is not yet replaced", () => {
  it("is expected back, unless its controller cannot create it", async () => {
    const { cluster, owner, pods } = withApp([w0, w1], { kind: "ReplicaSet", budget: { maxUnavailable: 1 } });
    cluster.remove(cluster.breakPod(pods[0]));
    expect((await found({ cluster })).filter((line) => !line.startsWith("note"))).toEqual([]);
    cluster.set(Object.assign(owner, { status: {} }), "ReplicaFailure", "True", { message: "exceeded quota: pods" });
    expect(await found({ cluster })).toEqual(["blocker budget-unhealthy app"]);
  });
});

it("keeps a one-pod workload's replicas in a shared budget while that pod is replaced", async () => {
  const cluster = new Cluster();
  const labels = { tier: "shared" };
  const stranded = cluster.addApp("shop/a-writer", [w0], {
    labels,
    spec: { nodeSelector: { "kubernetes.io/hostname": w0 } },
  });
  const reader = cluster.addApp("shop/b-reader", [w0, w1], { labels });
  cluster.addBudget("shop/shared", labels, { maxUnavailable: 1 }, [...stranded.pods, ...reader.pods]);
  expect(await found({ cluster })).toEqual(["warning may-stall shared"]);
});

describe("what the only other node has against a replacement", () => {
  const budget = { maxUnavailable: 1 };
  const hostPort = { containers: [{ name: "main", ports: [{ hostPort: 80 }] }] };
  const labelSelector = { matchLabels: { app: "app" } };
  const spread = (topologyKey) => ({
    topologySpreadConstraints: [{ topologyKey, maxSkew: 1, whenUnsatisfiable: "DoNotSchedule", labelSelector }],
  });
  const term = { labelSelector: { matchLabels: { app: "gone" } }, topologyKey: "kubernetes.io/hostname" };
  const affinity = { affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } } };
  const offer = (allocatable) => (cluster) => Object.assign(cluster.node(w1).status.allocatable, allocatable);
  const taint = (key) => (cluster) => Object.assign(cluster.node(w1).spec, { taints: [{ key, effect: "NoSchedule" }] });
  const [room, rules, other] = ["free room", "loosen the pods' placement rules", "another node that they may use"];

  it.each([
    ["lacks cpu", room, cpu(1), offer({ cpu: "0" })],
    ["has its limit of pods", room, {}, offer({ pods: "0" })],
    ["has its host port in use", rules, hostPort],
    ["is ruled out by pod anti-affinity", rules, onePerNode("app")],
    ["would break its topology spread", rules, spread("kubernetes.io/hostname")],
    ["has no label rack", other, spread("rack")],
    ["lacks the pods that its affinity wants", other, affinity],
    ["has the taint gpu", other, {}, taint("gpu")],
    ["does not match its node selector", other, { nodeSelector: { "kubernetes.io/hostname": w0 } }],
  ])("decides the fix, and whether an autoscaler could help: it %s", async (words, fix, spec, change) => {
    const { cluster } = withApp([w0, w0, w1, w1], { budget, spec }, { workers: 2 });
    change?.(cluster);
    expect((await judge(cluster)).findings).toMatchObject([
      {
        code: "drains/replacement-cannot-start",
        message: expect.stringContaining(`worker-1 ${words}`),
        remedy: expect.stringContaining(fix),
      },
    ]);
    addAutoscaler(cluster);
    expect(await found({ cluster })).toEqual([
      fix === other ? "blocker replacement-cannot-start app" : "warning may-stall app",
    ]);
  });

  it("may not count for a custom scheduler", async () => {
    const { cluster } = withApp([w0, w0], { budget, spec: { schedulerName: "volcano" } }, { workers: 2 });
    taint("gpu")(cluster);
    const { found: lines, findings } = await judge(cluster);
    expect(lines).toEqual(["warning may-stall app", "warning custom-scheduler app-0"]);
    expect(findings[0].message).toContain("Its scheduler, volcano, may decide otherwise.");
  });
});

it.each([
  ["is forbidden: unable to validate against any security context constraint", "would be refused: is forbidden"],
  ["is forbidden: exceeded quota: pods", undefined],
])("takes a ReplicaFailure as lasting, unless an eviction ends it: %s", async (message, why) => {
  const { cluster, owner } = withApp([w0, w1], { kind: "ReplicaSet", budget: { maxUnavailable: 1 } });
  cluster.set(Object.assign(owner, { status: {} }), "ReplicaFailure", "True", { message });
  expect((await judge(cluster)).findings).toMatchObject(why ? [{ message: expect.stringContaining(why) }] : []);
});

it("names a missing PVC as what keeps a replacement from starting", async () => {
  const spec = { volumes: [{ name: "data", persistentVolumeClaim: { claimName: "gone" } }] };
  const [finding] = (await judge(withApp([w0, w1], { budget: { maxUnavailable: 1 }, spec }).cluster)).findings;
  expect(finding.message).toMatch(/no node can take its replacement \(its \w+ shop\/gone does not exist\)/);
  expect(finding.remedy).toContain("Remove what stops the replacement");
});

it("only warns of pods whose owner is gone, as they may be collected first", async () => {
  const { cluster, owner } = withApp([w0, w1], { budget: { minAvailable: 1 } });
  cluster.remove(owner);
  const { found: lines, findings } = await judge(cluster);
  expect(lines).toEqual(["warning may-stall app"]);
  expect(findings[0].message).toContain("The owner of app-0 no longer exists");
  expect(findings[0].remedy).toContain("Give the pods a controller");
});

it.each([
  ["LiveMigrate", "False", ["blocker vm-cannot-migrate db"]],
  ["LiveMigrate", "True", []],
  ["External", "True", ["warning vm-external-eviction db"]],
])("a virtual machine with strategy %s, migratable %s: %j", async (strategy, migratable, expected) => {
  const cluster = new Cluster();
  addVm(cluster, w1, strategy, migratable);
  expect(await found({ cluster })).toEqual(expected);
});

it("gives an operator's reason and fix for a budget that it holds", async () => {
  const app = withApp([w0, w1], { labels: { "strimzi.io/kind": "Kafka" }, budget: { maxUnavailable: 0 } });
  expect((await judge(app.cluster)).findings).toMatchObject([
    {
      code: "drains/operator-holds-budget",
      message: expect.stringContaining("which Strimzi owns, stays closed because it allows no eviction"),
      remedy: expect.stringContaining("Install the Strimzi Drain Cleaner"),
    },
  ]);
});

describe("a pod that tolerates the cordon", () => {
  const sleeping = (seconds, more) => ({
    containers: [{ name: "main", lifecycle: { preStop: { sleep: { seconds } } }, ...more }],
  });
  const anywhere = { tolerations: [{ operator: "Exists" }], terminationGracePeriodSeconds: 140 };
  const pinned = { ...anywhere, nodeSelector: { "kubernetes.io/hostname": w0 } };
  const slow = { ...pinned, ...sleeping(120) };

  it.each([
    ["is pinned, and sleeps past an attempt", slow, ["blocker pod-keeps-returning app-0"]],
    ["could go elsewhere", { ...anywhere, ...sleeping(120) }, ["warning may-stall app-0"]],
    ["has only a long grace period", pinned, ["warning may-stall app-0"]],
    ["is killed in time", { ...slow, terminationGracePeriodSeconds: 40 }, []],
    ["tolerates another taint instead", { ...slow, tolerations: [{ key: "gpu", operator: "Exists" }] }, []],
    ["holds a host port", { ...pinned, ...sleeping(120, { ports: [{ hostPort: 80 }] }) }, []],
    ["avoids its own kind", { ...slow, ...onePerNode("app") }, []],
  ])("and %s", async (_, spec, expected) => {
    expect(await found(withApp([w0], { kind: "ReplicaSet", spec }))).toEqual(expected);
  });

  it("is one finding for all replicas", async () => {
    const app = withApp([w0, w0, w1], { kind: "ReplicaSet", spec: anywhere });
    expect(await found(app)).toEqual(["warning may-stall app-0"]);
  });

  it("holds nothing in a StatefulSet, or by a router's grace period", async () => {
    const { cluster } = withApp([w0], { spec: slow });
    cluster.operator("ingress").status.relatedObjects = [{ resource: "namespaces", name: "openshift-ingress" }];
    const spec = { ...anywhere, terminationGracePeriodSeconds: 3600 };
    cluster.addApp("openshift-ingress/router", [w0, w1], { kind: "ReplicaSet", spec });
    expect(await found({ cluster })).toEqual([]);
  });
});

it.each([
  ["ReplicaSet", "Succeeded", undefined, ["warning custom-finalizer app-0"]],
  ["DaemonSet", "Failed", undefined, ["warning custom-finalizer app-0"]],
  ["DaemonSet", "Failed", 1, ["warning custom-finalizer app-0"]],
  ["DaemonSet", "Failed", 60, ["blocker pod-stuck-terminating app-0"]],
  ["DaemonSet", "Running", 1, []],
  ["DaemonSet", "Running", 60, []],
])("a finalizer on a %s's %s pod, deleted %s minutes ago, gives %j", async (kind, phase, minutes, expected) => {
  const app = withApp([w0], { kind });
  const [{ metadata, status }] = app.pods;
  Object.assign(metadata, { finalizers: ["example.com/hold"], deletionTimestamp: minutes && app.cluster.ago(minutes) });
  status.phase = phase;
  expect(await found(app)).toEqual(expected);
});

it("warns of a stall that only one order of two equally old nodes meets", async () => {
  const app = withApp([w0], { spec: { nodeSelector: { "kubernetes.io/hostname": w0 } } });
  const { cluster, pods } = app;
  const spare = cluster.addPod("shop/spare", w1, { metadata: { labels: { app: "app" } } });
  cluster.addBudget("shop/app", { app: "app" }, { minAvailable: 1 }, [...pods, spare]);
  expect(await found(app)).toEqual([]);
  cluster.node(w1).metadata.creationTimestamp = cluster.node(w0).metadata.creationTimestamp;
  expect(await found(app)).toEqual(["warning may-stall app"]);
});

it.each([
  ["Replace", undefined, ["warning budget-allows-none app"]],
  ["Replace", "skip", []],
  ["Replace", "wait-completed", ["warning waits-for-completion app-0"]],
  ["InPlace", "skip", ["warning budget-allows-none app"]],
])("under %s, a closed budget with the drain rule %s gives %j", async (upgradeType, rule, expected) => {
  const cluster = inNodePool(new Cluster({ shape: "hosted" }), upgradeType);
  cluster.addApp("shop/app", [w0], { budget: { minAvailable: 1 }, labels: rule && { "cluster.x-k8s.io/drain": rule } });
  expect(await found({ cluster })).toEqual([...expected, "note node-pool-assumed workers"]);
});

it.each([
  ["InPlace", { upgradeType: "InPlace", typeAssumed: [] }],
  [undefined, { upgradeType: "Replace", typeAssumed: ["workers"] }],
])("says what it assumed of a pool that shows the type %s", async (upgradeType, evidence) => {
  const { findings } = await judge(inNodePool(new Cluster({ shape: "hosted" }), upgradeType));
  expect(findings).toMatchObject([{ code: "drains/node-pool-assumed", severity: "note", evidence }]);
});

it.each([
  [[], []],
  [["cleaner"], []],
  [["cleaner", "controller"], []],
  [["controller"], ["blocker eviction-denied strimzi-drain-cleaner"]],
])("brokers with no budget, and %j down: %j", async (down, expected) => {
  const cluster = new Cluster();
  const kafka = addKafka(cluster);
  cluster.remove(cluster.get("PodDisruptionBudget", "brokers"));
  for (const name of down) cluster.breakPod(kafka[name].pods[0]);
  expect((await judge(cluster)).found).toEqual(expected);
});
