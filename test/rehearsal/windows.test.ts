import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Page } from "../../src/render/text/page.ts";
import { writeWindows } from "../../src/render/text/windows.ts";
import { planSchema } from "../../src/report/plan.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { complete, rolling } from "../fixtures/guarded.ts";
import { addCeph } from "../fixtures/operators.ts";
import { planFor } from "../fixtures/plan.ts";

// With these, the control plane takes up to 75 min for its operators and 60 for its masters.
const nodeMinutes = { low: 10, high: 20 };
const windowsOf = (cluster, windowMinutes, target) => planFor(cluster, { nodeMinutes, windowMinutes, target });
const shape = ({ windows }) =>
  windows.map(({ controlPlane, nodes, highMinutes, fits }) =>
    [controlPlane && "control plane", `${nodes.length} nodes`, highMinutes, !fits && "overruns"]
      .filter(Boolean)
      .join(" "),
  );

function textOf(plan) {
  const page = new Page({});
  writeWindows(page, plan, false, []);
  return page.toString();
}

describe("windows", () => {
  it("hold the control plane first, and then as many nodes as fit at the high estimate", async () => {
    const plan = await windowsOf(new Cluster({ workers: 14 }), 150);
    expect(shape(plan)).toEqual(["control plane 6 nodes 135", "7 nodes 140", "4 nodes 80"]);
    expect(shape(await windowsOf(new Cluster({ workers: 14 }), 355))).toEqual(["control plane 17 nodes 355"]);
  });

  it("say when the control plane, or one node, is longer than a window", async () => {
    const cluster = new Cluster();
    expect(shape(await windowsOf(cluster, 60))).toEqual(["control plane 3 nodes 135 overruns", "3 nodes 60"]);
    cluster.addApp("shop/slow", ["worker-2"], { spec: { terminationGracePeriodSeconds: 3600 } });
    expect(shape(await windowsOf(cluster, 60)).slice(1)).toEqual(["2 nodes 40", "1 nodes 80 overruns"]);
  });

  it("name each application in the windows that interrupt it", async () => {
    const cluster = new Cluster({ workers: 4 });
    cluster.addApp("shop/lone", ["worker-3"]);
    cluster.addApp("shop/spread", ["worker-0", "worker-3"], { budget: { maxUnavailable: 1 } });
    const { windows } = await windowsOf(cluster, 135);
    expect(windows.map(({ interrupted }) => interrupted.map(({ name }) => name))).toEqual([[], ["lone"]]);
  });

  it("hold only the nodes that are left of a paused pool that is named", async () => {
    const cluster = rolling({ workers: 6 });
    complete(cluster);
    cluster.pool("worker").spec.paused = true;
    expect(shape(await windowsOf(cluster, 60, { pools: ["worker"] }))).toEqual(["3 nodes 60", "2 nodes 40"]);
    expect(textOf(await windowsOf(cluster, 60))).toContain("give --pool worker");
  });

  it("are given in whole minutes at a pace with fractions", async () => {
    const cluster = rolling({ workers: 13 });
    complete(cluster);
    const options = { nodeMinutes: { low: 0.1, high: 0.1 }, windowMinutes: 0.3, target: { pools: ["worker"] } };
    const plan = planSchema.parse(await planFor(cluster, options));
    expect(shape(plan)).toEqual(Array(4).fill("3 nodes 1"));
    expect(plan.duration).toMatchObject({ lowMinutes: 1, highMinutes: 2 });
    expect(textOf(plan)).toMatch(/^4 windows of 18s.*--until 18s/s);
  });

  it("offer the guard only where it can stop a pool, and say what it leaves to a person", async () => {
    const hosted = textOf(await windowsOf(new Cluster({ shape: "hosted" }), 60));
    expect(hosted).toMatch(/^2 windows of 1h, 1 of them too short/);
    expect(hosted).not.toMatch(/--until|maxUnavailable/);
    const cluster = new Cluster({ workers: 5 });
    expect(textOf(await windowsOf(cluster, 150))).not.toContain("only its own pauses");
    cluster.pool("worker").spec.paused = true;
    expect(textOf(await windowsOf(cluster, 150))).toContain("only its own pauses");
  });

  it("hold every node once, and never overrun unless they say so", async () => {
    const sizes = [fc.integer({ min: 1, max: 12 }), fc.integer({ min: 1, max: 4 }), fc.integer({ min: 20, max: 300 })];
    await fc.assert(
      fc.asyncProperty(...sizes, fc.boolean(), async (workers, maxUnavailable, minutes, paused) => {
        const cluster = new Cluster({ workers });
        Object.assign(cluster.pool("worker").spec, { maxUnavailable, paused });
        const { windows } = await windowsOf(cluster, minutes);
        expect(windows.flatMap(({ nodes }) => nodes).sort()).toEqual(
          cluster
            .all("Node")
            .map(({ metadata }) => metadata.name)
            .sort(),
        );
        expect(windows.map(({ highMinutes }) => highMinutes <= minutes)).toEqual(
          windows.map((_, index) => index > 0 || minutes >= 135),
        );
      }),
      { numRuns: 15 },
    );
  });
});

describe("a larger maxUnavailable", () => {
  it("is the least that gives the fewest windows", async () => {
    const { fewerWindows } = await windowsOf(new Cluster({ workers: 14 }), 150);
    expect(fewerWindows).toEqual({ windows: 1, maxUnavailable: { worker: 5 } });
    expect((await windowsOf(new Cluster(), 150)).fewerWindows).toBeNull();
  });

  it("takes no further application down", async () => {
    const cluster = new Cluster({ workers: 14 });
    cluster.addApp("shop/trio", ["worker-0", "worker-1", "worker-2"]);
    expect((await windowsOf(cluster, 150)).fewerWindows).toEqual({ windows: 2, maxUnavailable: { worker: 2 } });
  });
});

describe("the total", () => {
  const highOf = async (cluster, target) => (await planFor(cluster, { nodeMinutes, target })).duration.highMinutes;

  it("counts a paused pool, after the others", async () => {
    const cluster = new Cluster({ workers: 5 });
    expect(await highOf(cluster)).toBe(75 + 100);
    cluster.pool("worker").spec.paused = true;
    expect(await highOf(cluster)).toBe(135 + 100);
  });

  it("counts both updates of the control plane with --via, whether or not the workers are paused yet", async () => {
    const cluster = new Cluster({ workers: 5 });
    const target = { version: "4.20.5", via: "4.19.3" };
    expect(await highOf(cluster, target)).toBe(2 * 135 + 100);
    cluster.pool("worker").spec.paused = true;
    expect(await highOf(cluster, target)).toBe(2 * 135 + 100);
    expect(shape(await windowsOf(cluster, 180, target))).toEqual([
      "control plane 3 nodes 135",
      "control plane 5 nodes 175",
      "3 nodes 60",
    ]);
  });

  it("takes Ceph's failure domains one at a time", async () => {
    async function workersTake(arrange) {
      const cluster = new Cluster({ workers: 4 });
      cluster.pool("worker").spec.maxUnavailable = 4;
      arrange(cluster);
      return (await planFor(cluster, { nodeMinutes })).pools[1].duration.highMinutes;
    }
    function inZones(cluster, owner) {
      addCeph(cluster);
      for (const node of ["worker-2", "worker-3"]) {
        const spec = { nodeSelector: { "kubernetes.io/hostname": node } };
        cluster.addApp(`storage/osd-${node}`, [node], {
          kind: "ReplicaSet",
          labels: { app: "rook-ceph-osd", node },
          spec,
        });
      }
      for (const [index, node] of cluster.nodes("worker").entries())
        node.metadata.labels["topology.kubernetes.io/zone"] = "aabc"[index];
      cluster.get("CephCluster", "ceph").metadata.ownerReferences = owner ? [{ kind: owner, name: "ocs" }] : [];
    }
    expect(await workersTake(() => {})).toBe(20);
    expect(await workersTake((cluster) => inZones(cluster))).toBe(80);
    expect(await workersTake((cluster) => inZones(cluster, "StorageCluster"))).toBe(60);
  });
});
