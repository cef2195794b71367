// Guards with different settings share a pool's pause, and must not undo each other.
import { expect, it } from "vitest";
import { estimatedNeeds } from "../../../src/platform/disk/need.ts";
import { guarding, rolling } from "../../fixtures/guarded.ts";
import { GB, kubelet } from "../../fixtures/objects.ts";

const note = "upgrade-preflight/paused";
const quick = { graceMs: 30_000 };
const budgetId = (name) => `drains/budget-allows-none:PodDisruptionBudget/shop/${name}`;

/** Each breaks the cluster, and returns what fixes it. */
function closeBudget(cluster, name = "db") {
  const { budget } = cluster.addApp(`shop/${name}`, ["worker-1"], { budget: { minAvailable: 1 } });
  return () => cluster.remove(budget);
}
function degrade(cluster, name = "ingress") {
  cluster.set(cluster.operator(name), "Degraded", "True");
  return () => cluster.set(cluster.operator(name), "Degraded", "False");
}
function fillDisk(cluster) {
  cluster.kubelets["worker-1"] = kubelet("worker-1", { capacity: 30 * GB, used: 24 * GB, images: 0 });
  return () => Object.assign(cluster.kubelets, { "worker-1": kubelet("worker-1") });
}

async function paused(cluster, options) {
  const guard = guarding(cluster, { ...quick, pauseOn: ["operators"], ...options });
  expect(await guard.pass(0.5)).toEqual(["worker"]);
  return guard;
}

const smallNeed = { diskNeeds: { ...estimatedNeeds, worker: { low: GB, high: GB } } };

it.each([
  ["waives the stall", closeBudget, { waived: ["drains/budget-allows-none"] }, true],
  ["waives the shortage", fillDisk, { waived: ["disk/no-room"] }, true],
  ["waives the operator", degrade, { waived: ["operators/degraded"], pauseOn: ["operators"] }, true],
  ["has a smaller --disk-need", fillDisk, { settings: smallNeed }, true],
  ["skips drains", closeBudget, { skip: ["drains"] }, false],
  ["skips disk", fillDisk, { skip: ["disk"] }, false],
  ["has no --pause-on, and skips operators", degrade, { skip: ["operators"] }, false],
])("a guard that %s lifts the pause only once that is fixed", async (_, harm, options, asksForPerson) => {
  const cluster = rolling();
  const fix = harm(cluster);
  await paused(cluster);
  const lenient = guarding(cluster, { ...quick, ...options });
  expect(await lenient.pass(2)).toEqual(["worker"]);
  expect(lenient.codes().includes("watch/pause-needs-a-person")).toBe(asksForPerson);
  fix();
  expect(await lenient.pass(0.5)).toEqual([]);
});

it.each([
  ["PDB", closeBudget, "cache", budgetId("cache")],
  ["operator", degrade, "etcd", "operators/degraded:ClusterOperator/etcd"],
])("a waived %s keeps a pause only if some guard paused for it", async (_, harm, name, id) => {
  for (const hasStrictGuard of [false, true]) {
    const cluster = rolling();
    const fix = harm(cluster);
    harm(cluster, name);
    const lenient = await paused(cluster, { waived: [id] });
    if (hasStrictGuard) await paused(cluster);
    expect(JSON.parse(cluster.pool("worker").metadata.annotations[note]).causes).toHaveLength(1);
    fix();
    expect(await lenient.pass(2)).toEqual(hasStrictGuard ? ["worker"] : []);
  }
});

async function pausedEarlierFor(cluster, cause) {
  const fix = closeBudget(cluster, "other");
  await paused(cluster);
  fix();
  const { annotations } = cluster.pool("worker").metadata;
  annotations[note] = JSON.stringify({ ...JSON.parse(annotations[note]), causes: [cause] });
}

it("takes a record that names no culprit to be for the waived one too", async () => {
  const cluster = rolling();
  await pausedEarlierFor(cluster, { hazard: "drain-stuck", node: "worker-1" });
  const fix = closeBudget(cluster);
  const lenient = guarding(cluster, { ...quick, waived: [budgetId("db")] });
  expect(await lenient.pass(2)).toEqual(["worker"]);
  fix();
  expect(await lenient.pass(0.5)).toEqual([]);
});

it.each([
  ["etcd", { skip: ["quorum"] }, ["worker"]],
  ["etcd", {}, []],
  ["operators", { unread: ["clusteroperators"] }, ["worker"]],
  ["operators", {}, []],
])("a pause for %s, under a guard with %j, leaves %j paused", async (hazard, options, expected) => {
  const cluster = rolling();
  await pausedEarlierFor(cluster, { hazard });
  const watch = guarding(cluster, { ...quick, ...options });
  expect(await watch.pass(1)).toEqual(expected);
  expect(watch.codes().includes("watch/pause-needs-a-person")).toBe("skip" in options);
});
