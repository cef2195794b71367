import { describe, expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { judgeWith } from "../fixtures/judge.ts";

/** With a recent backup, whose absence is a note of its own. */
function judge(cluster, options) {
  if (cluster.topology !== "External") cluster.set(cluster.operator("etcd"), "RecentBackup", "True", { minutes: 60 });
  return judgeWith("quorum")(cluster, options);
}

const oneDown = "2 of 3 members are available, master-1 is unhealthy";

describe("members", () => {
  it("are read from the operator's resource, or from the ClusterOperator's message", async () => {
    const cluster = new Cluster();
    cluster.set(cluster.get("Etcd", "cluster"), "EtcdMembersAvailable", "True", { message: oneDown });
    expect((await judge(cluster)).found).toEqual(["blocker member-down cluster"]);
    expect((await judge(cluster, { unread: ["etcds"] })).status).toBe("unknown");
    cluster.set(cluster.operator("etcd"), "Available", "True", {
      message: `StaticPodsAvailable: 3 nodes are active\nEtcdMembersAvailable: ${oneDown}`,
    });
    expect((await judge(cluster, { unread: ["etcds"] })).found).toEqual(["blocker member-down cluster"]);
  });

  it("may be down while their own master is updated", async () => {
    const cluster = new Cluster();
    cluster.set(cluster.get("Etcd", "cluster"), "EtcdMembersAvailable", "True", { message: oneDown });
    cluster.advance("master-1", "rebooting");
    expect((await judge(cluster)).found).toContain("note member-updating cluster");
  });

  it("leave a single master its outage", async () => {
    expect((await judge(new Cluster({ shape: "single-node" }))).found).toEqual(["note single-master cluster"]);
  });

  it("block with an alarm", async () => {
    const etcdInfo = {
      input: "etcd_info",
      items: [{ members: [], alarms: [{ alarm: "NOSPACE", member: "master-2" }] }],
    };
    const { found, findings } = await judge(new Cluster(), { inputs: { etcdInfo } });
    expect([found, findings[0].evidence.members]).toEqual([["blocker etcd-alarm cluster"], ["master-2"]]);
  });

  it("are not excused by an update of another master", async () => {
    const cluster = new Cluster();
    cluster.set(cluster.get("Etcd", "cluster"), "EtcdMembersAvailable", "True", { message: oneDown });
    cluster.advance("master-0", "draining");
    expect((await judge(cluster)).found).toEqual(["blocker member-down cluster"]);
  });

  it("are unknown when the operator's query fails", async () => {
    const cluster = new Cluster();
    cluster.set(cluster.get("Etcd", "cluster"), "EtcdMembersControllerDegraded", "True", {
      message: "context deadline exceeded",
    });
    expect((await judge(cluster)).status).toBe("unknown");
  });

  it("must be three on a standard cluster", async () => {
    expect((await judge(new Cluster({ masters: 2 }))).found).toEqual(["blocker too-few-members cluster"]);
  });

  it("are too few also while one is down, so that waiving that hides nothing", async () => {
    const cluster = new Cluster({ masters: 2 });
    const message = "1 of 2 members are available, master-1 is unhealthy";
    cluster.set(cluster.get("Etcd", "cluster"), "EtcdMembersAvailable", "False", { message });
    expect((await judge(cluster)).found).toEqual(["blocker member-down cluster", "blocker too-few-members cluster"]);
  });

  it("are not trusted on a fenced pair with a node down", async () => {
    const cluster = new Cluster({ shape: "two-node" });
    cluster.set(cluster.node("master-1"), "Ready", "Unknown");
    expect((await judge(cluster)).found).toEqual(["blocker master-down master-1"]);
  });
});

describe("guards", () => {
  it("are expected on an arbiter for etcd alone", async () => {
    const cluster = new Cluster({ shape: "arbiter" });
    cluster.remove(cluster.breakPod(cluster.guard("etcd", "arbiter-0")));
    expect((await judge(cluster)).found).toEqual(["blocker guard-missing etcd-guard-arbiter-0"]);
  });

  it("block on five masters too, since the budget allows only one", async () => {
    const cluster = new Cluster({ masters: 5 });
    cluster.breakPod(cluster.guard("kube-apiserver", "master-4"));
    expect((await judge(cluster)).found).toEqual(["blocker guard-not-ready kube-apiserver-guard-master-4"]);
  });

  it.each([
    ["master-1", 3, "pass"],
    ["master-1", 11, "block"],
    ["master-2", 3, "block"],
  ])("on master-1, with a revision going to %s, unready for %i min: %s", async (node, minutes, status) => {
    const cluster = new Cluster();
    cluster
      .get("KubeScheduler", "cluster")
      .status.nodeStatuses.find(({ nodeName }) => nodeName === node).targetRevision = 8;
    cluster.breakPod(cluster.guard("kube-scheduler", "master-1"), { minutes });
    expect((await judge(cluster)).status).toBe(status);
  });

  it("get minutes to return after a master's update, not a day", async () => {
    const cluster = new Cluster();
    cluster.renderConfigs();
    const node = cluster.set(cluster.advance("master-0", "done"), "Ready", "True", { minutes: 2 });
    cluster.breakPod(cluster.guard("etcd", "master-0"), { minutes: 1, phase: "Pending", waiting: "ContainerCreating" });
    expect((await judge(cluster)).found).toEqual(["note guard-updating etcd-guard-master-0"]);
    cluster.set(node, "Ready", "True");
    expect((await judge(cluster)).status).toBe("block");
  });

  it("are unknown without pods, unless the budget already shows one down", async () => {
    const cluster = new Cluster();
    expect((await judge(cluster, { unread: ["pods"] })).status).toBe("unknown");
    cluster.breakPod(cluster.guard("etcd", "master-1"));
    expect((await judge(cluster, { unread: ["pods"] })).found).toEqual(["blocker guard-budget-closed etcd-guard-pdb"]);
  });

  it("warn when etcd's budget is gone", async () => {
    const cluster = new Cluster();
    cluster.remove(cluster.guardBudget("etcd"));
    expect((await judge(cluster)).found).toEqual(["warning guard-budget-missing etcd-guard-pdb"]);
  });
});
