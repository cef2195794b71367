// Field incidents, each through the real `oc upgrade-preflight` against the real API server.
import { afterAll, beforeAll, expect, it } from "vitest";
import { topologies } from "../fixtures/cluster.ts";
import { clusterOffering, disconnect, startLive } from "../fixtures/live.ts";
import { GB, mirrorSet, object } from "../fixtures/objects.ts";
import { describeLab } from "./lab.ts";
import { startRegistry } from "./registry.ts";

describeLab("oc upgrade-preflight", () => {
  let live;
  let source;
  let mirror;
  let release;
  beforeAll(async () => {
    [live, source, mirror] = await Promise.all([startLive(), startRegistry(), startRegistry()]);
    release = await source.pushRelease("ocp/release", { version: "4.18.10", previous: ["4.18.9"] });
    await mirror.pushRelease("openshift/release-images", { version: "4.18.9" });
  });
  afterAll(() => Promise.all([live, source, mirror].map((server) => server?.stop())));

  const healthy = (options) => clusterOffering(release, [source, mirror], options);

  async function expectBlocked(cluster, phrases, args = []) {
    await live.load(cluster);
    const { code, stdout, stderr } = await live.replayed(args);
    expect([code, stderr]).toEqual([2, ""]);
    expect(stdout).toMatch(/\nBLOCKED: .*\n$/);
    for (const phrase of phrases) expect(stdout).toContain(phrase);
  }

  it.each(topologies)("finds a healthy %s cluster ready, with no warning", async (shape) => {
    await live.load(healthy({ shape }));
    const { code, stdout } = await live.replayed(["--fail-on", "warning"]);
    expect(stdout).toMatch(/\nREADY: 0 blockers, 0 warnings\n$/);
    expect(code).toBe(0);
  });

  it("writes nothing, and ends with a command that the real oc accepts", async () => {
    await live.load(healthy());
    const { upgradeCommand } = await live.judge();
    expect(new Set(live.auditEvents("preflight").map(({ verb }) => verb))).toEqual(new Set(["get", "list"]));
    expect(upgradeCommand).toEqual(["oc", "adm", "upgrade", "--to", "4.18.10"]);
    expect((await live.oc(upgradeCommand.slice(1))).stdout).toContain("Requested update to 4.18.10");
  });

  it.each(["Failing", "Invalid", "Progressing"])("blocks on %s, where the real oc refuses", async (type) => {
    const cluster = healthy();
    cluster.set(cluster.version, type, "True");
    await expectBlocked(cluster, ["✖ cluster-version"]);
    expect((await live.oc(["adm", "upgrade", "--to", "4.18.10"])).code).toBe(1);
  });

  it("names an etcd guard that has been in ContainerCreating for a day on an updated master", async () => {
    const cluster = healthy();
    cluster.startUpdate("4.18.10", 26 * 60);
    for (const named of [
      cluster.version.spec.desiredUpdate,
      cluster.version.status.desired,
      cluster.version.status.history[0],
    ])
      named.image = release.image;
    cluster.renderConfigs();
    cluster.advance("master-0", "done");
    cluster.advance("master-1", "draining");
    cluster.breakPod(cluster.guard("etcd", "master-0"), { phase: "Pending", waiting: "ContainerCreating" });
    const involvedObject = { kind: "Pod", namespace: "openshift-etcd", name: "etcd-guard-master-0" };
    cluster.add(
      object("v1", "Event", "openshift-etcd/sandbox", {
        type: "Warning",
        reason: "FailedCreatePodSandBox",
        message: "no CNI configuration",
        involvedObject,
      }),
    );
    await expectBlocked(cluster, [
      "etcd guard on master-0 is in ContainerCreating",
      "24 h",
      "no CNI configuration",
      "no other master drain",
      "describe pod etcd-guard-master-0",
    ]);
  });

  it("names a guard that its kubelet rejects", async () => {
    const cluster = healthy();
    cluster.breakPod(cluster.guard("etcd", "master-2"), {
      minutes: 1,
      phase: "Failed",
      reason: "OutOfcpu",
      message: "Node didn't have enough resource: cpu",
    });
    await expectBlocked(cluster, [
      "etcd guard on master-2 was rejected by its kubelet with OutOfcpu",
      "Make room on master-2",
    ]);
  });

  it("names an old-style guard that cannot be scheduled", async () => {
    const cluster = healthy({ version: "4.10.9" });
    cluster.remove(
      cluster.guardBudget("etcd"),
      ...["master-0", "master-1", "master-2"].map((node) => cluster.guard("etcd", node)),
    );
    const labels = { "k8s-app": "etcd-quorum-guard" };
    const pods = ["master-0", "master-1", undefined].map((node, index) =>
      cluster.addPod(`openshift-etcd/etcd-quorum-guard-${index}`, node, { metadata: { labels } }),
    );
    cluster.addBudget("openshift-etcd/etcd-quorum-guard", labels, { maxUnavailable: 1 }, pods);
    cluster.set(cluster.breakPod(pods[2], { phase: "Pending" }), "PodScheduled", "False", {
      reason: "Unschedulable",
      message: "0/6 nodes are available: 1 Insufficient cpu",
    });
    await expectBlocked(
      cluster,
      [
        "etcd guard for master-2 is Pending and cannot be scheduled",
        "Insufficient cpu",
        "Remove what keeps it off master-2",
      ],
      ["--skip", "update-path"],
    );
  });

  it("foresees DiskPressure on a master with a 30 GB disk", async () => {
    const cluster = healthy();
    cluster.fillDisk("master-0", {
      capacity: 30 * GB,
      used: 18 * GB,
      images: 14 * GB,
      pods: { "logging/collector": 2 * GB },
    });
    await expectBlocked(cluster, [
      "master-0 has 7.5 GB above its eviction threshold",
      "13.0 GB to 16.0 GB",
      "master pool would wait for ever with no error",
      "logging/collector (2.0 GB)",
      "Grow its disk or free 8.5 GB",
    ]);
  });

  it("names that master once it is under DiskPressure", async () => {
    const cluster = healthy();
    cluster.fillDisk("master-0", { capacity: 30 * GB, used: 26 * GB, images: 22 * GB });
    cluster.set(cluster.node("master-0"), "DiskPressure", "True", { minutes: 90 });
    await expectBlocked(cluster, [
      "master-0 has been under DiskPressure for 90 min",
      "500 MB past its eviction threshold",
      "master pool would start no node",
      "crictl rmi --prune",
    ]);
  });

  function mirrored() {
    const cluster = disconnect(healthy());
    cluster.add(mirrorSet(`${source.host}/ocp/release`, [`${mirror.host}/openshift/release-images`]));
    return cluster;
  }

  it("finds that the mirror lacks the release, although this machine reaches the source", async () => {
    const phrases = [
      `${mirror.host}/openshift/release-images does not have it`,
      "The source does not count",
      `oc adm release mirror --from ${release.image}`,
    ];
    await expectBlocked(mirrored(), phrases, ["--to-image", release.image]);
  });

  it("finds the same when the update is already requested with --force", async () => {
    const cluster = mirrored();
    cluster.version.spec.desiredUpdate = { image: release.image, force: true };
    cluster.set(cluster.version, "ReleaseAccepted", "False", {
      reason: "RetrievePayload",
      message: "Unable to download and prepare the update: deadline exceeded",
    });
    await expectBlocked(cluster, [
      "does not have it",
      "oc adm release mirror",
      "requested with --force",
      "starts the update by itself",
      "oc adm upgrade --clear",
    ]);
  });

  it("names the master on which the scheduler's static pod didn't show up", async () => {
    const cluster = healthy();
    const message = [
      "GuardControllerDegraded: Missing operand on node master-1",
      `MissingStaticPodControllerDegraded: static pod lifecycle failure - static pod: "openshift-kube-scheduler" in namespace: "openshift-kube-scheduler" for revision: 8 on node: "master-1" didn't show up, waited: 3m0s`,
    ].join("\n");
    cluster.set(cluster.operator("kube-scheduler"), "Degraded", "True", { minutes: 180, message });
    await expectBlocked(cluster, [
      "kube-scheduler has been degraded for 3 h",
      `on node: "master-1" didn't show up`,
      "oc adm node-logs master-1 -u kubelet",
    ]);
  });

  it("names both a budget that can never allow an eviction and a cordon that uses up a pool", async () => {
    const cluster = healthy();
    cluster.addApp("shop/db", ["worker-2"], { budget: { minAvailable: 1 } });
    cluster.node("worker-0").spec.unschedulable = true;
    await expectBlocked(cluster, [
      "PDB shop/db wants 1 of 1 pods available",
      "worker-0 (cordoned) uses all of its maxUnavailable of 1",
      "oc adm uncordon worker-0",
    ]);
  });

  it("tells a user which permissions are missing, and how to accept that", async () => {
    const cluster = healthy();
    const rbac = (kind, fields) => object("rbac.authorization.k8s.io/v1", kind, "limited", fields);
    const groups = [
      "config.openshift.io",
      "operator.openshift.io",
      "machineconfiguration.openshift.io",
      "policy",
      "apps",
      "batch",
    ];
    const rules = [
      { apiGroups: groups, resources: ["*"], verbs: ["get", "list"] },
      { apiGroups: [""], resources: ["nodes", "configmaps"], verbs: ["get", "list"] },
    ];
    const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "limited" };
    cluster.add(
      rbac("ClusterRole", { rules }),
      rbac("ClusterRoleBinding", { roleRef, subjects: [{ kind: "User", name: "user-a" }] }),
    );
    await live.load(cluster);

    const { code, stdout } = await live.replayed([], { user: "user-a" });
    expect(code).toBe(3);
    for (const phrase of [
      "may not list pods in all namespaces",
      "oc upgrade-preflight rbac",
      "--allow-unknown disk,quorum,drains",
    ])
      expect(stdout).toContain(phrase);
    expect(await live.judge(["--allow-unknown", "disk,quorum,drains"], { user: "user-a" })).toMatchObject({
      code: 0,
      verdict: "incomplete",
    });
    expect(await live.judge([], { user: "user-b" })).toMatchObject({ code: 3, target: null });
  });
});
