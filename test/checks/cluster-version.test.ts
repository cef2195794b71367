import { expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { judgeWith, report, resultIn } from "../fixtures/judge.ts";
import { releaseOf } from "../fixtures/objects.ts";

const judge = judgeWith("cluster-version");

it.each(["Failing", "Invalid"])("blocks on %s, however young, since oc refuses", async (type) => {
  const cluster = new Cluster();
  cluster.set(cluster.version, type, "True", { minutes: 1 });
  expect((await judge(cluster)).found).toEqual([`blocker ${type.toLowerCase()} version`]);
});

it("advises a wait only when the blamed operators have recovered", async () => {
  const cluster = new Cluster();
  cluster.set(cluster.version, "Failing", "True", {
    reason: "ClusterOperatorsNotAvailable",
    message: "Cluster operators ingress, network are not available",
  });
  expect((await judge(cluster)).findings[0].remedy).toContain("Wait a few minutes");
  cluster.set(cluster.operator("network"), "Available", "False");
  expect((await judge(cluster)).findings[0].remedy).not.toContain("Wait");
});

it.each([
  ["ClusterOperatorNotAvailable", 1, "note"],
  ["ClusterOperatorNotAvailable", 25, "blocker"],
  ["ClusterOperatorDegraded", 1, "blocker"],
])("mid-update, takes Failing with %s for %i min as a %s", async (reason, minutes, severity) => {
  const cluster = new Cluster();
  cluster.startUpdate("4.18.10");
  cluster.set(cluster.version, "Failing", "True", { reason, minutes });
  expect((await judge(cluster)).found).toContain(`${severity} failing version`);
});

it("takes the running update as the target, and refuses another", async () => {
  const cluster = new Cluster();
  cluster.startUpdate("4.18.10");
  expect((await judge(cluster)).found).toEqual(["note updating version"]);
  expect((await judge(cluster, { target: { version: "4.18.10" } })).found).toEqual(["note updating version"]);
  expect((await judge(cluster, { target: { version: "4.18.11" } })).found).toEqual([
    "blocker already-updating version",
  ]);
});

it.each([
  [20, /^Let it finish first/],
  [3000, /^It has stopped moving/],
])("says to wait for another update only while it moves: after %i minutes", async (minutes, advice) => {
  const cluster = new Cluster();
  cluster.startUpdate("4.18.10", minutes);
  const [{ remedy }] = (await judge(cluster, { target: { version: "4.18.11" } })).findings;
  expect(remedy).toMatch(advice);
});

it("ignores an old Partial entry and the force of a finished update", async () => {
  const cluster = new Cluster();
  cluster.version.status.history.push({ ...releaseOf("4.18.8"), state: "Partial" });
  cluster.version.spec.desiredUpdate = { ...releaseOf("4.18.9"), force: true };
  expect((await judge(cluster)).found).toEqual([]);
});

it("calls an update slow or stuck only when no operator moves, or the cluster says so", async () => {
  const cluster = new Cluster();
  cluster.startUpdate("4.18.10", 200);
  expect((await judge(cluster)).found).toContain("blocker update-stuck version");
  cluster.set(cluster.operator("network"), "Progressing", "True", { minutes: 50 });
  expect((await judge(cluster)).found).toContain("warning update-slow version");
  cluster.set(cluster.operator("network"), "Progressing", "True", { minutes: 4 });
  expect((await judge(cluster)).status).toBe("pass");
  cluster.set(cluster.version, "Failing", "Unknown", { reason: "SlowClusterOperator" });
  expect((await judge(cluster)).status).toBe("warn");
});

it("says that fixing a refused request starts the update, and how to withdraw it", async () => {
  const cluster = new Cluster();
  cluster.version.spec.desiredUpdate = { ...releaseOf("4.19.3"), force: true };
  cluster.set(cluster.version, "ReleaseAccepted", "False", {
    reason: "RetrievePayload",
    message: "via http://bob:hunter2@proxy.invalid",
  });
  const { found, findings } = await judge(cluster);
  expect(found).toEqual(["blocker request-refused version", "warning request-forced version"]);
  expect(findings[0].message).toContain("starts the update by itself");
  expect(findings[0].message).not.toContain("hunter2");
  expect(findings[0].remedy).toContain("oc adm upgrade --clear");
  expect((await judge(cluster, { target: { version: "4.18.10" } })).status).toBe("warn");
});

it.each([
  [2, "note request-pending version"],
  [30, "blocker request-refused version"],
])("waits for the etcd backup of 4.14, but not for ever (%i min)", async (minutes, expected) => {
  const cluster = new Cluster({ version: "4.14.9" });
  cluster.version.spec.desiredUpdate = releaseOf("4.15.3");
  cluster.set(cluster.version, "ReleaseAccepted", "False", {
    minutes,
    message: 'Precondition "EtcdRecentBackup" failed because of "ControllerStarted"',
  });
  expect((await judge(cluster)).found).toEqual([expected]);
});

function withOperator(cluster, nodes = ["master-0"]) {
  return cluster.addApp("openshift-cluster-version/cluster-version-operator", nodes, { kind: "Deployment" });
}

it.each([
  [1, "running", "pass"],
  [1, "unseen", "pass"],
  [undefined, "running", "pass"],
  [60, "running", "unknown"],
  [undefined, "unseen", "unknown"],
  [1, "restarting", "unknown"],
])("with a lagging status, an edit %s min old and the operator %s: %s", async (minutes, operator, status) => {
  const cluster = new Cluster();
  const managedFields = [{ time: cluster.ago(0), subresource: "status", fieldsV1: { "f:status": {} } }];
  if (minutes) managedFields.push({ time: cluster.ago(minutes), fieldsV1: { "f:spec": { "f:channel": {} } } });
  Object.assign(cluster.version.metadata, { generation: 2, managedFields });
  const pod = operator !== "unseen" && withOperator(cluster).pods[0];
  if (operator === "restarting") cluster.breakPod(pod, { minutes: 2 });
  expect((await judge(cluster)).status).toBe(status);
});

it.each([
  ["runs", () => {}, []],
  ["restarts", (cluster, { pods }) => cluster.breakPod(pods[0], { minutes: 2 }), []],
  ["stays down", (cluster, { pods }) => cluster.breakPod(pods[0], { minutes: 30 }), ["blocker"]],
  ["has no pod", (cluster, { pods }) => cluster.remove(...pods), ["warning"]],
  ["is scaled to 0", (_, { owner }) => Object.assign(owner.spec, { replicas: 0 }), ["blocker"]],
])("judges a cluster-version operator that %s, though the status is current", async (_, change, severities) => {
  const cluster = new Cluster();
  change(cluster, withOperator(cluster));
  expect((await judge(cluster)).found).toEqual(
    severities.map((severity) => `${severity} operator-stopped cluster-version-operator`),
  );
});

it.each([
  [{ ...releaseOf("4.18.9"), version: "4.19.3" }, "warning request-ignored version", "4.18.10"],
  [{ version: "4.18.7" }, "warning request-ignored version", "4.18.10"],
  [{ ...releaseOf("4.18.10"), version: "4.19.3" }, "blocker request-refused version", "4.19.3"],
  [releaseOf("4.19.3"), "note request-pending version", "4.19.3"],
])("says what will become of the request %j", async (desiredUpdate, found, target) => {
  const cluster = new Cluster();
  cluster.version.status.history.push({ ...releaseOf("4.18.7"), state: "Completed" });
  cluster.version.spec.desiredUpdate = desiredUpdate;
  const judged = await report(cluster);
  expect([resultIn(judged, "cluster-version").found, judged.target.version]).toEqual([[found], target]);
});

it.each([
  [{ version: "4.11.9" }, ["note old-release version"]],
  [{ version: "4.12.0" }, []],
  [{ shape: "hosted" }, ["note hosted version"]],
])("says what it cannot see of a cluster with %j", async (options, found) => {
  expect((await judge(new Cluster(options))).found).toEqual(found);
});
