import { expect, it } from "vitest";
import { problemsIn } from "../../src/engine/problems.ts";
import { renderText } from "../../src/render/text/report.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { report } from "../fixtures/judge.ts";
import { alert, monitoringOf } from "../fixtures/monitoring.ts";
import { GB, mco } from "../fixtures/objects.ts";
import { addPlatformNamespace, addStaticPods } from "../fixtures/platform.ts";

const label = ({ code, objects }) => `${code} ${objects[0].name}`;
const rootsIn = ({ checks }) => problemsIn(checks).map(({ root }) => label(root));
const degrade = (cluster, name, ...lines) =>
  cluster.set(cluster.operator(name), "Degraded", "True", { minutes: 110, message: lines.join("\n") });

function withDeadMaster(name = "master-1") {
  const cluster = new Cluster();
  const authentication = cluster.addOperator("authentication");
  authentication.status.relatedObjects = [{ group: "", resource: "namespaces", name: "openshift-oauth-apiserver" }];
  const masters = ["master-0", "master-1", "master-2"];
  cluster.addApp("openshift-oauth-apiserver/apiserver", masters, { kind: "ReplicaSet", budget: { maxUnavailable: 1 } });

  cluster.set(cluster.node(name), "Ready", "Unknown", {
    minutes: 120,
    message: "Kubelet stopped posting node status.",
  });
  delete cluster.kubelets[name];
  for (const pod of cluster.all("Pod").filter(({ spec }) => spec.nodeName === name))
    cluster.breakPod(pod, { minutes: 120 });
  const members = `2 of 3 members are available, ${name} is unhealthy`;
  cluster.set(cluster.get("Etcd", "cluster"), "EtcdMembersAvailable", "True", { message: members });
  const notReady = `NodeControllerDegraded: The master nodes not ready: node "${name}" not ready since 2026-03-02`;
  degrade(cluster, "etcd", `EtcdMembersDegraded: ${members}`, notReady);
  for (const operator of ["kube-apiserver", "kube-controller-manager", "kube-scheduler"])
    degrade(cluster, operator, notReady);
  degrade(
    cluster,
    "authentication",
    "APIServerDeploymentDegraded: 1 of 3 requested instances are unavailable for apiserver.openshift-oauth-apiserver ()",
  );
  cluster.set(cluster.version, "Failing", "True", {
    reason: "ClusterOperatorsDegraded",
    message: "Cluster operators authentication, etcd, kube-apiserver are degraded",
  });
  return cluster;
}

it("makes one root of a dead master, with its guards, member, pool and operators beneath it", async () => {
  const judged = await report(withDeadMaster());
  const [problem, ...others] = problemsIn(judged.checks);
  expect([label(problem.root), ...others.map(({ root }) => label(root))]).toEqual(["nodes/not-ready master-1"]);
  expect(problem.symptoms.map(label)).toEqual(
    expect.arrayContaining([
      "quorum/member-down cluster",
      "quorum/guard-not-ready etcd-guard-master-1",
      "quorum/guard-not-ready openshift-kube-scheduler-guard-master-1",
      "pools/no-capacity master",
      "operators/degraded etcd",
      "operators/degraded authentication",
      "cluster-version/failing version",
    ]),
  );

  const text = renderText(judged, { colour: false });
  expect(text).toMatch(/\n\nFix first: nodes\/not-ready, on Node master-1\./);
  expect(text.match(/Fix: /g)).toHaveLength(1);
  expect(text).toContain(
    `BLOCKED: ${problem.symptoms.filter(({ severity }) => severity === "blocker").length + 1} blockers`,
  );
  expect(judged.checks.find(({ id }) => id === "operators").status).toBe("block");
});

it("leaves an operator a root when it also complains of something else", async () => {
  const cluster = withDeadMaster();
  cluster.operator("authentication").status.conditions.at(-1).message +=
    "\nOAuthServerConfigObservationDegraded: invalid identity provider";
  expect(rootsIn(await report(cluster))).toEqual(["nodes/not-ready master-1", "operators/degraded authentication"]);
});

it("does not take master-10 for master-1", async () => {
  const cluster = withDeadMaster();
  degrade(cluster, "ingress", 'Degraded: node "master-10" is odd');
  expect(rootsIn(await report(cluster))).toContain("operators/degraded ingress");
});

it("leaves a guard a root when it is on another node, or failed long before its own", async () => {
  const cluster = withDeadMaster();
  cluster.breakPod(cluster.guard("kube-scheduler", "master-2"));
  cluster.set(cluster.guard("kube-apiserver", "master-1"), "Ready", "False", { minutes: 3000 });
  expect(rootsIn(await report(cluster))).toEqual(
    expect.arrayContaining([
      "quorum/guard-not-ready openshift-kube-scheduler-guard-master-2",
      "quorum/guard-not-ready kube-apiserver-guard-master-1",
    ]),
  );
});

it("leaves etcd a root when a second member is down on a live node", async () => {
  const cluster = withDeadMaster();
  const message = "1 of 3 members are available, master-1 is unhealthy, master-2 is unhealthy";
  cluster.set(cluster.get("Etcd", "cluster"), "EtcdMembersAvailable", "False", { message });
  expect(rootsIn(await report(cluster))).toContain("quorum/member-down cluster");
});

it("puts a crashing etcd pod before its member, guard and operator", async () => {
  const cluster = new Cluster();
  addPlatformNamespace(cluster, "openshift-etcd", "etcd");
  cluster.breakPod(addStaticPods(cluster, "etcd")[1], { waiting: "CrashLoopBackOff" });
  cluster.breakPod(cluster.guard("etcd", "master-1"));
  const message = "2 of 3 members are available, master-1 is unhealthy";
  cluster.set(cluster.get("Etcd", "cluster"), "EtcdMembersAvailable", "True", { message });
  degrade(cluster, "etcd", `EtcdMembersDegraded: ${message}`);
  expect(rootsIn(await report(cluster))).toEqual(["platform-pods/crash-looping etcd-master-1"]);
});

it("puts a full disk before the pressure and the stopped pool that it causes", async () => {
  const cluster = new Cluster();
  cluster.fillDisk("worker-0", { used: 115 * GB, images: 10 * GB });
  cluster.set(cluster.node("worker-0"), "DiskPressure", "True");
  expect(rootsIn(await report(cluster))).toEqual(["disk/past-eviction-line worker-0"]);
});

it("traces a degraded pool back to the budget that holds a drain, but not a node that failed otherwise", async () => {
  const degradedFor = (reason) => {
    const cluster = new Cluster();
    cluster.addApp("shop/db", ["worker-0"], { budget: { minAvailable: 1 } });
    cluster.renderConfigs();
    Object.assign(cluster.advance("worker-0", "draining").metadata.annotations, {
      [mco("state")]: "Degraded",
      [mco("reason")]: reason,
    });
    cluster.set(cluster.pool("worker"), "NodeDegraded", "True", { message: `Node worker-0 is reporting: "${reason}"` });
    return report(cluster);
  };
  expect(rootsIn(await degradedFor("failed to drain node: worker-0 after 1 hour"))).toEqual([
    "drains/budget-allows-none db",
  ]);
  expect(rootsIn(await degradedFor("unexpected on-disk state"))).toContain("nodes/degraded worker-0");
});

it("links nothing between a dead node and a budget that could never allow an eviction", async () => {
  const cluster = new Cluster();
  cluster.addApp("shop/db", ["worker-0"], { budget: { minAvailable: 1 } });
  cluster.set(cluster.node("worker-2"), "Ready", "False");
  expect(rootsIn(await report(cluster))).toEqual(["nodes/not-ready worker-2", "drains/budget-allows-none db"]);
});

const firing = (cluster, ...alerts) => ({ inputs: monitoringOf(cluster, { alerts }) });

it("keeps a dead master one root among the pods, operators and alerts of a whole cluster", async () => {
  const cluster = withDeadMaster();
  const [lost] = cluster.all("Pod").filter(({ metadata }) => metadata.name === "apiserver-1");
  lost.metadata.deletionTimestamp = cluster.ago(115);
  const { labels, ownerReferences } = lost.metadata;
  const metadata = { labels, ownerReferences, creationTimestamp: cluster.ago(117) };
  const replacement = cluster.addPod("openshift-oauth-apiserver/apiserver-3", undefined, { metadata });
  cluster.set(replacement, "PodScheduled", "False", { minutes: 117, reason: "Unschedulable" });

  const registry = cluster.addOperator("image-registry");
  registry.status.relatedObjects = [{ group: "", resource: "namespaces", name: "openshift-image-registry" }];
  const nodeCa = cluster.addApp("openshift-image-registry/node-ca", ["master-0", "master-1"], { kind: "DaemonSet" });
  cluster.breakPod(nodeCa.pods[1], { minutes: 120 });
  cluster.set(registry, "Progressing", "True", {
    minutes: 120,
    message:
      "Progressing: The registry is ready\nNodeCADaemonProgressing: The daemon set node-ca is deploying node pods",
  });
  cluster.set(cluster.pool("master"), "Updating", "True", { minutes: 120 });
  cluster.set(cluster.operator("machine-config"), "Upgradeable", "False", {
    reason: "PoolUpdating",
    message: "One or more machine config pools are updating, please see `oc get mcp` for further details",
  });

  const atLimit = (namespace, poddisruptionbudget) =>
    alert("PodDisruptionBudgetAtLimit", { namespace, poddisruptionbudget });
  const options = {
    target: { version: "4.19.3" },
    ...firing(
      cluster,
      alert("KubeNodeNotReady", { node: "master-1" }),
      alert("etcdMembersDown", { namespace: "openshift-etcd", pod: "etcd-master-1", severity: "critical" }),
      alert("ClusterOperatorDegraded", { name: "etcd" }),
      alert("ClusterOperatorDegraded", { name: "version" }),
      atLimit("openshift-etcd", "etcd-guard-pdb"),
      atLimit("openshift-oauth-apiserver", "apiserver"),
    ),
  };
  expect(rootsIn(await report(cluster, options))).toEqual(["nodes/not-ready master-1"]);

  cluster.set(cluster.pool("worker"), "Updating", "True");
  expect(rootsIn(await report(cluster, options))).toContain("update-path/operator-not-upgradeable machine-config");
});

it("folds a filesystem alert only under a finding about that disk", async () => {
  const full = (mountpoint) => alert("NodeFilesystemAlmostOutOfSpace", { instance: "worker-0", mountpoint });
  const isRoot = async (cluster, ...mounts) =>
    rootsIn(await report(cluster, firing(cluster, ...mounts.map(full)))).includes("alerts/update-risk worker-0");
  const shortOfMemory = new Cluster();
  shortOfMemory.set(shortOfMemory.node("worker-0"), "MemoryPressure", "True");
  expect(await isRoot(shortOfMemory, "/var")).toBe(true);

  const shortOfDisk = new Cluster();
  shortOfDisk.fillDisk("worker-0", { used: 115 * GB, images: 10 * GB });
  expect(await isRoot(shortOfDisk, "/var", "/sysroot")).toBe(false);
  expect(await isRoot(shortOfDisk, "/boot")).toBe(true);
  expect(await isRoot(shortOfDisk, "/var", "/var/lib/etcd")).toBe(true);
});
