import { describe, expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { judgeWith, report, resultIn, snapshotOf, waiving } from "../fixtures/judge.ts";
import { object } from "../fixtures/objects.ts";
import {
  addDeployment,
  addPlatformNamespace,
  constraint,
  grant,
  stockSccs,
  useOf,
  webhook,
} from "../fixtures/platform.ts";

const judge = judgeWith("admission");
const found = async ({ cluster }, options) => (await judge(cluster, options)).found;
const firstIn = async ({ cluster }) => (await judge(cluster)).findings[0];

const ns = "openshift-console";
const main = (fields) => ({ containers: [{ name: "main", resources: { requests: { memory: "100Mi" } }, ...fields }] });
const rolling = (maxSurge, maxUnavailable) => ({ type: "RollingUpdate", rollingUpdate: { maxSurge, maxUnavailable } });
const onMasters = { nodeSelector: { "node-role.kubernetes.io/master": "" }, tolerations: [{ operator: "Exists" }] };

function platform({
  kind = "Deployment",
  on = ["worker-0"],
  spec: own,
  scc,
  shape,
  name = `${ns}/console`,
  ...rollout
} = {}) {
  const cluster = new Cluster({ shape });
  cluster.add(...stockSccs());
  const namespace = addPlatformNamespace(cluster, name.split("/")[0], "console");
  const spec = { serviceAccountName: "console", ...main(), ...own };
  if (kind !== "Deployment") {
    const { owner, pods } = cluster.addApp(name, on, { kind, spec: structuredClone(spec), workload: rollout });
    return { cluster, namespace, owner, pods };
  }
  const annotations = scc && { "openshift.io/scc": scc };
  const pods = addDeployment(cluster, name, on, { spec: structuredClone(spec), annotations });
  const template = { metadata: { labels: { name: name.split("/")[1] } }, spec };
  const owner = cluster.add(object("apps/v1", kind, name, { spec: { replicas: on.length, template, ...rollout } }));
  return { cluster, namespace, owner, pods };
}

function given(state, ...objects) {
  state.cluster.add(...objects);
  return state;
}

const quota = (resource, used, hard, spec = {}) =>
  object("v1", "ResourceQuota", `${ns}/compute`, {
    spec,
    status: { hard: { [resource]: hard }, used: { [resource]: used } },
  });
const range = (limit, name = "defaults") =>
  object("v1", "LimitRange", `${ns}/${name}`, { spec: { limits: [{ type: "Container", ...limit }] } });
const wantsLimits = () => quota("limits.memory", "0", "64Gi");
const overQuota = ["blocker quota compute"];

describe("a quota", () => {
  it.each([
    ["openshift-etcd", "secrets", "30", ["warning quota compute"]],
    ["openshift-kube-apiserver", "count/configmaps", "30", ["warning quota compute"]],
    ["openshift-kube-apiserver", "configmaps", "200", []],
    [ns, "configmaps", "30", []],
  ])("in %s on %s, with 30 of %s used, and a static pod's next revision", async (namespace, resource, hard, wanted) => {
    const full = quota(resource, "30", hard);
    full.metadata.namespace = namespace;
    expect(await found(given(platform(), full))).toEqual(wanted);
  });

  it("that is waived does not pass the workload", async () => {
    const { cluster } = given(platform(), wantsLimits());
    expect((await judge(cluster, { waivers: waiving("admission/quota") })).status).toBe("unknown");
  });

  it("on limits refuses a pod that has none, unless a range gives one", async () => {
    const state = given(platform(), wantsLimits());
    expect(await firstIn(state)).toMatchObject({
      severity: "blocker",
      message: expect.stringContaining("container main does not set"),
    });
    expect(await found(state, { unread: ["limitranges"] })).toEqual(["warning quota compute"]);
    expect(await found(given(state, range({ default: { memory: "1Gi" } })))).toEqual([]);
  });

  it("goes by the template, and doubts that only where a webhook may add to it", async () => {
    const state = given(platform(), wantsLimits());
    state.pods[0].spec.containers = main({ resources: { limits: { memory: "1Gi" } } }).containers;
    expect(await found(state)).toEqual(overQuota);
    expect(await found(given(state, webhook({}, "MutatingWebhookConfiguration")))).toEqual(["warning quota compute"]);
  });

  it.each([
    [{}, ["pods", "1", "1"], true],
    [{}, ["pods", "1", "2"], false],
    [{}, ["requests.memory", "100Mi", "199Mi"], true],
    [{}, ["requests.memory", "100Mi", "200Mi"], false],
    [{}, ["count/replicasets.apps", "1", "1"], true],
    [{}, ["persistentvolumeclaims", "1", "0"], false],
    [{ strategy: { type: "Recreate" } }, ["pods", "1", "1"], false],
    [{ strategy: { type: "Recreate" } }, ["pods", "2", "1"], true],
    [{ strategy: rolling(1, 1) }, ["pods", "1", "1"], false],
    [{ on: ["worker-0", "worker-0", "worker-1", "worker-2"] }, ["pods", "4", "4"], false],
    [{ kind: "StatefulSet" }, ["pods", "1", "1"], false],
    [{ kind: "DaemonSet" }, ["pods", "1", "1"], false],
    [{ kind: "DaemonSet", updateStrategy: rolling("10%", 0) }, ["pods", "1", "1"], true],
  ])("with %j and %j holds the rollout: %s", async (options, figures, holds) => {
    expect(await found(given(platform(options), quota(...figures)))).toEqual(holds ? overQuota : []);
  });

  const inClass = (operator) => ({
    scopeSelector: { matchExpressions: [{ scopeName: "PriorityClass", operator, values: ["high"] }] },
  });
  it.each([
    [{ scopes: ["NotTerminating", "NotBestEffort"] }, true],
    [{ scopes: ["Terminating"] }, false],
    [{ scopes: ["BestEffort"] }, false],
    [{ scopes: ["CrossNamespacePodAffinity"] }, false],
    [inClass("In"), true],
    [inClass("NotIn"), false],
  ])("with %j counts the pod: %s", async (scope, counts) => {
    const state = given(platform({ spec: { priorityClassName: "high" } }), quota("pods", "1", "1", scope));
    expect(await found(state)).toEqual(counts ? overQuota : []);
  });

  it.each([
    [{ annotations: { owner: "x" } }, [{ namespace: ns }], {}, true],
    [{ annotations: { owner: "x" } }, [{ namespace: "shop" }], {}, false],
    [{ labels: { matchLabels: { team: "a" } } }, [], { team: "a" }, true],
    [{ labels: {} }, [{ namespace: ns }], { "openshift.io/run-level": "0" }, false],
  ])(
    "of the cluster's, by %j and %j, reaches a namespace with %j: %s",
    async (selector, namespaces, labels, reaches) => {
      const status = { namespaces, total: quota("pods", "9", "9").status };
      const state = given(
        platform(),
        object("quota.openshift.io/v1", "ClusterResourceQuota", "compute", { spec: { selector }, status }),
      );
      state.namespace.metadata.labels = labels;
      expect(await found(state)).toEqual(reaches ? overQuota : []);
    },
  );

  it("is one finding for all that it refuses, and none for an add-on or a workload with no replicas", async () => {
    const state = given(platform(), wantsLimits());
    const other = (name, replicas, labels) =>
      object("apps/v1", "Deployment", `${ns}/${name}`, {
        metadata: { labels },
        spec: { ...state.owner.spec, replicas },
      });
    given(state, other("downloads", 1), other("idle", 0), other("vendor", 1, { "olm.owner": "vendor.v1" }));
    const { findings } = await judge(state.cluster);
    expect(findings.map(({ objects }) => objects.map(({ name }) => name))).toEqual([
      ["compute", "console", "downloads"],
    ]);
  });
});

describe("a LimitRange", () => {
  it.each([
    [{ default: { memory: "64Mi" } }, "default"],
    [{ max: { memory: "64Mi" } }, "default"],
    [{ max: { memory: "1Gi" } }, undefined],
    [{ min: { memory: "128Mi" } }, "min"],
    [{ min: { cpu: "10m" } }, undefined],
    [{ default: { memory: "1Gi" }, maxLimitRequestRatio: { memory: "4" } }, "maxLimitRequestRatio"],
    [{ type: "Pod", max: { memory: "1Gi" } }, "max"],
    [{ type: "PersistentVolumeClaim", min: { storage: "1Gi" } }, undefined],
  ])("with %j refuses by %s", async (limit, rule) => {
    const finding = await firstIn(given(platform(), range(limit)));
    expect(finding && [finding.severity, finding.evidence.rule]).toEqual(rule && ["blocker", rule]);
  });

  it("only may refuse when another could give the default first", async () => {
    const state = given(
      platform(),
      range({ default: { memory: "1Gi" } }, "wide"),
      range({ default: { memory: "64Mi" } }),
    );
    expect(await found(state)).toEqual(["warning limit-range defaults"]);
  });

  it("that refuses in one order only leaves the blame to a quota that refuses in any", async () => {
    const ranges = [range({ max: { memory: "1Gi" } }, "wide"), range({ max: { memory: "128Mi" } })];
    for (const ordered of [ranges, ranges.toReversed()])
      expect(await found(given(platform(), ...ordered, quota("limits.cpu", "0", "8")))).toEqual(overQuota);
  });
});

describe("a stock SCC", () => {
  const scc = (state, name) => state.cluster.get("SecurityContextConstraints", name);
  const nonRoot = { securityContext: { runAsNonRoot: true } };
  const toAll = (name) => grant("all", useOf(name), [{ kind: "Group", name: "system:authenticated" }]);

  it.each([
    [nonRoot, ["warning scc-changes anyuid"]],
    [{}, []],
    [{ securityContext: { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } } }, []],
  ])("that is granted to all takes a pod with %j: %j", async (spec, expected) => {
    const state = platform({ scc: "restricted-v2", spec });
    scc(state, "restricted-v2").seccompProfiles = ["runtime/default"];
    expect(await found(state)).toEqual([]);
    expect(await found(given(state, ...toAll("anyuid")))).toEqual(expected);
  });

  it("cannot take a pinned pod", async () => {
    const state = given(platform({ scc: "restricted-v2", spec: nonRoot }), ...toAll("anyuid"));
    state.owner.spec.template.metadata.annotations = { "openshift.io/required-scc": "restricted-v2" };
    expect(await found(state)).toEqual([]);
  });

  it.each([
    [
      "anyuid",
      "restricted-v2",
      { priority: 20 },
      "restricted-v2",
      `scc restricted-v2 --type merge -p '{"priority":null}'`,
    ],
    ["anyuid", "anyuid", { priority: null }, "restricted-v2", `scc anyuid --type merge -p '{"priority":10}'`],
    ["anyuid", "anyuid", { runAsUser: { type: "MustRunAsNonRoot" } }, "anyuid", "Put its runAsUser back"],
    ["restricted-v2", "restricted-v2", { readOnlyRootFilesystem: true }, "restricted-v2", "readOnlyRootFilesystem"],
  ])("changes a pod under %s when %s gets %j", async (own, edited, fields, winner, remedy) => {
    const state = given(platform({ scc: own }), ...toAll("restricted-v2"));
    expect(await found(state)).toEqual([]);
    Object.assign(scc(state, edited), fields);
    expect(await found(state)).toEqual([`warning scc-changes ${winner}`]);
    expect((await firstIn(state)).remedy).toContain(remedy);
  });

  it("refuses a pod that no longer fits it, unless another will do", async () => {
    const state = platform({ scc: "node-exporter", spec: { hostPID: true } });
    scc(state, "node-exporter").allowHostPID = false;
    expect(await firstIn(state)).toMatchObject({ severity: "blocker", evidence: { fields: ["allowHostPID"] } });
    expect(await found(state, { unread: ["rolebindings"] })).toEqual(["warning scc-refuses node-exporter"]);
    expect(await found(given(state, ...toAll("privileged")))).toEqual([]);
  });

  it("refuses a pod that requires it once it is gone", async () => {
    const state = platform();
    state.owner.spec.template.metadata.annotations = { "openshift.io/required-scc": "nonroot-v2" };
    expect(await found(state)).toEqual(["blocker scc-refuses nonroot-v2"]);
    expect(await found(state, { unread: ["securitycontextconstraints"] })).toEqual([]);
  });

  it("leaves a custom one to platform-pods", async () => {
    const vendor = constraint("vendor", {
      priority: 20,
      groups: ["system:authenticated"],
      readOnlyRootFilesystem: true,
    });
    const whole = await report(given(platform({ scc: "anyuid" }), vendor).cluster);
    expect(resultIn(whole, "admission").found).toEqual([]);
    expect(resultIn(whole, "platform-pods").found).toEqual(["warning constraint-would-capture vendor"]);
  });

  it("has RBAC read only where it could do harm", async () => {
    const rolesRead = async (spec) =>
      (await snapshotOf(given(platform({ scc: "restricted-v2", spec }), ...toAll("x")).cluster)).inputs.clusterRoles
        .items.length;
    expect([await rolesRead({}), await rolesRead(nonRoot)]).toEqual([0, 1]);
  });
});

describe("a node selector", () => {
  const worker = "node-role.kubernetes.io/worker=";

  it.each([
    ["Deployment", undefined, ["blocker node-selector cluster"]],
    ["DaemonSet", undefined, ["blocker node-selector cluster"]],
    ["Deployment", "", []],
    ["Deployment", "disk=ssd", [`blocker node-selector ${ns}`]],
    ["Deployment", "node-role.kubernetes.io/master=true", [`blocker node-selector ${ns}`]],
  ])("for workers by default, with a %s on masters and the annotation %j, gives %j", async (kind, own, expected) => {
    const state = platform({ kind, on: ["master-0"], spec: onMasters });
    state.cluster.get("Scheduler", "cluster").spec.defaultNodeSelector = worker;
    if (own !== undefined) state.namespace.metadata.annotations = { "openshift.io/node-selector": own };
    expect(await found(state)).toEqual(expected);
  });

  it("is emptied by a fix that can be undone, or in the namespace's source", async () => {
    const state = platform({ on: ["master-0"], spec: onMasters });
    const patchOf = (value) => JSON.stringify({ metadata: { annotations: { "openshift.io/node-selector": value } } });
    const { metadata } = state.namespace;
    metadata.annotations = { "openshift.io/node-selector": "disk=ssd" };
    const [{ commands, undo }] = (await firstIn(state)).fixes;
    expect([...commands, ...undo].map((argv) => argv.at(-1))).toEqual([patchOf(""), patchOf("disk=ssd")]);

    metadata.annotations["argocd.argoproj.io/tracking-id"] = "base:/Namespace:/it";
    expect((await firstIn(state)).fixes).toMatchObject([
      { title: expect.stringContaining("Argo CD application base"), commands: [] },
    ]);
  });

  const infra = { nodeSelector: { infra: "yes", "kubernetes.io/hostname": "worker-0" } };

  it("that no node meets is named by its label, and explains a Pending pod", async () => {
    const state = platform({ on: [""], spec: infra });
    const whole = await report(state.cluster);
    const [cause] = resultIn(whole, "admission").findings;
    expect(cause).toMatchObject({ severity: "blocker", evidence: { labels: ["infra=yes"] } });
    expect(resultIn(whole, "platform-pods").findings).toMatchObject([
      { causedBy: [cause.id], message: expect.stringContaining("by infra=yes, which no node has") },
    ]);
    state.cluster.node("worker-0").metadata.labels.infra = "yes";
    expect(await found(state)).toEqual([]);
  });

  it("that no node meets is normal for a DaemonSet", async () => {
    expect(await found(platform({ kind: "DaemonSet", on: [], spec: infra }))).toEqual([]);
  });
});

describe("a surge", () => {
  const surge = ["warning surge console"];
  const volume = { volumes: [{ name: "data", persistentVolumeClaim: { claimName: "data" } }] };
  const pvc = (mode, namespace = ns) =>
    object("v1", "PersistentVolumeClaim", `${namespace}/data`, { spec: { accessModes: [mode] } });

  it.each([
    ["ReadWriteOnce", {}, surge],
    ["ReadWriteOncePod", {}, surge],
    ["ReadWriteMany", {}, []],
    ["ReadWriteOnce", { strategy: { type: "Recreate" } }, []],
    ["ReadWriteOnce", { strategy: rolling(1, 1) }, []],
    ["ReadWriteOnce", { kind: "StatefulSet" }, []],
    ["ReadWriteOnce", { spec: { ...volume, nodeSelector: { "kubernetes.io/hostname": "worker-0" } } }, []],
  ])("on a %s volume, with %j, gives %j", async (mode, options, expected) => {
    expect(await found(given(platform({ spec: volume, ...options }), pvc(mode)))).toEqual(expected);
  });

  it("of the registry is fixed in its operator's config", async () => {
    const name = "openshift-image-registry/image-registry";
    const finding = await firstIn(given(platform({ name, spec: volume }), pvc("ReadWriteOnce", name.split("/")[0])));
    expect(finding.message).toContain("the old pod image-registry-5d9c-0");
    expect(finding.remedy).toContain('"rolloutStrategy":"Recreate"');
    expect(finding.fixes[0].undo[0].at(-1)).toBe('{"spec":{"rolloutStrategy":"RollingUpdate"}}');
  });

  const port = { ...onMasters, hostNetwork: true, ...main({ ports: [{ containerPort: 9104 }] }) };
  it.each([
    [{ shape: "single-node" }, surge],
    [{}, []],
    [{ on: ["master-0", "master-1", "master-2"] }, surge],
    [{ shape: "single-node", strategy: rolling(0, 1) }, []],
    [{ kind: "DaemonSet", updateStrategy: rolling(1, 0) }, surge],
    [{ kind: "DaemonSet" }, []],
  ])("on a host port, with %j, gives %j", async (options, expected) => {
    const state = platform({ on: ["master-0"], spec: port, ...options });
    for (const { spec } of state.pods) spec.containers = main({ ports: [{ hostPort: 9104 }] }).containers;
    expect(await found(state)).toEqual(expected);
  });

  it("preempts lesser pods, and is not put off by a node that is being updated", async () => {
    const large = main({ resources: { requests: { memory: "10Gi" } } });
    const state = platform({
      spec: { ...large, priority: 10, nodeSelector: { "kubernetes.io/hostname": "worker-0" } },
    });
    const { spec } = state.cluster.addPod("shop/batch", "worker-0", {
      spec: main({ resources: { requests: { memory: "20Gi" } } }),
    });
    state.cluster.advance("worker-0", "draining");
    expect(await found(state)).toEqual([]);
    spec.priority = 10;
    expect(await found(state)).toEqual(surge);
  });
});

it("finds no node for a pod whose nodes were tainted since", async () => {
  const state = platform();
  for (const { spec } of state.cluster.nodes("worker")) spec.taints = [{ key: "dedicated", effect: "NoSchedule" }];
  expect(await firstIn(state)).toMatchObject({
    code: "admission/no-node",
    message: expect.stringContaining("3 nodes have the taint dedicated"),
  });
});

it("names what an older role may not read, and is unknown without the workloads", async () => {
  const { cluster } = platform();
  const result = await judge(cluster, { unread: ["limitranges", "clusterresourcequotas"] });
  expect(result).toMatchObject({ status: "pass", gaps: [{ decisive: false }, { decisive: false }] });
  expect((await judge(cluster, { unread: ["deployments"] })).status).toBe("unknown");
});
