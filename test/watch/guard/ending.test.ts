import { expect, it } from "vitest";
import { Cluster } from "../../fixtures/cluster.ts";
import { complete, finishPool, guarding, rolling, setPaused } from "../../fixtures/guarded.ts";
import { releaseOf } from "../../fixtures/objects.ts";

async function resultAfter(watch, minutes) {
  await watch.pass(minutes);
  return watch.ending?.result;
}

it.each([{}, { version: "4.18.10" }])("never takes the old version for success (%j)", async (target) => {
  expect(await resultAfter(guarding(new Cluster(), { target }), 35)).toBeUndefined();
});

it("needs the workers too, and then five quiet minutes in a row", async () => {
  const cluster = rolling();
  const watch = guarding(cluster);
  await watch.pass();
  complete(cluster);
  expect(await resultAfter(watch, 10)).toBeUndefined();
  finishPool(cluster, "worker");
  expect(await resultAfter(watch, 4)).toBeUndefined();
  cluster.set(cluster.operator("ingress"), "Available", "False", { minutes: 0 });
  await watch.pass();
  cluster.set(cluster.operator("ingress"), "Available", "True", { minutes: 0 });
  expect(await resultAfter(watch, 4.5)).toBeUndefined();
  watch.blind(1);
  expect(await resultAfter(watch, 4.5)).toBeUndefined();
  expect(await resultAfter(watch, 0.5)).toBe("finished");
});

it.each([
  ["before the watch", {}, "finished"],
  ["before the watch, and named by --pool", { pools: ["worker"] }, undefined],
  ["during the watch", {}, undefined],
])("a pool that someone paused %s (%j): %s", async (when, target, result) => {
  const cluster = rolling();
  const watch = guarding(cluster, { target });
  if (when.startsWith("during")) await watch.pass();
  setPaused(cluster.pool("worker"), true, "oc");
  await watch.pass();
  complete(cluster);
  expect(await resultAfter(watch, 6)).toBe(result);
});

it("judges a named target that is already reached at once, by the cluster's own times", async () => {
  const target = { version: "4.18.9" };
  expect(await resultAfter(guarding(new Cluster(), { target }), 0)).toBe("finished");
  const degraded = new Cluster();
  degraded.set(degraded.operator("ingress"), "Degraded", "True");
  expect(await resultAfter(guarding(degraded, { target }), 0)).toBe("unhealthy");
  const justNow = rolling();
  complete(justNow, "worker");
  expect(await resultAfter(guarding(justNow, { target: { version: "4.18.10" } }), 4)).toBeUndefined();
});

it("gives up on a cluster that is unhealthy 30 minutes after the last node", async () => {
  const cluster = rolling();
  const watch = guarding(cluster);
  await watch.pass();
  complete(cluster, "worker");
  cluster.set(cluster.operator("ingress"), "Degraded", "True");
  expect(await resultAfter(watch, 29.5)).toBeUndefined();
  expect(await resultAfter(watch, 0.5)).toBe("unhealthy");
  expect(watch.ending.message).toContain("operator ingress is degraded");
});

it("gives up after 10 minutes of refusal, through the retries between, and not counting the etcd backup", async () => {
  const cluster = new Cluster({ version: "4.14.9" });
  cluster.version.spec.desiredUpdate = releaseOf("4.15.3");
  const watch = guarding(cluster, { clusterFlags: ["--context", "prod"] });
  const accepted = (status, message, minutes = 0) =>
    cluster.set(cluster.version, "ReleaseAccepted", status, { minutes, message });
  accepted("False", 'Precondition "EtcdRecentBackup" failed');
  expect(await resultAfter(watch, 12)).toBeUndefined();
  accepted("False", "The update cannot be verified", 12);
  await watch.pass(5);
  accepted("Unknown", "Retrieving");
  await watch.pass(1);
  accepted("False", "The update cannot be verified");
  expect(await resultAfter(watch, 3.5)).toBeUndefined();
  expect(await resultAfter(watch, 0.5)).toBe("refused");
  expect(watch.ending.message).toMatch(/stays pending.*oc adm upgrade --clear --context prod$/);
});

it("watches the pools that are still rolling when no update is", async () => {
  const cluster = rolling();
  complete(cluster);
  const watch = guarding(cluster);
  expect(await resultAfter(watch, 6)).toBeUndefined();
  finishPool(cluster, "worker");
  expect(await resultAfter(watch, 5)).toBe("finished");
});

it("ends when the cluster takes up another release instead", async () => {
  const cluster = rolling();
  const watch = guarding(cluster);
  await watch.pass();
  cluster.startUpdate("4.18.11", 0);
  expect(await resultAfter(watch, 0)).toBe("superseded");
});

it.each([{}, { matchExpressions: [{ key: "infra", operator: "exists" }] }, { matchLabels: { infra: "" } }])(
  "does not take a pool with the selector %j and no status for a rollout",
  async (nodeSelector) => {
    const cluster = new Cluster();
    delete cluster.addPool("infra", { nodeSelector }).status;
    expect(await resultAfter(guarding(cluster), 6)).toBeUndefined();
  },
);

it.each([
  ["nodeSelector is empty", (pool) => Object.assign(pool.spec, { nodeSelector: {} })],
  ["nodeSelector is invalid", (pool) => Object.assign(pool.spec, { nodeSelector: { matchLabels: { "a b": "" } } })],
  ["counts 2 nodes and selects 3", (pool) => Object.assign(pool.status, { machineCount: 2 })],
])("is not finished while a pool's %s", async (trouble, arrange) => {
  const cluster = rolling();
  const watch = guarding(cluster);
  await watch.pass();
  complete(cluster, "worker");
  arrange(cluster.pool("worker"));
  expect(await resultAfter(watch, 31)).toBe("unhealthy");
  expect(watch.ending.message).toContain(trouble);
});

const unlisted = { ...releaseOf("4.18.77"), version: "" };

it.each([
  ["whose version nothing tells", unlisted, "refused"],
  ["that is on offer as another version", { ...releaseOf("4.18.10"), version: "" }, undefined],
])("under --to, a refused request by an image %s: %s", async (_, request, result) => {
  const cluster = new Cluster();
  cluster.version.spec.desiredUpdate = request;
  const message = `Retrieving payload failed version="" image="${request.image}" failure=The update cannot be verified`;
  cluster.set(cluster.version, "ReleaseAccepted", "False", { minutes: 11, reason: "RetrievePayload", message });
  expect(await resultAfter(guarding(cluster, { target: { version: "4.18.77" } }), 0.5)).toBe(result);
});

it.each([
  ["beside the current image", { ...releaseOf("4.18.9"), version: "4.18.10" }, "4.18.10", "refused"],
  ["for a version that is not on offer", { version: "4.18.77" }, "4.18.77", "refused"],
  ["for another version that is not on offer", { version: "4.18.77" }, "4.18.10", undefined],
  ["that is about to be loaded", { version: "4.18.10" }, "4.18.10", undefined],
])("a request %s, after a minute", async (_, request, version, result) => {
  const cluster = new Cluster();
  cluster.version.spec.desiredUpdate = request;
  const watch = guarding(cluster, { target: { version } });
  expect(await resultAfter(watch, 0.5)).toBeUndefined();
  expect(await resultAfter(watch, 0.5)).toBe(result);
});

it.each([
  ["ClusterVersionRecommendedUpdate", undefined],
  ["ClusterVersionUpgradeable", "refused"],
])("the wait for a backup, listed with %s: %s", async (other, result) => {
  const cluster = new Cluster({ version: "4.14.9" });
  cluster.version.spec.desiredUpdate = releaseOf("4.15.3");
  const failed = ["EtcdRecentBackup", other].map((name) => `* Precondition "${name}" failed because of "Reason": why`);
  const message = ["Multiple precondition checks failed:", ...failed].join("\n");
  cluster.set(cluster.version, "ReleaseAccepted", "False", { minutes: 11, message });
  expect(await resultAfter(guarding(cluster), 0.5)).toBe(result);
});

it("neither pauses for a third party's degraded operator, nor waits for it", async () => {
  const cluster = rolling();
  const vendor = cluster.addOperator("vendor");
  vendor.metadata = { name: "vendor" };
  cluster.set(vendor, "Degraded", "True", { minutes: 0 });
  const watch = guarding(cluster, { pauseOn: ["operators"], graceMs: 30_000 });
  expect(await watch.pass(1)).toEqual([]);
  complete(cluster, "worker");
  expect(await resultAfter(watch, 0.5)).toBe("finished");
});
