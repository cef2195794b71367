import { describe, expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { judgeWith, snapshotOf } from "../fixtures/judge.ts";
import { object } from "../fixtures/objects.ts";
import {
  addDeployment,
  addPlatformNamespace,
  addStaticPods,
  anyUser,
  constraint,
  everything,
  grant,
  stockSccs,
  useOf,
} from "../fixtures/platform.ts";

const judge = judgeWith("platform-pods");
const crashLoop = { waiting: "CrashLoopBackOff" };
const creating = (minutes) => ({ minutes, phase: "Pending", waiting: "ContainerCreating" });

function withConsole(nodes = ["worker-0", "worker-1"], options = {}) {
  const cluster = new Cluster();
  cluster.add(...stockSccs());
  const namespace = addPlatformNamespace(cluster, "openshift-console", "console");
  const pods = addDeployment(cluster, "openshift-console/console", nodes, options);
  return { cluster, namespace, pods, pod: pods[0] };
}

function unschedulable(cluster, pod, minutes, message = "0/6 nodes are available: 3 Insufficient cpu.") {
  pod.metadata.creationTimestamp = cluster.ago(minutes);
  cluster.set(pod, "PodScheduled", "False", { minutes, reason: "Unschedulable", message });
}

describe("a crash loop", () => {
  it("is one finding for a workload, naming its pods, nodes and operator", async () => {
    const { cluster, pods } = withConsole();
    expect(await judge(cluster)).toMatchObject({ status: "pass", summary: "2 pods, none failing or at risk" });
    for (const pod of pods) cluster.breakPod(pod, crashLoop);
    const { found, findings, summary } = await judge(cluster);
    expect([found, summary]).toEqual([["warning crash-looping console"], "2 of 2 pods failing or at risk"]);
    expect(findings[0].objects.map(({ kind, name }) => `${kind} ${name}`)).toEqual([
      "Deployment console",
      "Pod console-5d9c-0",
      "Pod console-5d9c-1",
      "Node worker-0",
      "Node worker-1",
      "ClusterOperator console",
    ]);
  });

  it.each([
    [2, ["warning crash-looping console"]],
    [600, []],
  ])("is seen between back-offs: last restart %i minutes ago", async (minutes, found) => {
    const { cluster, pod } = withConsole();
    const lastState = { terminated: { finishedAt: cluster.ago(minutes) } };
    cluster.breakPod(pod, { containerStatuses: [{ name: "main", restartCount: 9, lastState }] });
    expect((await judge(cluster)).found).toEqual(found);
  });

  it("of a static pod names its node and operand", async () => {
    const cluster = new Cluster();
    addPlatformNamespace(cluster, "openshift-etcd", "etcd");
    cluster.breakPod(addStaticPods(cluster, "etcd")[1], crashLoop);
    expect(await judge(cluster)).toMatchObject({
      found: ["warning crash-looping etcd-master-1"],
      findings: [{ evidence: { operand: "etcd", node: "master-1" } }],
    });
  });

  it("is not the platform's in an add-on, a shared namespace, a catalog or a debug pod", async () => {
    const { cluster } = withConsole();
    addPlatformNamespace(cluster, "kube-system", "network");
    addPlatformNamespace(cluster, "openshift-cnv", "virtualization");
    cluster.operator("virtualization").metadata.annotations = {};
    for (const pod of [
      ...["openshift-storage", "openshift-cnv", "kube-system"].flatMap((name) =>
        addDeployment(cluster, `${name}/agent`, ["worker-0"]),
      ),
      ...cluster.addApp("openshift-console/catalog", ["worker-0"], { kind: "CatalogSource" }).pods,
      cluster.addPod("openshift-console/debug", "worker-0", { metadata: { labels: {} } }),
    ])
      cluster.breakPod(pod, crashLoop);
    expect((await judge(cluster)).found).toEqual([]);
  });

  it.each([
    ["Unknown", 60, []],
    ["True", 3, ["note starting console"]],
    ["True", 11, ["warning crash-looping console"]],
  ])("on a node at Ready=%s for %i minutes gives %j", async (status, minutes, found) => {
    const { cluster, pod } = withConsole();
    cluster.breakPod(pod, { ...crashLoop, minutes: 3 });
    cluster.set(cluster.node("worker-0"), "Ready", status, { minutes });
    expect((await judge(cluster)).found).toEqual(found);
  });
});

it("is unknown when the pods are denied", async () => {
  expect((await judge(withConsole().cluster, { unread: ["pods"] })).status).toBe("unknown");
});

it.each([
  ["console", "pass"],
  ["ingress", "unknown"],
])("in a dump that lacks a namespace which %s lists, is %s", async (operator, status) => {
  const { cluster } = withConsole();
  cluster.remove(addPlatformNamespace(cluster, "openshift-other", operator));
  const { pods } = (await snapshotOf(cluster)).inputs;
  const partial = { ...pods, namespaces: ["openshift-console"], shortfall: { reason: "some", remedy: "Save all." } };
  expect((await judge(cluster, { inputs: { pods: partial } })).status).toBe(status);
});

describe("a pod with no node", () => {
  it.each([
    [3, true, "note starting console"],
    [11, true, "warning unschedulable console"],
    [3, false, "warning unschedulable console"],
  ])("for %i minutes, in a rollout: %s, is a %s", async (minutes, rolling, found) => {
    const { cluster, pod } = withConsole(["", "worker-0"]);
    unschedulable(cluster, pod, minutes);
    if (rolling) addDeployment(cluster, "openshift-console/console", ["worker-1"], { hash: "77aa" });
    expect((await judge(cluster)).found).toEqual([found]);
  });

  it.each([
    ["master-0", "note starting console"],
    ["worker-0", "warning unschedulable console"],
  ])("that needs a master while %s reboots is a %s", async (node, found) => {
    const { cluster, pod } = withConsole([""], { spec: { nodeSelector: { "node-role.kubernetes.io/master": "" } } });
    unschedulable(cluster, pod, 20);
    cluster.advance(node, "rebooting");
    expect((await judge(cluster)).found).toEqual([found]);
  });
});

it.each([
  [2, []],
  [11, ["warning stuck-terminating console"]],
])("a pod %i minutes past its grace period gives %j", async (minutes, found) => {
  const { cluster, pod } = withConsole();
  pod.metadata.deletionTimestamp = cluster.ago(minutes);
  expect((await judge(cluster)).found).toEqual(found);
});

it.each([
  [creating(2), []],
  [creating(6), ["warning cannot-start console"]],
  [{ ...creating(1), waiting: "ImagePullBackOff" }, ["warning cannot-start console"]],
  [{ phase: "Failed" }, []],
])("a placed pod at %j gives %j", async (state, found) => {
  const { cluster, pod } = withConsole();
  cluster.breakPod(pod, state);
  expect((await judge(cluster)).found).toEqual(found);
});

describe("a volume", () => {
  const using = (claimName) => ({ spec: { volumes: [{ name: "data", persistentVolumeClaim: { claimName } }] } });
  const claim = (name, metadata) =>
    object("v1", "PersistentVolumeClaim", `openshift-console/${name}`, { metadata, spec: { volumeName: "pv-1" } });

  it.each([
    ["pod has unbound immediate PersistentVolumeClaims", "warning waiting-on-volume console"],
    ["3 Insufficient memory", "warning unschedulable console"],
  ])("is blamed or not when the scheduler says %s", async (message, found) => {
    const { cluster, pod } = withConsole([""], using("data"));
    unschedulable(cluster, pod, 20, message);
    expect((await judge(cluster)).found).toEqual([found]);
  });

  it("is blamed for a pod that has no sandbox, and not once it has one", async () => {
    const { cluster, pod } = withConsole(["worker-0"], using("data"));
    cluster.breakPod(pod, creating(20));
    expect((await judge(cluster)).found).toEqual(["warning waiting-on-volume console"]);
    cluster.set(pod, "PodReadyToStartContainers", "True");
    expect((await judge(cluster)).found).toEqual(["warning cannot-start console"]);
  });

  it("whose claim is being deleted blocks a Deployment, and costs a StatefulSet its data", async () => {
    const { cluster } = withConsole(["worker-0"], using("data"));
    cluster.addApp("openshift-console/db", ["worker-1"], using("data-db-0"));
    const claims = [claim("data"), claim("data-db-0"), claim("unused")];
    cluster.add(...claims);
    expect((await judge(cluster)).found).toEqual([]);
    for (const { metadata } of claims) metadata.deletionTimestamp = cluster.ago(5000);
    expect((await judge(cluster)).found).toEqual(["blocker claim-deleted data", "warning claim-deleted data-db-0"]);
  });

  it("makes the claims matter", async () => {
    const unread = ["persistentvolumeclaims"];
    expect((await judge(withConsole().cluster, { unread })).status).toBe("pass");
    expect((await judge(withConsole(["worker-0"], using("data")).cluster, { unread })).status).toBe("unknown");
  });
});

const under = (name, spec, annotations) =>
  withConsole(["worker-0"], {
    annotations: { "openshift.io/scc": name, ...annotations },
    spec: { serviceAccountName: "console", ...spec },
  });

describe("a pod's constraint", () => {
  const release = { annotations: { "include.release.openshift.io/self-managed-high-availability": "true" } };
  const owned = { ownerReferences: [{ kind: "ClusterVersion", name: "version" }] };

  it.each([
    ["vendor", {}, ["warning foreign-constraint vendor"]],
    ["anyuid-copy", { metadata: release }, ["warning foreign-constraint anyuid-copy"]],
    ["v2-copy", { metadata: owned, priority: 5 }, ["warning foreign-constraint v2-copy"]],
    ["restricted-v9", { metadata: owned }, []],
    ["node-exporter", undefined, []],
    ["deleted", undefined, ["note foreign-constraint deleted"]],
  ])("%s, with %j, gives %j", async (name, fields, found) => {
    const { cluster } = under(name);
    if (fields) cluster.add(constraint(name, fields));
    expect((await judge(cluster)).found).toEqual(found);
  });

  it("is unknown when constraints are denied", async () => {
    expect((await judge(under("anyuid").cluster, { unread: ["securitycontextconstraints"] })).status).toBe("unknown");
  });
});

describe("a custom constraint", () => {
  const everyone = { groups: ["system:authenticated"] };
  const first = { priority: 20, ...everyone };
  const captured = ["warning constraint-would-capture vendor"];
  const container = (fields) => ({ containers: [{ name: "main", ...fields }] });
  const hostPath = { volumes: [{ name: "host", hostPath: { path: "/" } }] };

  it.each([
    ["restricted-v2", { priority: 1 }, true],
    ["restricted-v2", {}, false],
    ["restricted-v2", { requiredDropCapabilities: ["ALL"] }, true],
    ["anyuid", { priority: 9 }, false],
    ["anyuid", { priority: 10 }, true],
    ["anyuid", { priority: 10, ...everything }, false],
    ["anyuid", { priority: 10, ...anyUser }, false],
    ["anyuid", { priority: 11, ...everything }, true],
    ["privileged", { ...everything, allowHostPorts: false }, true],
  ])("comes before %s with %j: %s", async (own, fields, captures) => {
    const { cluster } = under(own);
    cluster.add(constraint("vendor", { ...everyone, ...fields }));
    expect((await judge(cluster)).found).toEqual(captures ? captured : []);
  });

  it.each([
    [{ hostNetwork: true }, { allowHostNetwork: true }],
    [{ hostPID: true }, { allowHostPID: true }],
    [hostPath, { volumes: ["hostPath"] }],
    [container({ ports: [{ hostPort: 80 }] }), { allowHostPorts: true }],
    [container({ securityContext: { privileged: true } }), { allowPrivilegedContainer: true }],
    [container({ securityContext: { runAsUser: 0 } }), anyUser],
    [{ securityContext: { runAsUser: 65534 } }, { runAsUser: { type: "MustRunAsNonRoot" } }],
  ])("takes a pod with %j only if it has %j", async (spec, allowing) => {
    const { cluster } = under("privileged", spec);
    const vendor = cluster.add(constraint("vendor", first));
    expect((await judge(cluster)).found).toEqual([]);
    Object.assign(vendor, allowing);
    expect((await judge(cluster)).found).toEqual(captured);
  });

  it("is not put off by a user that admission assigned", async () => {
    const { cluster } = under("restricted-v2", { securityContext: { runAsUser: 1000620000 } });
    cluster.add(constraint("vendor", { ...first, runAsUser: { type: "MustRunAs", uid: 1001 } }));
    expect((await judge(cluster)).found).toEqual(captured);
  });

  it("cannot take a pinned pod, or one at a run level", async () => {
    const pinned = under("anyuid", {}, { "openshift.io/required-scc": "anyuid" });
    const exempt = under("anyuid");
    exempt.namespace.metadata.labels["openshift.io/run-level"] = "0";
    for (const { cluster } of [pinned, exempt]) {
      cluster.add(constraint("vendor", first));
      expect((await judge(cluster)).found).toEqual([]);
    }
  });

  const account = (namespace, name) => [{ kind: "ServiceAccount", namespace, name }];
  const own = account("openshift-console", "console");
  const anything = { apiGroups: ["*"], resources: ["*"], verbs: ["*"] };

  it.each([
    ["ClusterRoleBinding admins", grant("admins", anything, own)],
    ["ClusterRoleBinding all", grant("all", useOf("vendor"), [{ kind: "Group", name: "system:serviceaccounts" }])],
    ["ClusterRoleBinding maker", grant("maker", useOf(), account("kube-system", "replicaset-controller"))],
    [
      "RoleBinding openshift-console/use",
      grant("openshift-console/use", useOf("vendor"), account(undefined, "console")),
    ],
    [undefined, grant("shop/elsewhere", useOf("vendor"), own)],
    [undefined, grant("another-constraint", useOf("anyuid"), own)],
    [undefined, grant("another-verb", { ...anything, verbs: ["get"] }, own)],
    [undefined, grant("another-account", anything, account("shop", "console"))],
  ])("is granted by %s (%#)", async (through, objects) => {
    const { cluster } = under("anyuid");
    cluster.add(constraint("vendor", { priority: 20 }), ...objects);
    const { findings } = await judge(cluster);
    expect(findings.map(({ evidence }) => evidence.grantedBy)).toEqual(through ? [[through]] : []);
  });

  it("makes RBAC matter only if it could win", async () => {
    const { cluster } = under("anyuid");
    const vendor = cluster.add(constraint("vendor"));
    expect(await judge(cluster, { unread: ["rolebindings"] })).toMatchObject({ status: "pass", gaps: [] });
    vendor.priority = 20;
    expect((await judge(cluster, { unread: ["rolebindings"] })).status).toBe("unknown");
  });
});
