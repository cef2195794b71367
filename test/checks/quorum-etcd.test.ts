import { expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { judgeWith, report, resultIn } from "../fixtures/judge.ts";
import { alert, monitoringOf } from "../fixtures/monitoring.ts";
import { GB, object } from "../fixtures/objects.ts";

const judge = judgeWith("quorum");

function backedUp(minutes, type = "BackupCompleted") {
  const cluster = new Cluster();
  const backup = object("operator.openshift.io/v1alpha1", "EtcdBackup", "nightly", { status: {} });
  cluster.set(cluster.add(backup), type, "True", { minutes });
  return cluster;
}

it.each([
  [{ databaseBytes: 5.9 * GB }, []],
  [{ databaseBytes: 6.1 * GB }, ["warning database-near-quota cluster"]],
  [{ databaseBytes: 7.7 * GB }, ["blocker database-near-quota cluster"]],
  [{ databaseBytes: 7.7 * GB, quotaBytes: 16 * GB }, []],
  [{ databaseBytes: 9 * GB, quotaBytes: undefined }, ["warning database-near-quota cluster"]],
  [{ fsyncSeconds: 0.49, commitSeconds: 0.49 }, []],
  [{ fsyncSeconds: 0.51 }, ["warning slow-disk master-1"]],
  [{ commitSeconds: 0.51 }, ["warning slow-disk master-1"]],
  [{ fsyncSeconds: undefined, commitSeconds: undefined }, []],
])("a member with %j: %j", async (changes, found) => {
  const cluster = backedUp(60);
  const inputs = monitoringOf(cluster, { members: { "master-1": changes } });
  expect((await judge(cluster, { inputs })).found).toEqual(found);
});

it.each([
  [2, /^Defragment/],
  [6.5, /^Delete objects/],
])("with %d of 7 GB in use, the remedy is %s", async (inUse, remedy) => {
  const cluster = backedUp(60);
  const members = { "master-0": { databaseBytes: 7 * GB, inUseBytes: inUse * GB } };
  expect((await judge(cluster, { inputs: monitoringOf(cluster, { members }) })).findings[0].remedy).toMatch(remedy);
});

it("takes etcd's own alerts under its findings", async () => {
  const cluster = new Cluster();
  const on = (name, node) => alert(name, { namespace: "openshift-etcd", pod: `etcd-${node}` });
  const inputs = monitoringOf(cluster, {
    members: { "master-0": { databaseBytes: 7 * GB }, "master-1": { fsyncSeconds: 1 } },
    alerts: [
      on("etcdDatabaseQuotaLowSpace", "master-0"),
      on("etcdHighFsyncDurations", "master-1"),
      on("etcdHighFsyncDurations", "master-0"),
    ],
  });
  const { findings } = resultIn(await report(cluster, { inputs }), "alerts");
  expect(findings.map(({ causedBy = [] }) => causedBy)).toEqual([
    ["quorum/database-near-quota:Etcd/cluster"],
    ["quorum/slow-disk:Node/master-1"],
    [],
  ]);
});

it("passes without metrics or the right to list backups, and says that it saw no metrics", async () => {
  const result = await judge(new Cluster(), { unread: ["etcdbackups"] });
  expect(result).toMatchObject({ status: "pass", gaps: [{ input: "etcd metrics", decisive: false }] });
  const empty = { etcdMetrics: { input: "etcd metrics", items: [] } };
  expect((await judge(new Cluster(), { inputs: empty })).gaps).toHaveLength(1);
  const sizesOnly = { etcdMetrics: { input: "etcd metrics", items: [{ pod: "etcd-master-0", databaseBytes: GB }] } };
  expect((await judge(new Cluster(), { inputs: sizesOnly })).gaps[0].reason).toMatch(/^etcd's speed/);
});

it.each(["BackupCompleted", "Completed"])("gives the age of a recent backup that is %s", async (type) => {
  expect(await judge(backedUp(180, type))).toMatchObject({ found: [], summary: expect.stringContaining("3 h ago") });
});

it.each([
  ["none", new Cluster(), "No etcd backup was seen"],
  ["a failed one", backedUp(10, "BackupFailed"), "No etcd backup was seen"],
  ["an old one", backedUp(9 * 24 * 60), "9 days old"],
])("gives the backup command after %s", async (_, cluster, words) => {
  const { found, findings } = await judge(cluster);
  expect(found).toEqual(["note take-backup cluster"]);
  expect(findings[0].message).toContain(words);
  expect(findings[0].remedy).toContain("node/master-0 -- chroot /host /usr/local/bin/cluster-backup.sh");
});

it.each([
  ["True", []],
  ["Unknown", ["note take-backup cluster"]],
])("RecentBackup=%s: %j", async (status, found) => {
  const cluster = new Cluster({ version: "4.14.1" });
  cluster.set(cluster.operator("etcd"), "RecentBackup", status, { minutes: 30 });
  expect((await judge(cluster)).found).toEqual(found);
});

it("asks for no backup once the update is under way", async () => {
  const cluster = new Cluster();
  cluster.startUpdate("4.18.10");
  expect((await judge(cluster)).found).toEqual([]);
});

it("holds commits to 250 ms before 4.16", async () => {
  const cluster = new Cluster({ version: "4.15.9" });
  const inputs = monitoringOf(cluster, { members: { "master-1": { commitSeconds: 0.26 } } });
  expect((await judge(cluster, { inputs })).found).toContain("warning slow-disk master-1");
});
