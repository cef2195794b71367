import { expect, it, onTestFinished } from "vitest";
import { describeLab, type KubeObject, type Lab, startLab } from "../lab.ts";
import { holds, poolPath } from "./kinds.ts";
import { type OperatorOptions, startMachineConfigOperator } from "./machine-config.ts";
import { restingOn } from "./node-state.ts";
import { awaitOutcome } from "./outcome.ts";
import { ClusterView } from "./view.ts";

function node(name: string, created: string, zone?: string): KubeObject {
  const labels = { "node-role.kubernetes.io/worker": "", "topology.kubernetes.io/zone": zone };
  return {
    apiVersion: "v1",
    kind: "Node",
    metadata: { name, labels, annotations: restingOn("old"), creationTimestamp: `${created}-01-01T00:00:00Z` },
    status: { conditions: [{ type: "Ready", status: "True" }] },
  };
}

/** Starts a rollout of four empty workers. The stand-ins reach the lab through `connect`. */
async function roll(options: OperatorOptions = {}, connect = (lab: Lab) => lab) {
  const lab = await startLab();
  onTestFinished(lab.stop);
  await lab.apply([
    node("zoneless", "2020"),
    node("b", "2021", "b"),
    node("a-young", "2023", "a"),
    node("a-old", "2022", "a"),
    {
      apiVersion: "machineconfiguration.openshift.io/v1",
      kind: "MachineConfigPool",
      metadata: { name: "worker" },
      spec: { nodeSelector: { matchLabels: { "node-role.kubernetes.io/worker": "" } }, configuration: { name: "new" } },
    },
  ]);
  const view = await ClusterView.open(connect(lab));
  const done: string[] = [];
  const operator = startMachineConfigOperator(view, {
    ...options,
    onStep: ({ step, node }) => step === "done" && done.push(node),
  });
  const outcome = () => awaitOutcome(view, operator, { settle: async () => {}, stillMs: 500 });
  const poolIs = (type: string) => lab.waitFor(type, () => holds(view.pools.named("worker") ?? {}, type));
  return { lab, done, outcome, poolIs };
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

describeLab("the stand-in machine-config operator", () => {
  it("updates by zone and then by age, through API errors", async () => {
    const { done, outcome, poolIs } = await roll({}, unreliable);
    expect(await outcome()).toEqual({ result: "finished" });
    await poolIs("Updated");
    expect(done).toEqual(["a-old", "a-young", "b", "zoneless"]);
  });

  it("finishes the node in flight when paused, and picks no other", async () => {
    const pause = (paused: boolean) => rollout.lab.request("PATCH", poolPath("worker"), { spec: { paused } });
    const rollout = await roll({
      onNodeBack: async (name) => void (name === "a-old" && (await pause(true))),
    });
    expect(await rollout.outcome()).toEqual({ result: "stalled", stuck: [] });
    expect(rollout.done).toEqual(["a-old"]);
    await pause(false);
    await rollout.poolIs("Updated");
  });

  it("stops at a node that comes back under disk pressure", async () => {
    const { done, outcome } = await roll({ onNodeBack: () => ({ conditions: { DiskPressure: "True" } }) });
    expect(await outcome()).toEqual({ result: "stalled", stuck: [] });
    expect(done).toEqual(["a-old"]);
  });

  it("degrades the pool when a node fails its update", async () => {
    const { done, outcome, poolIs } = await roll({ onNodeBack: () => ({ degraded: "no space left on device" }) });
    await poolIs("NodeDegraded");
    expect(await outcome()).toEqual({ result: "stalled", stuck: [] });
    expect(done).toEqual([]);
  });
});
