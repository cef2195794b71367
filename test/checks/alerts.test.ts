import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { alertsReply } from "../../src/cluster/inputs/alerts.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { judgeWith, report, resultIn } from "../fixtures/judge.ts";
import { alert, monitoringOf } from "../fixtures/monitoring.ts";
import { root } from "../fixtures/plugin.ts";

const judge = judgeWith("alerts");
const firing = (cluster, ...alerts) => judge(cluster, { inputs: monitoringOf(cluster, { alerts }) });
const reading = (fields) => judge(new Cluster(), { inputs: { alerts: { input: "alerts", items: [], ...fields } } });
const critical = { severity: "critical" };

it.each([
  [
    alert("KubeAPIErrorBudgetBurn", { ...critical, namespace: "openshift-kube-apiserver" }),
    "warning critical KubeAPIErrorBudgetBurn",
  ],
  [
    alert("CephClusterErrorState", { ...critical, namespace: "openshift-storage" }),
    "warning critical CephClusterErrorState",
  ],
  [alert("CheckoutDown", { ...critical, namespace: "shop" }), "note application CheckoutDown"],
  [
    alert("PodDisruptionBudgetLimit", { ...critical, namespace: "shop", poddisruptionbudget: "db" }),
    "warning critical db",
  ],
  [alert("KubeNodeNotReady", { node: "worker-1" }), "warning update-risk worker-1"],
  [alert("NodeFilesystemAlmostOutOfSpace", { instance: "worker-2" }), "warning update-risk worker-2"],
  [alert("OldDriver", { severity: "info", openShiftUpdatePrecheck: "true" }), "warning update-risk OldDriver"],
  [alert("KubeNodeNotReady", { node: "worker-1" }, { state: "pending" }), undefined],
  [alert("KubeAPIErrorBudgetBurn", { namespace: "openshift-kube-apiserver" }), undefined],
  [alert("etcdDatabaseQuotaLowSpace", { severity: "info" }), undefined],
  [alert("AlertmanagerReceiversNotConfigured"), undefined],
])("$labels.alertname, $labels.severity and $state", async (one, found) => {
  expect((await firing(new Cluster(), one)).found).toEqual(found ? [found] : []);
});

it.each([
  ["ClusterOperatorDown", { name: "dns", namespace: "openshift-cluster-version" }, ["ClusterOperator dns"]],
  ["KubeContainerWaiting", { namespace: "ns", pod: "p", node: "worker-0" }, ["Pod p", "Node worker-0"]],
  [
    "MCCDrainError",
    { exported_node: "worker-1", node: "master-0", namespace: "ns", pod: "p" },
    ["Node worker-1", "Pod p"],
  ],
  ["KubeNodeNotReady", { node: "worker-1", job: "kube-state-metrics", namespace: "ns", pod: "p" }, ["Node worker-1"]],
  ["MachineConfigControllerPausedPoolKubeletCA", { pool: "worker" }, ["MachineConfigPool worker"]],
  ["etcdMembersDown", { instance: "192.0.2.1:9979" }, ["Alert etcdMembersDown"]],
])("names what %s is about", async (name, labels, objects) => {
  const [finding] = (await firing(new Cluster(), alert(name, labels))).findings;
  expect(finding.objects.map(({ kind, name }) => `${kind} ${name}`)).toEqual(objects);
  expect(finding.evidence.alert).toBe(name);
});

it("reports an alert once for an object, at its worst", async () => {
  const on = (labels) => alert("NodeFilesystemAlmostOutOfSpace", { instance: "worker-0", ...labels });
  const { found, findings } = await firing(new Cluster(), on({}), on(critical), on({ instance: "worker-1" }));
  expect(found).toEqual(["warning critical worker-0", "warning update-risk worker-1"]);
  expect(findings[0].evidence.instances).toBe(2);
});

it("folds an alert under the finding that it repeats, and not under another node's", async () => {
  const cluster = new Cluster();
  cluster.set(cluster.node("worker-1"), "Ready", "Unknown", { minutes: 60 });
  const alerts = ["worker-1", "worker-2"].map((node) => alert("KubeNodeNotReady", { node }));
  const [repeated, own] = (await firing(cluster, ...alerts)).findings;
  expect(repeated.causedBy).toEqual(["nodes/not-ready:Node/worker-1"]);
  expect(own.causedBy ?? []).toEqual([]);
});

it("lets no password, escape or odd link of an alert through", async () => {
  const annotations = { summary: "via http://bob:hunter2@proxy \u001b[2J", runbook_url: "https://x/$(reboot)" };
  const { findings } = await firing(new Cluster(), alert("Odd", critical, { annotations }));
  expect(findings).toHaveLength(1);
  expect(JSON.stringify(findings)).not.toMatch(/hunter2|u001b|reboot/);
});

describe("while master-0 reboots", () => {
  const budget = { namespace: "openshift-etcd", poddisruptionbudget: "etcd-guard-pdb" };
  it.each([
    ["KubeNodeUnreachable", { node: "master-0" }, 20, 0],
    ["KubeNodeUnreachable", { node: "master-0" }, 35, 1],
    ["KubeNodeUnreachable", { node: "master-1" }, 20, 1],
    ["KubeContainerWaiting", { namespace: "openshift-etcd", pod: "etcd-guard-master-0" }, 20, 0],
    ["KubeContainerWaiting", { namespace: "openshift-etcd", pod: "etcd-guard-master-1" }, 20, 1],
    ["etcdMembersDown", critical, 20, 0],
    ["etcdInsufficientMembers", critical, 20, 1],
    ["PodDisruptionBudgetAtLimit", budget, 70, 0],
    ["PodDisruptionBudgetAtLimit", budget, 100, 1],
    ["MCDPivotError", { node: "master-0" }, 5, 1],
  ])("%s on %j for %d min gives %d findings", async (name, labels, minutes, amount) => {
    const cluster = new Cluster();
    cluster.startUpdate("4.18.10", 150);
    cluster.renderConfigs();
    for (const pool of cluster.all("MachineConfigPool")) cluster.set(pool, "Updated", "False", { minutes: 90 });
    cluster.advance("master-0", "rebooting");
    const { findings, summary } = await firing(cluster, alert(name, labels, { activeAt: cluster.ago(minutes) }));
    expect(findings).toHaveLength(amount);
    expect(summary.includes("1 as expected")).toBe(amount === 0);
  });
});

it.each([
  [["worker-0", "worker-1"], []],
  [["worker-0"], ["warning update-risk pg-primary"]],
])("a database whose operator switches over, on %j: %j", async (nodes, found) => {
  const cluster = new Cluster();
  cluster.addApp("ops/cnpg", ["worker-2"], { labels: { "app.kubernetes.io/name": "cloudnative-pg" } });
  const [primary] = cluster.addApp("shop/pg", nodes, { labels: { "cnpg.io/cluster": "pg" } }).pods;
  const labels = { "cnpg.io/cluster": "pg", "cnpg.io/instanceRole": "primary" };
  primary.metadata.labels = labels;
  cluster.addBudget("shop/pg-primary", labels, { minAvailable: 1 }, [primary]);
  const atLimit = alert("PodDisruptionBudgetAtLimit", { namespace: "shop", poddisruptionbudget: "pg-primary" });
  expect((await firing(cluster, atLimit)).found).toEqual(found);
});

it("is unknown when it cannot ask, which leaves the verdict alone", async () => {
  const judged = await report(new Cluster());
  expect(resultIn(judged, "alerts").status).toBe("unknown");
  expect(judged.verdict).toBe("ready");
});

it("does not apply without routes, and doubts a Prometheus with no alert at all", async () => {
  expect((await reading({ absent: true })).status).toBe("skipped");
  expect(await reading({})).toMatchObject({ status: "pass", gaps: [{ reason: expect.stringContaining("Watchdog") }] });
});

it("reads the three forms in which alerts are served, and nothing else", () => {
  const one = alert("A", {}, { activeAt: "2026-01-01T00:00:00Z", annotations: {} });
  const success = (data) => ({ status: "success", data });
  const forms = [
    success({ alerts: [one] }),
    success({ groups: [{ rules: [{ name: "a recording rule" }, { alerts: [one] }] }] }),
    [{ labels: one.labels, startsAt: one.activeAt }],
  ];
  for (const form of forms) expect(alertsReply.parse(form)).toEqual([one]);
  expect(alertsReply.parse(success({ alerts: null }))).toEqual([]);
  for (const other of [success({}), { status: "error", data: { alerts: [] } }, "<html>"])
    expect(alertsReply.safeParse(other).success).toBe(false);
});

const sample = path.join(root, "../shared/captures/samples/thanos-alerts.json");

it.skipIf(!existsSync(sample))("picks 4 of a real cluster's 13 firing alerts", async () => {
  expect((await reading({ items: alertsReply.parse(JSON.parse(readFileSync(sample, "utf8"))) })).found).toEqual([
    "warning critical monitoring",
    "warning update-risk monitoring",
    "warning update-risk version",
    "warning update-risk prometheus-k8s",
  ]);
});
