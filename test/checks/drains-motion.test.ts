// Budgets whose workloads are being deployed, restarted or scaled.
import { describe, expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { guarding, rolling } from "../fixtures/guarded.ts";
import { judgeWith } from "../fixtures/judge.ts";
import { object } from "../fixtures/objects.ts";

const judge = judgeWith("drains");
const [w0, w1, w2] = ["worker-0", "worker-1", "worker-2"];
const never = ["blocker budget-allows-none web"];
const serious = async (cluster) => (await judge(cluster)).found.filter((line) => !line.startsWith("note"));

function young(cluster, pod, waiting) {
  pod.metadata.creationTimestamp = cluster.ago(1);
  return cluster.breakPod(pod, { minutes: 1, waiting, phase: waiting === "ContainerCreating" ? "Pending" : "Running" });
}
function terminate(cluster, pod) {
  pod.metadata.deletionTimestamp = cluster.ago(-0.5);
}

/** A ReplicaSet of Deployment web, or a ReplicationController of DeploymentConfig web. */
function revision(cluster, number, nodes, { parent = "Deployment", labels, annotations, replicas } = {}) {
  const isConfig = parent === "DeploymentConfig";
  const app = cluster.addApp(`shop/web-${number}`, nodes, {
    kind: isConfig ? "ReplicationController" : "ReplicaSet",
    labels: { app: "web", ...labels },
    workload: { replicas: replicas ?? nodes.length },
  });
  if (isConfig) app.owner.apiVersion = "v1";
  const key = isConfig ? "openshift.io/deployment-config.latest-version" : "deployment.kubernetes.io/revision";
  Object.assign(app.owner.metadata, {
    annotations: { [key]: String(number), ...annotations },
    ownerReferences: [{ kind: parent, name: "web", controller: true }],
  });
  return app;
}

function deploying({ replicas, old, next, budget, selector = {}, paused, cluster = new Cluster() }) {
  cluster.add(object("apps/v1", "Deployment", "shop/web", { spec: { replicas, paused } }));
  const before = revision(cluster, 1, old, { labels: { track: "old" } });
  const after = revision(cluster, 2, next, { labels: { track: "new" } });
  cluster.addBudget("shop/web", { app: "web", ...selector }, budget, [...before.pods, ...after.pods]);
  return { cluster, before, after };
}

describe.each([
  [2, never],
  [3, []],
])("minAvailable 2 over a workload that is heading for %i replicas", (replicas, expected) => {
  const budget = { minAvailable: 2 };
  const nodes = [w0, w1, w2].slice(0, replicas);

  it.each([undefined, "ready", "ContainerCreating", "CrashLoopBackOff"])("with a surge pod: %s", async (state) => {
    const { cluster, after } = deploying({ replicas, old: nodes, next: [w2], budget });
    if (state !== "ready") young(cluster, after.pods[0], state);
    expect(await serious(cluster)).toEqual(expected);
  });

  it.each(["terminating", "gone", "starting"])("in a Recreate, with its pods %s", async (step) => {
    const [old, next] = [step === "terminating" ? nodes : [], step === "starting" ? nodes : []];
    const { cluster, before, after } = deploying({ replicas, old, next, budget });
    before.owner.spec.replicas = 0;
    for (const pod of before.pods) terminate(cluster, pod);
    for (const pod of after.pods) young(cluster, pod);
    expect(await serious(cluster)).toEqual(expected);
  });

  describe.each(["StatefulSet", "ReplicaSet"])("as a %s", (kind) => {
    it.each([0, 1, 4])("from %i pods", async (length) => {
      const cluster = new Cluster();
      cluster.addApp("shop/web", [w0, w1, w2, w0].slice(0, length), { kind, budget, workload: { replicas } });
      expect(await serious(cluster)).toEqual(expected);
    });

    it.each([undefined, "ContainerCreating"])("with a restarted pod: %s", async (waiting) => {
      const cluster = new Cluster();
      young(cluster, cluster.addApp("shop/web", nodes, { kind, budget }).pods[1], waiting);
      expect(await serious(cluster)).toEqual(expected);
    });
  });

  it("as a DeploymentConfig whose deployer is at work", async () => {
    const cluster = new Cluster();
    const parent = "DeploymentConfig";
    const annotations = {
      "openshift.io/deployment.phase": "Running",
      "kubectl.kubernetes.io/desired-replicas": String(replicas),
    };
    const pods = [revision(cluster, 1, nodes, { parent }), revision(cluster, 2, [w2], { parent, annotations })];
    cluster.addBudget(
      "shop/web",
      { app: "web" },
      budget,
      pods.flatMap((app) => app.pods),
    );
    expect(await serious(cluster)).toEqual(expected);
  });

  it("together with another workload", async () => {
    const { cluster } = deploying({ replicas: replicas - 1, old: nodes.slice(1), next: [w0], budget });
    cluster.addApp("shop/canary", [w0], { labels: { app: "web" } });
    cluster.all("PodDisruptionBudget").at(-1).status.disruptionsAllowed++;
    expect(await serious(cluster)).toEqual(expected);
  });
});

it.each([
  ["67%", never],
  ["66%", []],
])("takes minAvailable %s of the Deployment's replicas, not of its pods", async (minAvailable, expected) => {
  const { cluster } = deploying({ replicas: 3, old: [w0, w1, w2], next: [w0], budget: { minAvailable } });
  expect(await serious(cluster)).toEqual(expected);
});

it.each([
  ["old", [w2], []],
  ["new", [], never],
])("judges a selector that only the %s template matches by the new one", async (track, next, expected) => {
  const budget = { minAvailable: 2 };
  const { cluster } = deploying({ replicas: 2, old: [w0, w1], next, budget, selector: { track } });
  expect(await serious(cluster)).toEqual(expected);
});

it.each([
  ["RollingUpdate", never],
  ["OnDelete", []],
])("gives a StatefulSet's pods its new labels only if it rolls them: %s", async (type, expected) => {
  const cluster = new Cluster();
  const labels = { "controller-revision-hash": "1" };
  const { owner } = cluster.addApp("shop/web", [w0], { labels, workload: { updateStrategy: { type } } });
  owner.spec.template.metadata = { labels: { app: "web", track: "new" } };
  owner.status = { updateRevision: "2" };
  cluster.addBudget("shop/web", { track: "new" }, { minAvailable: 1 }, []);
  expect(await serious(cluster)).toEqual(expected);
});

it("leaves a paused Deployment its surge pod", async () => {
  const { cluster } = deploying({ replicas: 2, old: [w0, w1], next: [w2], budget: { minAvailable: 2 }, paused: true });
  expect(await serious(cluster)).toEqual([]);
});

it("does not take a deploy whose new pods crash to finish", async () => {
  const { cluster, after } = deploying({ replicas: 3, old: [w0, w1], next: [w2], budget: { minAvailable: 2 } });
  young(cluster, after.pods[0], "CrashLoopBackOff");
  expect(await serious(cluster)).toEqual([expect.stringMatching(/^blocker budget-.*unhealthy/)]);
});

describe("the guard", () => {
  it("keeps a pool paused across a restart, until the budget is fixed", async () => {
    const cluster = rolling();
    const { pods, budget } = cluster.addApp("shop/web", [w1], { budget: { minAvailable: 1 } });
    const [pod] = pods;
    const watch = guarding(cluster);
    expect(await watch.pass(1)).toEqual(["worker"]);
    terminate(cluster, pod);
    await watch.pass(1.5);
    cluster.remove(pod);
    await watch.pass(1.5);
    pod.metadata.deletionTimestamp = undefined;
    young(cluster, cluster.add(pod), "ContainerCreating");
    await watch.pass(1.5);
    expect(watch.of("resumed")).toEqual([]);
    cluster.remove(budget);
    expect(await watch.pass(1.5)).toEqual([]);
  });

  it("keeps it paused while a surge pod opens the budget", async () => {
    const { cluster } = deploying({
      replicas: 2,
      old: [w1, w2],
      next: [],
      budget: { minAvailable: 2 },
      cluster: rolling(),
    });
    const watch = guarding(cluster);
    expect(await watch.pass(1)).toEqual(["worker"]);
    revision(cluster, 3, [w0]);
    expect(await watch.pass(2)).toEqual(["worker"]);
    expect(watch.of("resumed")).toEqual([]);
  });
});
