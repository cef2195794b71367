import { expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { judgeWith, report, resultIn } from "../fixtures/judge.ts";
import { alert, monitoringOf } from "../fixtures/monitoring.ts";

const judge = judgeWith("operators");

it.each([
  ["Available", "False", 4, "note unavailable"],
  ["Available", "False", 5, "warning unavailable"],
  ["Available", "False", 19, "warning unavailable"],
  ["Available", "False", 20, "blocker unavailable"],
  ["Available", "Unknown", 20, "blocker unavailable"],
  ["Degraded", "True", 4, "note degraded"],
  ["Degraded", "True", 39, "warning degraded"],
  ["Degraded", "True", 40, "blocker degraded"],
  ["Progressing", "True", 29, "note progressing"],
  ["Progressing", "True", 9999, "warning progressing"],
])("takes %s=%s for %i min as a %s", async (type, status, minutes, expected) => {
  const cluster = new Cluster();
  cluster.set(cluster.operator("ingress"), type, status, { minutes });
  expect((await judge(cluster)).found).toEqual([`${expected} ingress`]);
});

it("blocks on an operator that reports nothing", async () => {
  const cluster = new Cluster();
  cluster.operator("ingress").status.conditions = [];
  expect((await judge(cluster)).status).toBe("block");
});

it("warns of a wrong version only for the release's operators, outside an update", async () => {
  const cluster = new Cluster();
  const addOn = cluster.addOperator("add-on");
  addOn.metadata.annotations = {};
  for (const operator of [addOn, cluster.operator("network")]) operator.status.versions[0].version = "4.18.2";
  expect((await judge(cluster)).found).toEqual(["warning wrong-version network"]);
  cluster.startUpdate("4.18.10");
  expect((await judge(cluster)).found).toEqual([]);
});

it("only notes an operator that no update waits for", async () => {
  const cluster = new Cluster();
  cluster.addOperator("vendor").metadata.annotations = {};
  cluster.version.spec.overrides = [{ kind: "ClusterOperator", name: "ingress", unmanaged: true }];
  for (const name of ["ingress", "network", "vendor"]) cluster.set(cluster.operator(name), "Degraded", "True");
  const { found, findings } = await judge(cluster);
  expect(found.sort()).toEqual(["blocker degraded network", "note degraded ingress", "note degraded vendor"]);
  expect(findings.filter(({ message }) => message.includes("An update waits"))).toHaveLength(1);
});

it("takes no alert about a third party's operator for a risk to the update", async () => {
  const cluster = new Cluster();
  cluster.addOperator("vendor").metadata.annotations = {};
  const alerts = ["network", "vendor"].map((name) => alert("ClusterOperatorDegraded", { name }));
  const judged = await report(cluster, { inputs: monitoringOf(cluster, { alerts }) });
  expect(resultIn(judged, "alerts").found).toEqual(["warning update-risk network"]);
});
