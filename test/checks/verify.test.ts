import { createReadStream } from "node:fs";
import { createGunzip } from "node:zlib";
import { describe, expect, it } from "vitest";
import { verifyInputs } from "../../checks/verify/index.ts";
import { linesFor } from "../../src/notify/message.ts";
import { inventoryOf } from "../../src/platform/inventory/inventory.ts";
import { entriesOf } from "../../src/render/shared/entries.ts";
import { renderSummary } from "../../src/render/text/watch-lines.ts";
import { openCapture } from "../../src/sources/capture/read.ts";
import { record } from "../../src/sources/capture/record.ts";
import { verifiedBy, withComparison } from "../../src/watch/guard/regressions.ts";
import { allInputs, edited, reopen, textOf } from "../fixtures/capture.ts";
import { Cluster, topologies } from "../fixtures/cluster.ts";
import { object, ownerOf } from "../fixtures/objects.ts";
import { sourceOf } from "../fixtures/source.ts";
import { across, addServed, stateOf, verified } from "../fixtures/verify.ts";

const nothing = () => {};
const foundAfter = async (...args) => (await across(...args)).found;

function shop(kind) {
  const cluster = new Cluster();
  addServed(cluster, "bystander");
  return { cluster, web: addServed(cluster, "web", kind) };
}

it.each(topologies)("is quiet on a healthy %s cluster, and proposes no update", async (shape) => {
  const cluster = new Cluster({ shape });
  addServed(cluster, "web", "Deployment", [cluster.all("Node")[0].metadata.name]);
  const { found, unknown, report } = await across(cluster, nothing);
  expect([...found, ...unknown]).toEqual([]);
  expect(report).toMatchObject({ verdict: "ready", target: null, upgradeCommand: null });
});

describe("the update itself", () => {
  const paused = { "cluster.x-k8s.io/paused": "" };
  const addHealthCheck = (cluster, metadata = {}) =>
    cluster.add(object("machine.openshift.io/v1beta1", "MachineHealthCheck", "machines/workers", { metadata }));

  it.each([
    [(c) => c.startUpdate("4.18.10"), ["blocker version/not-completed version"]],
    [(c) => (c.version.spec.desiredUpdate = { version: "4.18.10" }), ["blocker version/not-completed version"]],
    [(c) => (c.version.status.history[0].completionTime = c.ago(999)), ["note version/unchanged version"]],
    [
      (c) => {
        c.set(c.operator("ingress"), "Degraded", "True", { minutes: 1 });
        c.set(c.version, "Failing", "True", { reason: "ClusterOperatorDegraded", message: "ingress is degraded" });
      },
      ["↳ blocker version/failing version", "blocker operators/unhealthy ingress"],
    ],
    [(c) => (c.operator("network").status.versions[0].version = "4.17.1"), ["blocker operators/wrong-version network"]],
    [(c) => (c.pool("worker").spec.configuration.name = "rendered-worker-new"), ["blocker pools/not-updated worker"]],
    [(c) => (c.pool("worker").spec.paused = true), ["blocker pools/paused worker"]],
    [(c) => c.set(c.pool("worker"), "Degraded", "True"), ["blocker pools/degraded worker"]],
    [(c) => (c.node("worker-1").spec.unschedulable = true), ["blocker nodes/cordoned worker-1"]],
    [(c) => c.set(c.node("worker-1"), "Ready", "Unknown"), ["blocker nodes/not-ready worker-1"]],
    [(c) => c.set(c.node("worker-1"), "NetworkUnavailable", "True"), ["blocker nodes/not-ready worker-1"]],
    [(c) => c.set(c.node("worker-1"), "DiskPressure", "True"), ["blocker nodes/not-ready worker-1"]],
    [(c) => (c.node("worker-1").status.nodeInfo.kubeletVersion = "v1.30.9"), ["blocker nodes/old-kubelet worker-1"]],
    [(c) => addHealthCheck(c, { annotations: paused }), ["blocker health-checks/paused workers"]],
    [(c) => (c.node("worker-1").metadata.labels = {}), ["blocker pools/no-pool worker-1"]],
    [addHealthCheck, []],
  ])("finds fault %#", async (change, expected) => {
    expect(await foundAfter(new Cluster(), change)).toEqual(expected);
  });

  it.each([
    ["4.18.9", []],
    ["4.18", []],
    ["4.19.3", ["blocker version/other-version version"]],
  ])("holds the cluster to --to %s", async (version, expected) => {
    expect(await foundAfter(new Cluster(), nothing, { release: { version } })).toEqual(expected);
  });

  it("fails on a node or an operator that was out of order before, and says that it was", async () => {
    const cluster = new Cluster();
    cluster.node("worker-1").spec.unschedulable = true;
    cluster.set(cluster.operator("ingress"), "Degraded", "True");
    const { findings } = await across(cluster, nothing);
    expect(findings).toMatchObject(
      Array(2).fill({ severity: "blocker", message: expect.stringMatching(/before too/) }),
    );
  });

  it("only notes an old pause of a pool, unless nodes were left behind", async () => {
    const cluster = new Cluster();
    cluster.pool("worker").spec.paused = true;
    expect(await foundAfter(cluster, nothing)).toEqual(["note pools/paused worker"]);
    const render = () => (cluster.pool("worker").spec.configuration.name = "rendered-worker-new");
    expect(await foundAfter(cluster, render)).toEqual(["blocker pools/paused worker"]);
  });

  it.each([
    [undefined, "note"],
    [90 * 24 * 60, "note"],
    [30, "blocker"],
  ])("takes a health check that was paused %s min before the capture for a %s", async (minutes, severity) => {
    const cluster = new Cluster();
    const fieldsV1 = { "f:metadata": { "f:annotations": { "f:cluster.x-k8s.io/paused": {} } } };
    addHealthCheck(cluster, {
      annotations: paused,
      managedFields: minutes && [{ time: cluster.ago(minutes), fieldsV1 }],
    });
    expect(await foundAfter(cluster, nothing)).toEqual([`${severity} health-checks/paused workers`]);
  });

  it("without an earlier state, skips the comparisons", async () => {
    const { cluster, web } = shop();
    web.down();
    const { report } = verified(await stateOf(sourceOf(cluster)), {});
    expect(report.checks.filter(({ status }) => status === "skipped")).toHaveLength(6);
  });
});

describe("workloads", () => {
  const broken = ["blocker workloads/unavailable web", "↳ blocker services/no-endpoints web"];

  it.each(["Deployment", "StatefulSet", "DaemonSet", "DeploymentConfig"])("names a broken %s once", async (kind) => {
    const { cluster, web } = shop(kind);
    const { found, findings } = await across(cluster, () => web.down());
    expect(found).toEqual(broken);
    expect(findings[0].message).toMatch(new RegExp(`^${kind} shop/web has 0 of 2 pods ready.*CrashLoopBackOff`));
  });

  it("tells as one what broke for one cause, and nothing else", async () => {
    const { cluster, web } = shop();
    const [cart, feed] = [addServed(cluster, "cart", "Deployment", ["worker-0"]), addServed(cluster, "feed")];
    const { findings } = await across(cluster, () => {
      for (const app of [web, cart]) app.down();
      feed.down({ waiting: "ImagePullBackOff" });
      for (const name of ["ingress", "network"])
        cluster.set(cluster.operator(name), "Degraded", "True", { message: name });
    });
    const entries = entriesOf(findings.filter(({ causedBy }) => causedBy.length === 0));
    const names = entries.map((entry) => entry.findings.map(({ objects }) => objects[0].name).join());
    expect(names.sort()).toEqual(["feed", "ingress", "network", "web,cart"]);
  });

  it("quotes why no pod can be made", async () => {
    const { cluster, web } = shop();
    const { found, findings } = await across(cluster, () => {
      web.down();
      cluster.remove(...web.pods);
      cluster.set(web.owner, "ReplicaFailure", "True", { message: "unable to validate against any SCC" });
    });
    expect(found).toEqual(broken);
    expect(findings[0].message).toContain("against any SCC");
  });

  it.each([
    ["ReplicaSet", 2, broken],
    ["ReplicaSet", 0, ["note workloads/scaled-down web"]],
    ["Rollout", 2, broken],
    ["Rollout", 0, ["note workloads/scaled-down web"]],
  ])("judges a %s that wants %i pods and has none", async (kind, replicas, expected) => {
    const { cluster, web } = shop("ReplicaSet");
    if (kind === "Rollout") web.owner.metadata.ownerReferences = ownerOf(object("argoproj.io/v1", kind, "shop/web"));
    const change = () => [web.down(), cluster.remove(...web.pods), Object.assign(web.owner.spec, { replicas })];
    expect(await foundAfter(cluster, change)).toEqual(expected);
  });

  it.each([
    [true, ["blocker services/no-endpoints web"]],
    [false, []],
  ])("misses the pods of another operator's kind, if their Service is left: %s", async (isLeft, expected) => {
    const { cluster, web } = shop("StrimziPodSet");
    const change = () => [web.down(), cluster.remove(...web.pods, ...(isLeft ? [] : [web.service]))];
    expect(await foundAfter(cluster, change)).toEqual(expected);
  });

  function renew(cluster, pod, minutes) {
    pod.metadata.creationTimestamp = cluster.ago(minutes);
    cluster.breakPod(pod, { phase: "Pending", waiting: "ContainerCreating", minutes });
  }

  it.each([
    [1, 2, "ready", []],
    [1, 20, "ready", ["warning workloads/fewer-ready web"]],
    [2, 2, "incomplete", ["warning workloads/starting web"]],
    [2, 20, "blocked", broken],
  ])("with %i of 2 pods being created for %i min is %s", async (pods, minutes, verdict, found) => {
    const { cluster, web } = shop();
    const change = () => {
      for (const pod of web.pods.slice(0, pods)) renew(cluster, pod, minutes);
      web.slice.endpoints.splice(0, pods);
    };
    expect(await across(cluster, change)).toMatchObject({ found, report: { verdict } });
  });

  it("does not take a young pod that was ready, or has no node, for one that is starting", async () => {
    for (const hasNode of [true, false]) {
      const { cluster, web } = shop();
      const change = () => {
        web.down({ minutes: hasNode ? 1 : 3 });
        for (const pod of web.pods) {
          pod.metadata.creationTimestamp = cluster.ago(3);
          if (!hasNode) cluster.set(pod, "PodScheduled", "False").spec.nodeName = "";
        }
      };
      expect(await foundAfter(cluster, change)).toEqual(broken);
    }
  });

  it("only notes what was broken before, scaled down or deleted", async () => {
    const { cluster, web } = shop();
    const [old, gone] = [addServed(cluster, "old"), addServed(cluster, "gone")];
    old.down();
    const change = () => {
      for (const app of [web, gone]) app.down();
      web.top.spec.replicas = 0;
      cluster.remove(...web.pods, ...gone.pods, gone.top, gone.owner);
    };
    expect((await foundAfter(cluster, change)).sort()).toEqual([
      "note workloads/already-down old",
      "note workloads/deleted gone",
      "note workloads/scaled-down web",
    ]);
  });

  it("shows a workload under the node that took it down", async () => {
    const { cluster, web } = shop();
    const change = () => [web.down({}), cluster.set(cluster.node("worker-0"), "Ready", "Unknown")];
    expect(await foundAfter(cluster, change)).toEqual([
      "blocker nodes/not-ready worker-0",
      `↳ ${broken[0]}`,
      broken[1],
    ]);
  });

  it("reports a Service that lost its endpoints by itself", async () => {
    const { cluster, web } = shop();
    expect(await foundAfter(cluster, () => (web.slice.endpoints = []))).toEqual(["blocker services/no-endpoints web"]);
  });

  it.each([
    ["Always", ["blocker workloads/unavailable win"]],
    ["Halted", ["note workloads/scaled-down win"]],
    ["Manual", ["blocker workloads/stopped win"]],
  ])("judges a VM that is off by its runStrategy %s", async (runStrategy, expected) => {
    const cluster = new Cluster();
    const machine = cluster.add(object("kubevirt.io/v1", "VirtualMachine", "vms/win", { spec: { running: true } }));
    const instance = object("kubevirt.io/v1", "VirtualMachineInstance", "vms/win", { status: { phase: "Running" } });
    cluster.set(cluster.add(instance), "Ready", "True");
    expect(await foundAfter(cluster, nothing)).toEqual([]);
    expect(
      await foundAfter(cluster, () => [cluster.remove(instance), Object.assign(machine, { spec: { runStrategy } })]),
    ).toEqual(expected);
  });

  it("goes by the controllers' status where pods were not saved", async () => {
    const { cluster, web } = shop();
    expect(await foundAfter(cluster, () => web.down(), { unreadBefore: ["pods"], unread: ["pods"] })).toEqual(broken);
  });

  it.each([
    [{ unreadBefore: ["pods", "deployments"] }, ["workloads"]],
    [{ unread: ["pods", "deployments"] }, ["workloads"]],
    [{ unread: ["endpointslices"] }, ["services"]],
    [{ unreadBefore: ["persistentvolumeclaims", "poddisruptionbudgets"] }, ["volumes", "budgets"]],
    [{ unreadBefore: ["nodes", "clusterserviceversions"] }, ["nodes", "addons"]],
    [{ unread: ["machinehealthchecks"] }, ["health-checks"]],
  ])("is incomplete with %j", async (options, expected) => {
    const { unknown, report } = await across(shop().cluster, nothing, options);
    expect([unknown, report.verdict]).toEqual([expected, "incomplete"]);
  });
});

describe("nodes that are gone", () => {
  function addMachine(cluster, name, status) {
    const metadata = {
      creationTimestamp: cluster.ago(5),
      labels: { "machine.openshift.io/cluster-api-machineset": "a" },
    };
    return cluster.add(object("machine.openshift.io/v1beta1", "Machine", `machines/${name}`, { metadata, status }));
  }

  it.each([
    ["replaced", (c, machine) => [c.remove(machine), c.addNode("worker-9")], []],
    ["scaled down", (c, machine) => c.remove(machine), ["note"]],
    ["being replaced", (c, machine) => [c.remove(machine), addMachine(c, "b", { phase: "Provisioning" })], ["note"]],
    ["not replaceable", (c, machine) => [c.remove(machine), addMachine(c, "b", { phase: "Failed" })], ["blocker"]],
    ["lost by its Machine", nothing, ["blocker"]],
  ])("one that is %s", async (_, change, severities) => {
    const cluster = new Cluster();
    const machine = addMachine(cluster, "a", { nodeRef: { name: "worker-2" } });
    const found = await foundAfter(cluster, () => [cluster.remove(cluster.node("worker-2")), change(cluster, machine)]);
    expect(found).toEqual(severities.map((severity) => `${severity} nodes/gone worker-2`));
  });

  it.each([
    ["standard", "blocker"],
    ["hosted", "note"],
  ])("one with no Machine, on a %s cluster, is a %s", async (shape, severity) => {
    const found = await foundAfter(new Cluster({ shape }), (c) => c.remove(c.node("worker-2")));
    expect(found).toEqual([`${severity} nodes/gone worker-2`]);
  });
});

it.each([
  ["stays", nothing, []],
  ["is Lost", ({ pvc }) => (pvc.status.phase = "Lost"), ["blocker volumes/broken data"]],
  ["loses its volume", ({ cluster, volume }) => cluster.remove(volume), ["blocker volumes/broken data"]],
  ["is made anew", ({ pvc }) => (pvc.spec.volumeName = "pv-2"), ["warning volumes/replaced data"]],
  ["is gone", ({ cluster, pvc }) => cluster.remove(pvc), ["blocker volumes/gone data"]],
  [
    "goes with its workload",
    ({ cluster, pvc, db }) => cluster.remove(pvc, db.owner, ...db.pods),
    ["note workloads/deleted db", "note volumes/gone data"],
  ],
])("a PVC that %s", async (_, change, expected) => {
  const cluster = new Cluster();
  const [spec, status] = [{ volumeName: "pv-1" }, { phase: "Bound" }];
  const pvc = cluster.add(object("v1", "PersistentVolumeClaim", "shop/data", { spec, status }));
  const volume = cluster.add(object("v1", "PersistentVolume", "pv-1", { status: { ...status } }));
  const volumes = [{ name: "data", persistentVolumeClaim: { claimName: "data" } }];
  const db = cluster.addApp("shop/db", ["worker-0"], { spec: { volumes } });
  expect(await foundAfter(cluster, () => change({ cluster, pvc, volume, db }))).toEqual(expected);
});

it.each([
  ["is upgraded", ({ csv }) => (csv.metadata.name = "logging.v6.2.0"), []],
  ["fails", ({ csv }) => (csv.status.phase = "Failed"), ["blocker addons/broken logging.v6.1.0"]],
  ["is gone", ({ cluster, csv }) => cluster.remove(csv), ["blocker addons/gone logging.v6.1.0"]],
  ["is uninstalled", ({ cluster, csv, sub }) => cluster.remove(csv, sub), ["note addons/gone logging.v6.1.0"]],
  ["of OLM v1 fails", ({ cluster, ext }) => cluster.set(ext, "Installed", "False"), ["blocker addons/broken argo"]],
])("an add-on that %s", async (_, change, expected) => {
  const cluster = new Cluster();
  const olm = (kind, name, status) => cluster.add(object("operators.coreos.com/v1alpha1", kind, name, { status }));
  const csv = olm("ClusterServiceVersion", "logs/logging.v6.1.0", { phase: "Succeeded" });
  const sub = olm("Subscription", "logs/cluster-logging", { installedCSV: "logging.v6.1.0" });
  const ext = cluster.set(olm("ClusterExtension", "argo", {}), "Installed", "True");
  expect(await foundAfter(cluster, () => change({ cluster, csv, sub, ext }))).toEqual(expected);
});

describe("budgets", () => {
  function guarded() {
    const cluster = new Cluster();
    return {
      cluster,
      ...cluster.addApp("shop/db", ["worker-0", "worker-1", "worker-2"], { budget: { minAvailable: 2 } }),
    };
  }

  it.each([
    [{ minAvailable: 1 }, 3, ["blocker budgets/relaxed db"]],
    [{ maxUnavailable: "100%" }, 3, ["blocker budgets/relaxed db"]],
    [{ maxUnavailable: 1 }, 3, []],
    [{ minAvailable: 3 }, 3, []],
    [{ minAvailable: 1 }, 2, []],
    [{ minAvailable: 2 }, 5, []],
  ])("from minAvailable 2 of 3 to %j of %i", async (terms, expectedPods, expected) => {
    const { cluster, budget } = guarded();
    const change = () =>
      Object.assign(budget, { spec: { selector: budget.spec.selector, ...terms }, status: { expectedPods } });
    expect(await foundAfter(cluster, change)).toEqual(expected);
  });

  it("gives the patch that restores one", async () => {
    const { cluster, budget } = guarded();
    const { findings } = await across(
      cluster,
      () => (budget.spec = { selector: budget.spec.selector, maxUnavailable: 3 }),
    );
    expect(findings[0].fixes[0].commands[0].at(-1)).toBe('{"spec":{"minAvailable":2,"maxUnavailable":null}}');
  });

  it("misses one that was deleted, unless it was renamed or is a controller's", async () => {
    const [deleted, renamed, owned] = [guarded(), guarded(), guarded()];
    expect(await foundAfter(deleted.cluster, (c) => c.remove(deleted.budget))).toEqual(["blocker budgets/removed db"]);
    expect(await foundAfter(renamed.cluster, () => (renamed.budget.metadata.name = "db-2"))).toEqual([]);
    owned.budget.metadata.ownerReferences = ownerOf(owned.owner);
    expect(await foundAfter(owned.cluster, (c) => c.remove(owned.budget))).toEqual([]);
  });
});

it.each([
  [{ node: "worker-0" }, { node: "worker-1" }, 1],
  [{ job: "cart" }, { job: "web" }, 1],
  [{ pod: "web-a", node: "worker-0" }, { pod: "web-b", node: "worker-1" }, 0],
])("counts an alert that was on %j and is on %j as %i new", async (then, now, expected) => {
  const firing = (labels) => [
    { state: "firing", annotations: {}, labels: { alertname: "Down", severity: "critical", ...labels } },
  ];
  const cluster = Object.assign(new Cluster(), { alerts: firing(then) });
  expect(await foundAfter(cluster, () => (cluster.alerts = firing(now)))).toHaveLength(expected);
});

it("reports the alerts that are new, and one about a broken workload under that", async () => {
  const { cluster, web } = shop();
  const alert = (alertname, severity, labels) => ({
    labels: { alertname, severity, ...labels },
    annotations: {},
    state: "firing",
  });
  cluster.alerts = [alert("Old", "critical", { pod: "a" })];
  const found = await foundAfter(cluster, () => {
    web.down();
    cluster.alerts = [
      alert("Old", "critical", { pod: "b" }),
      alert("Grave", "critical"),
      alert("Trivia", "info"),
      alert("KubePodCrashLooping", "warning", { namespace: "shop", pod: "web-1-0" }),
    ];
  });
  expect(found.slice(2)).toEqual(["blocker alerts/new Grave", "↳ warning alerts/new web-1-0"]);
});

describe("a capture as the earlier state", () => {
  async function fromCapture(inputs, edit = nothing) {
    const { cluster, web } = shop();
    const text = edited(textOf(await record(sourceOf(cluster), { inputs, target: {} })), edit);
    const before = inventoryOf(await stateOf(await reopen(text)));
    web.down();
    return verified(await stateOf(sourceOf(cluster)), { before });
  }

  it("holds all that is compared", async () => {
    const { found, unknown } = await fromCapture(new Set([...allInputs, ...verifyInputs()]));
    expect(found).toContain("↳ blocker services/no-endpoints web");
    expect(unknown).toEqual(["alerts"]);
  });

  it("shows a broken workload without Services or ready counts, and names what it lacks", async () => {
    const { found, unknown, report } = await fromCapture(allInputs, (line) => {
      line.fields &&= line.fields.filter((field) => field !== "status.readyReplicas");
      delete line.status?.readyReplicas;
    });
    expect(found).toEqual(["note version/unchanged version", "blocker workloads/unavailable web"]);
    expect(unknown).toEqual(["alerts"]);
    expect(report.checks.find(({ id }) => id === "verify-services").gaps[0].reason).toMatch(
      /^before the update, .* lacks services/,
    );
  });

  it("may be the last release's", async () => {
    const chunks = createReadStream("test/sources/capture/releases/0.1.0.gz").pipe(createGunzip());
    const before = inventoryOf(await stateOf(await openCapture("0.1.0.gz", chunks)));
    expect([...before.workloads.values()].map(({ ready }) => ready > 0)).toEqual([true, false]);
    expect(before.read.allEndpointSlices.shortfall.reason).toContain("of release 0.1.0, lacks");
  });
});

describe("the end of a watch", () => {
  it("tells of a regression in its summary and its notification", async () => {
    const { cluster, web } = shop();
    const { report } = await across(cluster, () => web.down(), { regressionsOnly: true });
    const lists = { phases: [], found: [], open: [], actions: [], heldPools: [] };
    const event = { type: "finished", ...lists, ...withComparison(finished, verifiedBy(report), false) };
    for (const text of [renderSummary(event, { colour: false }), linesFor(event).join(" ")]) {
      expect(text).toContain("Deployment shop/web has 0 of 2 pods ready");
      expect(text).not.toContain("healthy");
    }
  });

  const finished = {
    result: "finished",
    exitCode: 0,
    message: "The upgrade has finished, and the cluster is healthy.",
  };

  it.each([
    ["nothing", false, true, "finished", 0, /is healthy/],
    ["a regression", true, false, "finished", 0, /finished, but it left 1 regression: Deployment shop\/web\.$/],
    ["a regression", true, true, "unhealthy", 2, /1 regression/],
    ["a gap", false, false, "finished", 0, /but whether all works as before is unknown/],
    ["a gap", false, true, "finished", 3, /unknown/],
  ])("with %s (%s) and --verify %s", async (what, breaks, isBinding, result, exitCode, message) => {
    const { cluster, web } = shop();
    // Neither is the upgrade's doing.
    cluster.pool("worker").spec.paused = cluster.node("worker-2").spec.unschedulable = true;
    const options = { regressionsOnly: true, unread: what === "a gap" ? ["endpointslices"] : [] };
    const { report } = await across(cluster, () => breaks && web.down(), options);
    expect(withComparison(finished, verifiedBy(report), isBinding)).toMatchObject({
      result,
      exitCode,
      message: expect.stringMatching(message),
    });
  });
});
