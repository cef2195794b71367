import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { describeLab, type KubeObject, type Lab, startLab } from "../lab.ts";
import { holds, poolPath, stopAnnotation } from "./kinds.ts";
import { startKubelets } from "./kubelets.ts";
import { type OperatorOptions, type Step, startMachineConfigOperator } from "./machine-config.ts";
import { asAnnotations, restingOn, updateState } from "./node-state.ts";
import { awaitOutcome } from "./outcome.ts";
import { nextPick } from "./pools.ts";
import { ClusterView } from "./view.ts";

function node(name: string, created = 2020, { zone = "", role = "worker", state = "Done" } = {}): KubeObject {
  const labels = { [`node-role.kubernetes.io/${role}`]: "", "topology.kubernetes.io/zone": zone || undefined };
  const annotations = { ...restingOn("old"), ...asAnnotations({ state }) };
  return {
    apiVersion: "v1",
    kind: "Node",
    metadata: { name, labels, annotations, creationTimestamp: `${created}-01-01T00:00:00Z` },
    status: { conditions: [{ type: "Ready", status: "True" }] },
  };
}

function pool(name: string, spec = {}): KubeObject {
  const nodeSelector = { matchLabels: { [`node-role.kubernetes.io/${name}`]: "" } };
  return {
    apiVersion: "machineconfiguration.openshift.io/v1",
    kind: "MachineConfigPool",
    metadata: { name },
    spec: { nodeSelector, configuration: { name: "new" }, ...spec },
  };
}

const containers = [{ name: "main", image: "images.invalid/app" }];

function pod(name: string, nodeName: string, metadata = {}, phase = "Running"): KubeObject {
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name, namespace: "default", labels: { app: name }, ...metadata },
    spec: { nodeName, containers },
    status: { phase, conditions: [{ type: "Ready", status: phase === "Running" ? "True" : "False" }] },
  };
}

/** No controller runs, so it stays closed. */
const closedBudget = (app: string): KubeObject => ({
  apiVersion: "policy/v1",
  kind: "PodDisruptionBudget",
  metadata: { name: app, namespace: "default" },
  spec: { minAvailable: 1, selector: { matchLabels: { app } } },
  status: { observedGeneration: 1, disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 1, expectedPods: 1 },
});

const ownedBy = (kind: string, name: string) => ({
  ownerReferences: [{ apiVersion: "apps/v1", kind, name, uid: name, controller: true }],
});

const fourWorkers = [
  node("zoneless", 2020),
  node("b", 2021, { zone: "b" }),
  node("a-young", 2023, { zone: "a" }),
  node("a-old", 2022, { zone: "a" }),
  pool("worker"),
];

const oneWorker = [node("a"), pool("worker")];
const timings = { pickMs: 10, cordonMs: 10, retryMs: 50, attemptMs: 400, rebootMs: 10, bootMs: 10 };

let lab: Lab;

/** Starts a rollout, and empties the lab after the test. The stand-ins reach the lab through `connect`. */
async function roll(objects: KubeObject[], options: OperatorOptions = {}, connect = (lab: Lab) => lab) {
  const stops: (() => unknown)[] = [];
  await lab.apply(objects);
  const view = await ClusterView.open(connect({ ...lab, onStop: (stop) => void stops.push(stop) }));
  onTestFinished(async () => {
    for (const stop of stops.reverse()) await stop();
    const { body } = await lab.request<{ items: KubeObject[] }>("GET", "/api/v1/pods");
    await lab.remove(body.items.map(({ metadata }) => ({ apiVersion: "v1", kind: "Pod", metadata })));
    await lab.remove(objects);
  });
  const steps: Step[] = [];
  startKubelets(view);
  const operator = startMachineConfigOperator(view, { timings, ...options, onStep: (step) => steps.push(step) });
  const at = (wanted: Step["step"]) => steps.filter(({ step }) => step === wanted);
  return {
    view,
    steps,
    nodesAt: (step: Step["step"]) => at(step).map(({ node }) => node),
    evicted: () => at("evicted").map(({ detail }) => detail),
    outcome: () => awaitOutcome(view, operator, { settle: async () => {}, stillMs: 100 }),
    poolIs: (type: string) => lab.waitFor(type, () => holds(view.pools.named("worker") ?? {}, type)),
  };
}

/** Every third request fails, and every watch breaks after one event. */
function unreliable(lab: Lab): Lab {
  let requests = 0;
  return {
    ...lab,
    request: (...args) => (++requests % 3 === 0 ? Promise.reject(new Error("ECONNRESET")) : lab.request(...args)),
    async *watch<T>(path: string, signal: AbortSignal) {
      for await (const event of lab.watch<T>(path, signal)) {
        yield event;
        throw new Error("ECONNRESET");
      }
    },
  };
}

/** Puts a new pod on the node before each eviction is answered, as a ReplicaSet that tolerates the cordon would. */
function replacing(make: (name: string) => KubeObject) {
  return (lab: Lab): Lab => {
    const replaced = new Set<string>();
    return {
      ...lab,
      async request(method, path, body) {
        if (path.endsWith("/eviction") && !replaced.has(path)) await lab.apply(make(`app-${replaced.add(path).size}`));
        return lab.request(method, path, body);
      },
    };
  };
}

const finished = { result: "finished" };
const stalledIdle = { result: "stalled", stuck: [] };

describeLab("the stand-in machine-config operator", () => {
  beforeAll(async () => {
    lab = await startLab();
  });
  afterAll(() => lab.stop());

  it("updates by zone and then by age, through API errors", async () => {
    const { nodesAt, outcome, poolIs } = await roll(fourWorkers, {}, unreliable);
    expect(await outcome()).toEqual(finished);
    await poolIs("Updated");
    await lab.waitFor("the last step", () => nodesAt("done").length === 4);
    expect(nodesAt("done")).toEqual(["a-old", "a-young", "b", "zoneless"]);
  });

  it("leaves the order of tied nodes to chance", async () => {
    const { view } = await roll([node("a"), node("b"), node("young", 2021), pool("worker", { paused: true })]);
    const [resumed] = view.pools.all().map((each) => ({ ...each, spec: { ...each.spec, paused: false } }));
    const picks = Array.from({ length: 60 }, () => resumed && nextPick(view, resumed)?.metadata.name);
    expect(new Set(picks)).toEqual(new Set(["a", "b"]));
  });

  it("finishes the node in flight when paused, and picks no other", async () => {
    const pause = (paused: boolean) => lab.request("PATCH", poolPath("worker"), { spec: { paused } });
    const { nodesAt, outcome, poolIs } = await roll(fourWorkers, {
      onNodeBack: async (name) => void (name === "a-old" && (await pause(true))),
    });
    expect(await outcome()).toEqual(stalledIdle);
    expect(nodesAt("done")).toEqual(["a-old"]);
    await pause(false);
    await poolIs("Updated");
  });

  it("stops at a node that comes back under disk pressure", async () => {
    const onNodeBack = () => ({ conditions: { DiskPressure: "True" } });
    const { nodesAt, outcome } = await roll(fourWorkers, { onNodeBack });
    expect(await outcome()).toEqual(stalledIdle);
    expect(nodesAt("done")).toEqual(["a-old"]);
  });

  it("degrades the pool when a node fails its update", async () => {
    const onNodeBack = () => ({ degraded: "no space left on device" });
    const { nodesAt, outcome, poolIs } = await roll(fourWorkers, { onNodeBack });
    await poolIs("NodeDegraded");
    expect(await outcome()).toEqual(stalledIdle);
    expect(nodesAt("done")).toEqual([]);
  });

  it("picks a Degraded node in its turn, and rolls the rest through the other slot", async () => {
    const nodes = [node("a"), node("drifted", 2021, { state: "Degraded" }), node("c", 2022)];
    const { nodesAt, outcome } = await roll([...nodes, pool("worker", { maxUnavailable: 2 })]);
    expect(await outcome()).toEqual(stalledIdle);
    expect(nodesAt("picked")).toEqual(["a", "drifted", "c"]);
    expect(nodesAt("done")).toEqual(["a", "c"]);
  });

  it("updates the arbiter after the masters", async () => {
    const masters = [node("m0", 2021, { role: "master" }), node("m1", 2022, { role: "master" })];
    const arbiter = node("arbiter", 2020, { role: "arbiter" });
    const { steps, outcome } = await roll([...masters, arbiter, pool("master"), pool("arbiter")]);
    expect(await outcome()).toEqual(finished);
    const moves = steps.filter(({ step }) => step === "picked" || step === "back").map(({ node }) => node);
    expect(moves).toEqual(["m0", "m0", "m1", "m1", "arbiter", "arbiter"]);
  });

  it.each([{ operator: "exists" }, { operator: "In" }, { operator: "Exists", values: ["x"] }])(
    "empties every pool when one selects by %j",
    async (term) => {
      const faulty = pool("infra", { nodeSelector: { matchExpressions: [{ key: "infra", ...term }] } });
      const { view, steps, outcome, poolIs } = await roll([...oneWorker, faulty]);
      await poolIs("Updated");
      expect(await outcome()).toEqual(stalledIdle);
      expect(steps).toEqual([]);
      expect(view.pools.named("worker")?.status).toMatchObject({ machineCount: 0, configuration: { name: "new" } });
      expect(view.pools.named("infra")?.status).toBeUndefined();
    },
  );

  it("writes no status for a pool with an empty selector, and rolls the others", async () => {
    const { view, nodesAt, outcome } = await roll([...oneWorker, pool("infra", { nodeSelector: {} })]);
    expect(await outcome()).toEqual(finished);
    expect(nodesAt("drained")).toEqual(["a"]);
    expect(view.pools.named("infra")?.status).toBeUndefined();
  });

  it("drains five nodes at once across pools, while the others wait untainted and uncordoned", async () => {
    const names = ["a", "b", "c", "d", "e", "f", "g"];
    const nodes = names.map((name, index) => node(name, 2020, { role: index < 4 ? "worker" : "infra" }));
    const pods = names.map((name) => pod(name, name, { labels: { app: "held" } }));
    const pools = ["worker", "infra"].map((name) => pool(name, { maxUnavailable: "100%" }));
    const budget = closedBudget("held");
    const { view, nodesAt, outcome } = await roll([...nodes, ...pods, budget, ...pools], {
      timings: { ...timings, attemptMs: 600_000 },
    });
    await lab.waitFor("seven requests to drain, and five refusals", () => {
      const asking = view.nodes.all().filter((each) => updateState(each).desiredDrain === "drain-new");
      return asking.length === 7 && nodesAt("refused").length >= 5;
    });
    expect(nodesAt("cordoned")).toHaveLength(5);
    expect(view.nodes.all().flatMap(({ spec }) => spec.taints ?? [])).toEqual([]);
    await lab.remove(budget);
    expect(await outcome()).toEqual(finished);
  });

  it("retries a refused eviction by name, until the next attempt finds the pod gone", async () => {
    const asked: string[] = [];
    const moving = (lab: Lab): Lab => ({
      ...lab,
      async request(method, path, body) {
        if (path.includes("fieldSelector")) asked.push("list");
        if (path.endsWith("/eviction") && asked.push("evict") === 3) await lab.apply(pod("db", "elsewhere"));
        return lab.request(method, path, body);
      },
    });
    const objects = [...oneWorker, pod("db", "a"), closedBudget("db")];
    const { evicted, outcome } = await roll(objects, { timings: { ...timings, attemptMs: 2000 } }, moving);
    expect(await outcome()).toEqual(finished);
    expect(asked.join(" ")).toMatch(/^list( evict){3,} list$/);
    expect(evicted()).toEqual([]);
  });

  const tolerant = (stopMs: number) => (name: string) =>
    pod(name, "a", { ...ownedBy("ReplicaSet", "app"), annotations: { [stopAnnotation]: String(stopMs) } });

  it("stalls on a slow-stopping pod whose replacements land on the node", async () => {
    const slow = tolerant(1000);
    const { outcome } = await roll([...oneWorker, slow("app-0")], {}, replacing(slow));
    const lingering = expect.arrayContaining([expect.objectContaining({ why: "keeps returning" })]);
    expect(await outcome()).toEqual({ result: "stalled", stuck: [{ node: "a", refused: [], lingering }] });
  });

  it("finishes when such a pod stops quickly", async () => {
    const quick = tolerant(50);
    const { outcome } = await roll([...oneWorker, quick("app-0")], {}, replacing(quick));
    expect(await outcome()).toEqual(finished);
  });

  it("finishes when a slow-stopping pod does not come back", async () => {
    const { outcome } = await roll([...oneWorker, tolerant(1000)("app-0")]);
    expect(await outcome()).toEqual(finished);
  });

  it("is held by finished pods with finalizers and by an orphan's budget, but not by a running DaemonSet pod", async () => {
    const finalizers = ["lab.test/keep"];
    const labels = { app: "agent" };
    const { outcome } = await roll([
      ...oneWorker,
      {
        apiVersion: "apps/v1",
        kind: "DaemonSet",
        metadata: { name: "agent", namespace: "default" },
        spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } },
      },
      pod("running-agent", "a", { finalizers, ...ownedBy("DaemonSet", "agent") }),
      pod("failed-agent", "a", { finalizers, ...ownedBy("DaemonSet", "agent") }, "Failed"),
      pod("report", "a", { finalizers }, "Succeeded"),
      pod("plain-report", "a", {}, "Succeeded"),
      pod("orphan", "a", ownedBy("DaemonSet", "gone")),
      closedBudget("orphan"),
    ]);
    const refused = [{ pod: "default/orphan", status: 429, budgets: ["default/orphan"] }];
    const lingering = ["default/failed-agent", "default/report"].map((pod) => ({ pod, why: "finalizer" }));
    expect(await outcome()).toMatchObject({ result: "stalled", stuck: [{ node: "a", refused, lingering }] });
  });
});
