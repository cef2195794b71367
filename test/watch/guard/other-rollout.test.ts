// The target is one thing, and what rolls is another.
import { describe, expect, it } from "vitest";
import { Cluster } from "../../fixtures/cluster.ts";
import { complete, guarding, rolling } from "../../fixtures/guarded.ts";
import { releaseOf } from "../../fixtures/objects.ts";

const later = { target: { version: "4.18.11" } };
const request = (cluster) => Object.assign(cluster.version.spec, { desiredUpdate: releaseOf("4.18.11") });
const told = (watch) => watch.guard.findings.open().filter(({ code }) => code === "watch/other-rollout");

describe.each([
  ["another update", () => {}, later, "warning"],
  ["an update that a request is to replace", request, {}, "warning"],
  ["the last update's workers", (cluster) => complete(cluster), later, "note"],
  ["workers that a request finds rolling", (cluster) => [complete(cluster), request(cluster)], {}, "note"],
])("while waiting for the target, %s", (_, arrange, options, severity) => {
  function start(stuckNode) {
    const cluster = rolling();
    arrange(cluster);
    const { budget } = cluster.addApp("shop/db", [stuckNode], { budget: { minAvailable: 1 } });
    return { cluster, budget, watch: guarding(cluster, options) };
  }

  it("gets a pause for the node that is really next, and a resume", async () => {
    const { cluster, budget, watch } = start("worker-1");
    expect(await watch.pass(1)).toEqual(["worker"]);
    expect(told(watch)).toMatchObject([{ severity }]);
    cluster.remove(budget);
    expect(await watch.pass(1)).toEqual([]);
    expect(watch.ending).toBeUndefined();
  });

  it("is what the progress shows", async () => {
    const { watch } = start("worker-0");
    await watch.pass();
    const { phase, target, message } = watch.of("progress").at(-1);
    expect([phase, target?.version]).toEqual(["nodes", severity === "warning" ? "4.18.10" : undefined]);
    expect(message).toContain("worker 1/3");
  });

  it("gets none for a node that it has updated", async () => {
    expect(await start("worker-0").watch.pass(1.5)).toEqual([]);
  });
});

it("follows a hop that begins later, and then the target", async () => {
  const cluster = new Cluster();
  const watch = guarding(cluster, later);
  await watch.pass();
  expect(told(watch)).toEqual([]);
  cluster.startUpdate("4.18.10", 0);
  await watch.pass();
  expect(told(watch)).toMatchObject([{ evidence: { underWay: "4.18.10" } }]);
  cluster.startUpdate("4.18.11", 0);
  await watch.pass();
  expect([told(watch), watch.ending]).toEqual([[], undefined]);
});

it("leaves alone a config that begins to roll while it waits", async () => {
  const cluster = new Cluster();
  const watch = guarding(cluster, later);
  await watch.pass();
  cluster.renderConfigs();
  cluster.set(cluster.advance("worker-0", "done"), "DiskPressure", "True");
  expect(await watch.pass(1.5)).toEqual([]);
});

it("ends at once if the cluster is on its way past the target", async () => {
  const cluster = new Cluster();
  cluster.startUpdate("4.18.12");
  const watch = guarding(cluster, later);
  await watch.pass();
  expect(watch.ending).toMatchObject({ result: "superseded", message: expect.stringContaining("4.18.12") });
});
