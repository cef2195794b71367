import { describe, expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { judgeWith } from "../fixtures/judge.ts";
import { addStaticPods } from "../fixtures/platform.ts";

const labels = { app: "installer" };
const judge = judgeWith("static-pods");

/** Revision 8 of the API server is on master-0, and master-1 is taking it. */
function rollingOut({ minutes = 8, shape, node = "master-1" } = {}) {
  const cluster = new Cluster({ shape });
  const pods = addStaticPods(cluster, "kube-apiserver", { terminationGracePeriodSeconds: 135 });
  const config = cluster.get("KubeAPIServer", "cluster");
  const seat = config.status.nodeStatuses.find(({ nodeName }) => nodeName === node);
  config.status.latestAvailableRevision = 8;
  config.status.nodeStatuses[0].currentRevision = node === "master-0" ? 7 : 8;
  seat.targetRevision = 8;
  cluster.set(config, "NodeInstallerProgressing", "True", { minutes });
  const install = (name, age, status) => {
    const pod = cluster.addPod(`openshift-kube-apiserver/installer-${name}-${node}`, node, {
      metadata: { creationTimestamp: cluster.ago(age), labels },
    });
    return status ? cluster.breakPod(pod, { minutes: age - 1, ...status }) : pod;
  };
  return { cluster, config, seat, install, pod: pods.find(({ spec }) => spec.nodeName === node) };
}

const failure = (lastFailedCount, lastFailedRevision = 8) => ({
  lastFailedRevision,
  lastFailedCount,
  lastFailedReason: "InstallerFailed",
  lastFailedRevisionErrors: ["installer: I0302 copying\nF0302 cmd.go:105] no space left on device\n"],
});

describe("a settled control plane", () => {
  it("is quiet, whatever failed long ago", async () => {
    const cluster = new Cluster();
    addStaticPods(cluster, "kube-scheduler");
    Object.assign(cluster.get("KubeScheduler", "cluster").status.nodeStatuses[0], failure(4, 7));
    cluster.breakPod(
      cluster.addPod("openshift-kube-scheduler/installer-7-master-0", "master-0", { metadata: { labels } }),
      { phase: "Failed" },
    );
    expect(await judge(cluster)).toMatchObject({
      status: "pass",
      found: [],
      summary: "4 components at the latest revision",
    });
  });

  it.each(["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"])(
    "misses %s on one master, unless that master is down",
    async (operand) => {
      const cluster = new Cluster();
      cluster.remove(addStaticPods(cluster, operand)[2]);
      expect(await judge(cluster)).toMatchObject({
        found: ["warning pod-missing master-2"],
        findings: [{ evidence: { operand, node: "master-2" } }],
      });
      cluster.set(cluster.node("master-2"), "Ready", "Unknown");
      expect((await judge(cluster)).found).toEqual([]);
    },
  );
});

describe("a revision", () => {
  it.each([
    [9, "note rolling-out master-1"],
    [11, "warning revision-stuck master-1"],
    [31, "blocker revision-stuck master-1"],
  ])("that last advanced %i minutes ago is a %s", async (age, found) => {
    const { cluster, install } = rollingOut({ minutes: 45 });
    install(8, age);
    expect((await judge(cluster)).found).toEqual([found]);
  });

  it("gets half an hour when the pods are not known", async () => {
    const unread = ["pods"];
    expect((await judge(rollingOut({ minutes: 29 }).cluster, { unread })).status).toBe("pass");
    expect((await judge(rollingOut({ minutes: 31 }).cluster, { unread })).status).toBe("block");
  });

  it("may wait for a master's update", async () => {
    const { cluster, seat } = rollingOut({ minutes: 45 });
    Object.assign(seat, failure(3));
    cluster.advance("master-1", "rebooting");
    expect((await judge(cluster)).found).toEqual(["note rolling-out master-1"]);
  });

  it("that no master takes is put down to the one that is dead", async () => {
    const { cluster, seat } = rollingOut({ minutes: 45 });
    seat.targetRevision = 0;
    cluster.set(cluster.node("master-0"), "Ready", "Unknown", { minutes: 50 });
    expect(await judge(cluster)).toMatchObject({
      found: ["blocker revision-stuck master-0"],
      findings: [{ causedBy: ["nodes/not-ready:Node/master-0"] }],
    });
  });

  it("is not stuck before its operator has noticed it", async () => {
    const { cluster, config, seat } = rollingOut();
    seat.targetRevision = 0;
    cluster.set(config, "NodeInstallerProgressing", "False");
    expect((await judge(cluster)).status).toBe("pass");
  });
});

describe("an installer", () => {
  it.each([
    [1, 8, "warning"],
    [3, 8, "blocker"],
    [1, 31, "blocker"],
  ])("that failed %i times in %i minutes is a %s", async (times, minutes, severity) => {
    const { cluster, seat } = rollingOut({ minutes });
    Object.assign(seat, failure(times));
    const { found, findings } = await judge(cluster);
    expect(found).toEqual([`${severity} installer-failing master-1`]);
    expect(findings[0].message).toMatch(/: F0302 cmd.go:105\] no space left on device\./);
  });

  it("is forgiven once its retry has succeeded", async () => {
    const { cluster, seat, install } = rollingOut();
    Object.assign(seat, failure(1));
    install(8, 6, { phase: "Failed" });
    expect((await judge(cluster)).found).toEqual(["warning installer-failing master-1"]);
    install("8-retry-1", 2, { phase: "Succeeded" });
    expect((await judge(cluster)).found).toEqual(["note rolling-out master-1"]);
  });

  it("is forgiven once a newer revision is tried", async () => {
    const { cluster, config, seat } = rollingOut();
    config.status.latestAvailableRevision = 9;
    Object.assign(seat, failure(5), { targetRevision: 9 });
    expect((await judge(cluster)).found).toEqual(["note rolling-out master-1"]);
  });

  it.each([
    [3, "note rolling-out master-1"],
    [7, "warning installer-failing master-1"],
  ])("that has not started in %i minutes is a %s", async (age, found) => {
    const { cluster, install } = rollingOut();
    install(8, age, { phase: "Pending", waiting: "ContainerCreating" });
    expect((await judge(cluster)).found).toEqual([found]);
  });
});

describe("a pod whose installer has finished", () => {
  it.each([
    [4, "note rolling-out master-1"],
    [5, "warning pod-missing master-1"],
    [11, "blocker pod-missing master-1"],
  ])("%i minutes ago, and that is not there, is a %s", async (minutes, found) => {
    const { cluster, install } = rollingOut({ minutes: 15 });
    install(8, minutes + 1, { phase: "Succeeded" });
    expect((await judge(cluster)).found).toEqual([found]);
  });

  it("is not missing once it carries the revision", async () => {
    const { cluster, install, pod } = rollingOut();
    install(8, 7, { phase: "Succeeded" });
    pod.metadata.labels.revision = "8";
    expect((await judge(cluster)).found).toEqual(["note rolling-out master-1"]);
  });

  it("is missing on the operator's word, when the pods are not known", async () => {
    const { cluster, config } = rollingOut();
    const message = `static pod lifecycle failure - static pod: "kube-apiserver" in namespace: "openshift-kube-apiserver" for revision: 8 on node: "master-1" didn't show up, waited: 4m45s`;
    cluster.set(config, "MissingStaticPodControllerDegraded", "True", { minutes: 1, message });
    expect((await judge(cluster, { unread: ["pods"] })).found).toEqual(["warning pod-missing master-1"]);
  });

  it("has failed, and is not missing, when a single node fell back", async () => {
    const { cluster, seat, install } = rollingOut({ shape: "single-node", node: "master-0", minutes: 20 });
    install(8, 15, { phase: "Succeeded" });
    Object.assign(seat, failure(1), { lastFailedReason: "OperandFailedFallback" });
    expect((await judge(cluster)).found).toEqual(["warning revision-failed master-0"]);
  });
});

it("does not apply to a hosted cluster, and is unknown when an operator's resource is denied", async () => {
  expect((await judge(new Cluster({ shape: "hosted" }))).status).toBe("skipped");
  expect((await judge(new Cluster(), { unread: ["kubeschedulers"] })).status).toBe("unknown");
});
