import { expect, it } from "vitest";
import { checks } from "../../../checks/index.ts";
import { stillProbing } from "../../../src/cluster/inputs/payload.ts";
import { unread } from "../../../src/cluster/reading.ts";
import { defaultSettings } from "../../../src/engine/settings.ts";
import { expiringCredentials, otherWriters } from "../../../src/watch/guard/findings.ts";
import { Guard } from "../../../src/watch/guard/guard.ts";
import { guarding, rolling } from "../../fixtures/guarded.ts";
import { snapshotOf } from "../../fixtures/judge.ts";

it.each([
  [stillProbing, []],
  [{ reason: "the probe failed", remedy: "" }, ["payload"]],
])("an unread payload is news only once its probe is over: %j", async (shortfall, expected) => {
  const question = { checks, leftOut: new Map(), target: {}, settings: defaultSettings, clusterFlags: [] };
  const snapshot = await snapshotOf(rolling(), { target: { scope: "asked" } });
  snapshot.inputs.payload = unread("registry", shortfall);
  const { findings } = new Guard({ question, autoPause: false, pauseOn: [] }).see(snapshot);
  expect(findings.filter(({ code }) => code === "watch/input-unread").map(({ evidence }) => evidence.check)).toEqual(
    expected,
  );
});

it.each([true, false])("a hazard's fix is a pause by hand only if the guard will write none: %s", async (autoPause) => {
  const cluster = rolling();
  cluster.set(cluster.node("worker-0"), "DiskPressure", "True");
  const watch = guarding(cluster, { autoPause });
  await watch.pass();
  const { finding } = watch.events.find((event) => event.finding?.code === "watch/hazard");
  expect(finding.remedy.includes("oc patch machineconfigpool worker")).toBe(!autoPause);
});

const evidenceOf = (watch, code) =>
  watch.of("finding").flatMap(({ finding }) => (finding.code === code ? [[finding.severity, finding.evidence]] : []));

it.each([
  [{ annotations: { "argocd.argoproj.io/tracking-id": "pools" } }, ["Argo CD"]],
  [{ labels: { "kustomize.toolkit.fluxcd.io/name": "pools" } }, ["Flux"]],
  [{ managedFields: [{ manager: "sriov-network-config-daemon" }] }, ["the SR-IOV operator"]],
  [{ managedFields: [{ manager: "config-policy-controller" }] }, ["an ACM policy"]],
  [{ managedFields: [{ manager: "machine-config-controller" }, { manager: "upgrade-preflight" }] }, undefined],
])("names who else writes a pool with %j", (marks, writers) => {
  const pool = { metadata: { name: "worker", annotations: {}, labels: {}, managedFields: [], ...marks } };
  expect(otherWriters(pool)).toMatchObject(writers ? [{ code: "watch/other-writer", evidence: { writers } }] : []);
});

it.each([
  [60, [{ code: "watch/credentials-expire", evidence: { expiresAt: "1970-01-01T01:00:00.000Z" } }]],
  [66, []],
])("warns of credentials that expire in %i min only if the update may outlast them", (minutes, expected) => {
  const timeLeft = { lowMinutes: 20, highMinutes: 60 };
  expect(expiringCredentials(minutes * 60_000, 0, { timeLeft })).toMatchObject(expected);
});

it("reports at once what the start of a watch has noted", async () => {
  const cluster = rolling();
  const watch = guarding(cluster);
  await watch.pass();
  const { pool } = watch.guard.assessment.pools[1];
  pool.metadata.annotations["argocd.argoproj.io/tracking-id"] = "pools";
  watch.guard.note("writers", otherWriters(pool));
  watch.guard.note("credentials", expiringCredentials(cluster.now, cluster.now, watch.guard.assessment.progress));
  await watch.pass();
  expect(watch.codes()).toEqual(["watch/other-writer", "watch/credentials-expire"]);
});

it("names a guarded pool that the cluster lacks", async () => {
  const watch = guarding(rolling(), { guardedPools: ["worker", "wroker"] });
  await watch.pass();
  expect(evidenceOf(watch, "watch/no-such-pool")).toEqual([["warning", { pools: ["master", "worker"] }]]);
});

it("reports a refused write at once, and clears it when one goes through", async () => {
  const watch = guarding(rolling());
  await watch.pass();
  watch.guard.noteWrite("worker", "forbidden");
  await watch.pass();
  expect(watch.codes()).toEqual(["watch/cannot-pause"]);
  watch.guard.noteWrite("worker", undefined);
  await watch.pass();
  expect(watch.guard.findings.open()).toEqual([]);
});

it.each([
  [1, [["note", { currentHealthy: 1, desiredHealthy: 1 }]]],
  [0, []],
])("notes a drain that waits for a PDB with minAvailable %i", async (minAvailable, expected) => {
  const cluster = rolling();
  cluster.addApp("shop/db", ["worker-1"], { budget: { minAvailable } });
  cluster.advance("worker-1", "draining");
  const watch = guarding(cluster);
  await watch.pass(1);
  expect(evidenceOf(watch, "watch/drain-held")).toEqual(expected);
});
