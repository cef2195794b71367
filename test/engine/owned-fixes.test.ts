import { describe, expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { judgeWith, report } from "../fixtures/judge.ts";
import { object } from "../fixtures/objects.ts";
import { addPlatformNamespace } from "../fixtures/platform.ts";

const [w0, w1] = ["worker-0", "worker-1"];
const scale = "oc -n shop scale deployment/cart --replicas=2";
const relax = 'downtime oc -n shop patch poddisruptionbudget cart --type merge -p {"spec":{"minAvailable":0}}';

/** One replica under a budget that wants it. */
function lone({ kind = "Deployment", spec = {}, strategy } = {}) {
  const cluster = new Cluster({ workers: 2 });
  const budget = { minAvailable: 1 };
  const app = cluster.addApp("shop/cart", [w0], { kind: kind.replace("Deployment", "ReplicaSet"), budget, spec });
  if (kind !== "Deployment") return { cluster, ...app };
  const owner = object("apps/v1", kind, "shop/cart", {
    metadata: { uid: "cart" },
    spec: { ...app.owner.spec, strategy },
  });
  app.owner.metadata.ownerReferences = [{ apiVersion: "apps/v1", kind, name: "cart", uid: "cart", controller: true }];
  return { cluster, ...app, owner: cluster.add(owner) };
}

async function fixesIn({ cluster }, check = "drains", options = {}) {
  const [{ fixes }] = (await judgeWith(check)(cluster, options)).findings;
  return fixes.map(({ risk, title, commands }) => `${risk} ${commands.flat().join(" ") || title}`);
}

function addAutoscaler({ cluster }, name, maxReplicas, metadata = {}) {
  const spec = { scaleTargetRef: { kind: "Deployment", name }, minReplicas: 1, maxReplicas };
  cluster.add(object("autoscaling/v2", "HorizontalPodAutoscaler", "shop/load", { metadata, spec }));
}

describe("a further replica", () => {
  it.each([
    ["a Deployment that surges", {}, "none"],
    ["a Deployment that recreates", { strategy: { type: "Recreate" } }, "manual"],
    ["a Deployment with no surge", { strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } } }, "manual"],
    ["a StatefulSet", { kind: "StatefulSet" }, "manual"],
  ])("of %s", async (_, options, risk) => {
    expect(await fixesIn(lone(options))).toContainEqual(expect.stringMatching(`^${risk} oc -n shop scale`));
  });

  const withClaim = (mode) => {
    const app = lone({ spec: { volumes: [{ name: "data", persistentVolumeClaim: { claimName: "data" } }] } });
    const spec = { accessModes: [mode], volumeName: "disk" };
    app.cluster.add(
      object("v1", "PersistentVolumeClaim", "shop/data", { spec }),
      object("v1", "PersistentVolume", "disk"),
    );
    return app;
  };
  const withQuota = (pods) => {
    const app = lone();
    app.cluster.add(object("v1", "ResourceQuota", "shop/all", { status: { hard: { pods }, used: { pods: "1" } } }));
    return app;
  };
  const withRoom = (pods) => {
    const app = lone();
    app.cluster.node(w1).status.allocatable.pods = pods;
    return app;
  };
  it.each([
    ["its claim", withClaim, "ReadWriteMany", "ReadWriteOnce"],
    ["a quota", withQuota, "2", "1"],
    ["another node", withRoom, "250", "0"],
  ])("is offered only if %s allows it", async (_, arrange, allows, refuses) => {
    expect(await fixesIn(arrange(allows))).toContain(`none ${scale}`);
    const fixes = await fixesIn(arrange(refuses));
    expect(fixes[0]).toBe(relax);
    expect(fixes.join()).not.toContain("scale");
  });

  it.each([
    ["cart", 5, 'none oc -n shop patch horizontalpodautoscaler load --type merge -p {"spec":{"minReplicas":2}}'],
    ["cart", 1, expect.stringContaining('{"minReplicas":2,"maxReplicas":2}')],
    ["other", 5, `none ${scale}`],
  ])("with an autoscaler of %s up to %i", async (name, most, fix) => {
    const app = lone();
    addAutoscaler(app, name, most);
    expect((await fixesIn(app))[0]).toEqual(fix);
  });

  it("goes to the autoscaler's own owner", async () => {
    const app = lone();
    const ownerReferences = [{ apiVersion: "keda.sh/v1alpha1", kind: "ScaledObject", name: "queue", controller: true }];
    addAutoscaler(app, "cart", 5, { ownerReferences });
    const fixes = await fixesIn(app);
    expect(fixes).toContain("manual oc -n shop edit scaledobject.keda.sh queue");
    expect(fixes.join()).not.toMatch(/scale deployment|patch horizontal/);
  });

  it("is left to a person if autoscalers were not read", async () => {
    expect(await fixesIn(lone(), "drains", { unread: ["horizontalpodautoscalers"] })).toContain(`manual ${scale}`);
  });
});

describe("an object that would be set back", () => {
  it.each([
    [
      { annotations: { "argocd.argoproj.io/tracking-id": "front:apps/Deployment:shop/cart" } },
      "Argo CD application front,",
    ],
    [{ labels: { "argocd.argoproj.io/instance": "front" } }, "Argo CD application front,"],
    [{ labels: { "kustomize.toolkit.fluxcd.io/name": "front" } }, "Flux Kustomization front"],
    [{ labels: { "helm.toolkit.fluxcd.io/name": "front" } }, "Flux HelmRelease front"],
    [{ annotations: { "meta.helm.sh/release-name": "front" } }, "Helm release front"],
    [{ annotations: { "include.release.openshift.io/self-managed-high-availability": "true" } }, "cluster operator"],
    [{ labels: { "olm.owner": "cart.v1" } }, "edit clusterserviceversion cart.v1"],
    [
      { ownerReferences: [{ apiVersion: "shop.invalid/v1", kind: "Store", name: "main" }] },
      "edit store.shop.invalid main",
    ],
  ])("by %j is changed at its source", async (marks, source) => {
    const app = lone();
    Object.assign(app.owner.metadata, marks);
    expect(await fixesIn(app)).toContain(relax);
    Object.assign(app.budget.metadata, marks);
    const fixes = await fixesIn(app);
    expect(fixes).toEqual([expect.stringMatching(/^manual /)]);
    expect(fixes[0]).toContain(source);
  });

  it.each([
    ["enforce", false],
    ["inform", true],
  ])("by an ACM policy that says %s", async (remediationAction, isPatched) => {
    const app = lone();
    const relatedObjects = [{ object: { kind: "PodDisruptionBudget", metadata: { namespace: "shop", name: "cart" } } }];
    const policy = { spec: { remediationAction }, status: { relatedObjects } };
    app.cluster.add(object("policy.open-cluster-management.io/v1", "ConfigurationPolicy", "prod/budgets", policy));
    const fixes = await fixesIn(app);
    expect([fixes.includes(relax), fixes.join().includes("ACM")]).toEqual([isPatched, !isPatched]);
  });
});

it.each([
  ["openshift-monitoring", false],
  ["openshift-logging", true],
])("an unmarked budget in %s is patched only if no cluster operator runs there", async (namespace, isPatched) => {
  const cluster = new Cluster();
  addPlatformNamespace(cluster, "openshift-monitoring", "monitoring");
  cluster.addApp(`${namespace}/store`, [w0, w1], { budget: { minAvailable: 2 } });
  expect((await fixesIn({ cluster })).some((fix) => fix.startsWith("downtime"))).toBe(isPatched);
});

it("starts the release's own operator directly, since nothing else will", async () => {
  const cluster = new Cluster();
  const metadata = { annotations: { "include.release.openshift.io/self-managed-high-availability": "true" } };
  const name = "openshift-cluster-version/cluster-version-operator";
  cluster.add(object("apps/v1", "Deployment", name, { metadata, spec: { replicas: 0 } }));
  expect(await fixesIn({ cluster }, "cluster-version")).toEqual([expect.stringMatching(/^manual oc .* --replicas=1$/)]);
});

describe("a hold", () => {
  it.each([
    ["nobody", {}, [], "oc adm uncordon worker-0"],
    ["SR-IOV no longer", { "sriovnetwork.openshift.io/state": "Idle" }, [], "oc adm uncordon worker-0"],
    ["SR-IOV", { "sriovnetwork.openshift.io/current-state": "Draining" }, [], "oc get sriovnetworknodestates -A"],
    ["a NodeMaintenance", {}, [{ key: "medik8s.io/drain", effect: "NoSchedule" }], "oc get nodemaintenance -o yaml"],
  ])("on a cordon by %s", async (_, annotations, taints, command) => {
    const cluster = new Cluster();
    Object.assign(cluster.node(w0).spec, { unschedulable: true, taints });
    Object.assign(cluster.node(w0).metadata.annotations, annotations);
    for (const check of ["nodes", "pools"]) expect(await fixesIn({ cluster }, check)).toEqual([`manual ${command}`]);
  });

  it("on the cordon of a master that failed halfway through its update is lifted by no check", async () => {
    const cluster = new Cluster();
    cluster.startUpdate("4.18.10");
    cluster.renderConfigs();
    cluster.advance("master-0", "draining");
    cluster.node("master-0").metadata.annotations["machineconfiguration.openshift.io/state"] = "Degraded";
    cluster.remove(cluster.get("Pod", "etcd-guard-master-0"));
    const remedies = (await report(cluster)).checks.flatMap(({ findings }) => findings.map(({ remedy }) => remedy));
    expect(remedies.join()).toContain("Get the update of master-0 to finish");
    expect(remedies.join()).not.toContain("adm uncordon");
  });

  const pausedBy = (manager) => ({ managedFields: [{ manager, fieldsV1: { "f:spec": { "f:paused": {} } } }] });
  it.each([
    [pausedBy("kubectl-patch"), '"paused":false'],
    [pausedBy("upgrade-controller"), "Have upgrade-controller"],
    [{ annotations: { "sriovnetwork.openshift.io/state": "Paused" } }, "sriovnetworknodestates"],
  ])("on a pause with %j", async (marks, advice) => {
    const cluster = new Cluster();
    const pool = cluster.get("MachineConfigPool", "worker");
    pool.spec.paused = true;
    Object.assign(pool.metadata, marks);
    expect(await fixesIn({ cluster }, "pools")).toEqual([expect.stringMatching(`^manual .*${advice}`)]);
  });
});
