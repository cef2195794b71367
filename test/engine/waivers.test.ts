import { describe, expect, it } from "vitest";
import { checks } from "../../checks/index.ts";
import { narrowedTo } from "../../src/engine/narrowing.ts";
import { problemsIn } from "../../src/engine/problems.ts";
import { defaultSettings } from "../../src/engine/settings.ts";
import { waiverRemarks } from "../../src/render/shared/waivers.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { guarding, rolling } from "../fixtures/guarded.ts";
import { resultIn, snapshotOf } from "../fixtures/judge.ts";
import { GB, kubelet } from "../fixtures/objects.ts";
import { addGuardedVm } from "../fixtures/operators.ts";
import { cpu, onePerNode } from "../fixtures/placement.ts";
import { reportOf } from "../fixtures/report-of.ts";

const waiver = (code, terms) => ({
  code,
  objects: [],
  clusters: [],
  reason: "r",
  expires: null,
  origin: "f:1",
  ...terms,
});

async function waiving(cluster, all, { today = cluster.now, target = {}, unread } = {}) {
  const leftOut = new Map([["payload", "--skip"]]);
  const question = { checks, leftOut, target, settings: defaultSettings, clusterFlags: [], waivers: { all, today } };
  return reportOf(await snapshotOf(cluster, { target, unread }), question);
}

function withClosedBudgets(...names) {
  const cluster = new Cluster();
  for (const name of names) cluster.addApp(name, ["worker-1"], { budget: { minAvailable: 1 } });
  return cluster;
}
const closed = "drains/budget-allows-none";

it.each([
  [{}, "applied"],
  [{ objects: [{ kind: "poddisruptionbudget", namespace: "sh*", name: "db" }] }, "applied"],
  [{ objects: [{ namespace: "shop", name: "d" }] }, "unused"],
  [{ objects: [{ kind: "Node", name: "worker-1" }] }, "unused"],
  [{ code: `${closed}:PodDisruptionBudget/shop/db` }, "applied"],
  [{ clusters: ["api.prod-east.example.com"] }, "applied"],
  [{ clusters: ["test", "0b5d6f1e-52a4-4c0e-9d0b-3f6a1c2e7d11"] }, "applied"],
  [{ clusters: ["prod"] }, "other-cluster"],
  [{ expires: "2026-03-02" }, "applied"],
  [{ expires: "2026-03-01" }, "expired"],
  [{ expires: "2026-03-02T10:00:00+02:00" }, "expired"],
  [{ code: "payload/missing" }, "not-judged"],
])("a waiver with %j is %s", async (terms, state) => {
  const { verdict, waivers } = await waiving(withClosedBudgets("shop/db"), [waiver(closed, terms)]);
  expect([waivers[0].state, verdict]).toEqual([state, state === "applied" ? "ready" : "blocked"]);
});

it("waives a finding about several nodes only if it names them all, and says which", async () => {
  const cluster = new Cluster();
  for (const name of ["worker-0", "worker-1"]) cluster.node(name).status.nodeInfo.kubeletVersion = "v1.26.0";
  const naming = (name) => waiving(cluster, [waiver("nodes/kubelet-skew", { objects: [{ name }] })]);
  expect(waiverRemarks(await naming("worker-0"))).toEqual([
    "The waiver of nodes/kubelet-skew (f:1) is unused. To apply, it would have to name Node worker-0 and Node worker-1.",
  ]);
  expect(resultIn(await naming("worker-*"), "nodes").status).toBe("pass");
});

it("does not say that nothing is left to waive when -n only hides it", async () => {
  const cluster = withClosedBudgets("shop/db");
  const report = await waiving(cluster, [waiver(closed, { objects: [{ name: "typo" }] })]);
  expect(waiverRemarks(narrowedTo({ namespaces: ["other"] }, report, (await snapshotOf(cluster, {})).inputs))).toEqual([
    `The waiver of ${closed} (f:1) is unused.`,
  ]);
});

it("leaves the stall behind a waived one", async () => {
  const report = await waiving(withClosedBudgets("shop/a", "shop/b"), [waiver(closed, { objects: [{ name: "a" }] })]);
  expect(problemsIn(report.checks).map(({ root }) => root.id)).toEqual([`${closed}:PodDisruptionBudget/shop/b`]);
  expect(report.verdict).toBe("blocked");
});

it("does not waive a symptom with its cause", async () => {
  const cluster = new Cluster();
  cluster.node("worker-1").spec.unschedulable = true;
  const { verdict, checks: results } = await waiving(cluster, [waiver("nodes/cordoned")]);
  expect(problemsIn(results)).toMatchObject([
    { root: { code: "pools/no-capacity", causedBy: ["nodes/cordoned:Node/worker-1"] } },
  ]);
  expect(verdict).toBe("blocked");
});

describe("a waived blocker leaves its check unknown", () => {
  async function expectUnknown(cluster, code, options) {
    const id = code.split("/")[0];
    expect(resultIn(await waiving(cluster, [], options), id).status).toBe("block");
    const report = await waiving(cluster, [waiver(code)], options);
    expect([resultIn(report, id).status, report.verdict]).toEqual(["unknown", "incomplete"]);
  }

  it("when an input was not read", async () => {
    const cluster = new Cluster();
    cluster.fillDisk("master-0", { capacity: 30 * GB, used: 18 * GB, images: 14 * GB });
    delete cluster.kubelets["worker-0"];
    await expectUnknown(cluster, "disk/no-room");
  });

  it("when the target was too far for its offer to be judged", () =>
    expectUnknown(new Cluster(), "update-path/too-far", { target: { version: "4.20.1" } }));

  it("when a target that is not on offer was never read", () =>
    expectUnknown(new Cluster(), "update-path/not-offered", { target: { version: "4.18.11" } }));

  it("when the rollout would stall anyway, at a budget that the scheduler's choices pick", async () => {
    // Both replicas on worker-0 need the one place on worker-2. The loser's budget then holds worker-1.
    const cluster = new Cluster();
    cluster.node("worker-0").spec.taints = [{ key: "retired", effect: "NoSchedule" }];
    cluster.node("worker-2").status.allocatable = { cpu: "4", memory: "32Gi", pods: "250" };
    for (const app of ["web", "api"]) {
      const options = { kind: "ReplicaSet", budget: { minAvailable: 1 }, spec: { ...cpu(3), ...onePerNode(app) } };
      cluster.addApp(`shop/${app}`, ["worker-0", "worker-1"], options);
    }
    cluster.addApp("shop/db", ["worker-2"], { budget: { minAvailable: 1 } });
    const { status, gaps, found } = resultIn(await waiving(cluster, [waiver(closed)]), "drains");
    expect(found.filter((line) => line.startsWith("blocker"))).toEqual(["blocker budget-allows-none db"]);
    expect([status, gaps.filter(({ decisive }) => decisive)]).toMatchObject([
      "unknown",
      [{ reason: expect.stringContaining("every likely rehearsal stalls again") }],
    ]);
  });

  it("when an invalid selector kept the pools' counts from being judged", async () => {
    const cluster = new Cluster();
    cluster.pool("worker").spec.nodeSelector.matchExpressions = [{ key: "zone", operator: "In" }];
    await expectUnknown(cluster, "pools/invalid-node-selector");
  });

  it("when a pool's capacity could not be worked out", async () => {
    const cluster = new Cluster();
    cluster.pool("worker").spec.maxUnavailable = "2";
    await expectUnknown(cluster, "pools/invalid-max-unavailable");
  });
});

describe("the guard", () => {
  function guardingWith(cluster, all, options) {
    const leftOut = new Map([["payload", "--skip"]]);
    const waivers = { all, today: cluster.now };
    const question = { checks, leftOut, target: {}, settings: defaultSettings, clusterFlags: [], waivers };
    return guarding(cluster, { question, ...options });
  }

  it("lets a waived drain start, until the waiver expires", async () => {
    const cluster = rolling();
    cluster.addApp("shop/db", ["worker-1"], { budget: { minAvailable: 1 } });
    const watch = guardingWith(cluster, [waiver(closed, { expires: cluster.ago(-3) })]);
    expect(await watch.pass(2.5)).toEqual([]);
    expect(await watch.pass(2)).toEqual(["worker"]);
    const told = watch.of("finding").filter(({ finding }) => finding.code === closed);
    expect(told.map(({ finding }) => finding.waiver?.reason)).toEqual(["r", undefined]);
  });

  it("passes over a waived shortage and a waived operator, but not harm on an updated node", async () => {
    const cluster = rolling();
    cluster.kubelets["worker-1"] = kubelet("worker-1", { capacity: 30 * GB, used: 24 * GB, images: 0 });
    cluster.set(cluster.operator("ingress"), "Degraded", "True");
    const all = ["disk/no-room", "operators/degraded", "nodes/disk-pressure"].map((code) => waiver(code));
    const watch = guardingWith(cluster, all, { pauseOn: ["operators"], graceMs: 0 });
    expect(await watch.pass(1)).toEqual([]);
    cluster.set(cluster.node("worker-0"), "DiskPressure", "True");
    expect(await watch.pass(1)).toEqual(["worker"]);
    expect(watch.of("paused")).toMatchObject([{ hazard: "disk-pressure" }]);
  });
});

describe("a waiver uncovers the cause that stands behind", () => {
  const blockers = ({ checks: results }) =>
    results.flatMap(({ findings }) =>
      findings.filter((one) => one.severity === "blocker" && !one.waiver).map(({ id }) => id),
    );
  const overlap = "drains/overlapping-budgets";
  const budget = (name) => `PodDisruptionBudget/${name}`;

  function overlapping(spec) {
    const cluster = new Cluster();
    const { pods } = cluster.addApp("shop/db", ["worker-0", "worker-1"], { budget: spec });
    cluster.addBudget("shop/everything", {}, { minAvailable: 0 }, pods);
    return cluster;
  }
  function stale(spec) {
    const cluster = new Cluster();
    cluster.addApp("shop/db", ["worker-0", "worker-1"], { budget: spec }).budget.metadata.generation = 2;
    return cluster;
  }
  function unmigratable(spec) {
    const cluster = new Cluster();
    const { pod } = addGuardedVm(cluster, "LiveMigrate", "False");
    cluster.objects = cluster.objects.filter(({ metadata }) => !metadata.name.startsWith("kubevirt-disruption"));
    cluster.addBudget("vms/own", {}, { minAvailable: spec.maxUnavailable === 0 ? 1 : 0 }, [pod]);
    return cluster;
  }

  it.each([
    [overlap, overlapping, "shop/db"],
    ["drains/budget-stale", stale, "shop/db"],
    ["drains/vm-cannot-migrate", unmigratable, "vms/own"],
  ])("%s", async (code, clusterWith, name) => {
    const shut = clusterWith({ maxUnavailable: 0 });
    const plain = await waiving(shut, []);
    expect(blockers(plain)).toEqual([expect.stringContaining(code)]);
    expect(resultIn(plain, "drains").stoppedShort).toBe(true);
    expect(blockers(await waiving(shut, [waiver(code)]))).toEqual([`${closed}:${budget(name)}`]);
    expect((await waiving(shut, [waiver(code), waiver(closed)])).verdict).toBe("ready");
    expect((await waiving(clusterWith({ maxUnavailable: 1 }), [waiver(code)])).verdict).toBe("ready");
  });

  it.each(["worker-0", "worker-1"])("where one budget holds another pod, on %s, for another cause", async (node) => {
    const cluster = new Cluster();
    const { pods } = cluster.addApp("shop/db", ["worker-0", node], { budget: { maxUnavailable: 0 } });
    pods[1].metadata.labels = { ...pods[1].metadata.labels, role: "leader" };
    cluster.addBudget("shop/a", { role: "leader" }, { minAvailable: 0 }, [pods[1]]);
    const ids = [closed, overlap].map((code) => `${code}:${budget("shop/db")}`);
    expect(blockers(await waiving(cluster, [waiver(closed)]))).toEqual([ids[1]]);
    expect(blockers(await waiving(cluster, [waiver(overlap)]))).toEqual([ids[0]]);
  });

  it.each(["quorum/too-few-members", "quorum/member-down"])("%s, on a two-member etcd", async (code) => {
    const cluster = new Cluster({ masters: 2 });
    const message = "1 of 2 members are available, master-1 is unhealthy";
    cluster.set(cluster.get("Etcd", "cluster"), "EtcdMembersAvailable", "False", { message });
    expect(resultIn(await waiving(cluster, [waiver(code)]), "quorum").status).toBe("block");
  });

  it("so that the guard still pauses for it", async () => {
    const pauses = (spec) => {
      const cluster = rolling();
      cluster.addApp("shop/db", ["worker-1"], { budget: spec });
      cluster.addBudget("shop/everything", {}, { minAvailable: 0 }, []);
      const waivers = { all: [waiver(overlap)], today: cluster.now };
      const leftOut = new Map([["payload", "--skip"]]);
      const question = { checks, leftOut, target: {}, settings: defaultSettings, clusterFlags: [], waivers };
      return guarding(cluster, { question }).pass(2.5);
    };
    expect(await pauses({ maxUnavailable: 0 })).toEqual(["worker"]);
    expect(await pauses({ maxUnavailable: 1 })).toEqual([]);
  });
});

it("says which objects a waiver by id covers without naming them", async () => {
  const cluster = new Cluster();
  const id = "nodes/kubelet-skew:Node/worker-0";
  cluster.node("worker-0").status.nodeInfo.kubeletVersion = "v1.26.0";
  expect(waiverRemarks(await waiving(cluster, [waiver(id)]))).toEqual([]);
  cluster.node("worker-2").status.nodeInfo.kubeletVersion = "v1.26.0";
  const report = await waiving(cluster, [waiver(id)]);
  expect(report.waivers).toMatchObject([{ state: "applied", unnamed: [{ kind: "Node", name: "worker-2" }] }]);
  expect(waiverRemarks(report)).toEqual([expect.stringContaining("also covers Node worker-2")]);
  expect((await waiving(cluster, [waiver(id, { objects: [{ name: "worker-0" }] })])).waivers[0].state).toBe("unused");
});

it("uncovers what stands behind a finding whose id is numbered", async () => {
  const found = (code, behind) => ({
    code,
    severity: "blocker",
    objects: [{ kind: "Node", name: "a" }],
    message: "",
    remedy: "",
    behind,
  });
  const findings = [found("twice/front"), found("twice/front", [found("twice/behind")])];
  const check = {
    id: "twice",
    essential: true,
    inputs: [],
    codes: {},
    run: () => ({ summary: "", findings, gaps: [] }),
  };
  const all = ["twice/front:Node/a", "twice/front:Node/a#2"].map((id) => waiver(id));
  const question = { checks: [check], leftOut: new Map(), target: {}, settings: defaultSettings, clusterFlags: [] };
  const { verdict, checks } = reportOf(await snapshotOf(new Cluster()), { ...question, waivers: { all, today: 0 } });
  expect([verdict, checks[0].findings.at(-1).code]).toEqual(["blocked", "twice/behind"]);
});
