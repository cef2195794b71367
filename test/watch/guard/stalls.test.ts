import { expect, it } from "vitest";
import { Cluster } from "../../fixtures/cluster.ts";
import { guarding } from "../../fixtures/guarded.ts";
import { awaiting, pick, roll } from "../../fixtures/stalls.ts";

const rolling = () => roll(new Cluster(), "worker", 400, { "worker-0": 300 });

function neverStarted() {
  const cluster = rolling();
  pick(cluster, "worker-1");
  return cluster;
}

it.each([
  ["cluster-version/update-stuck", () => awaiting(["network", "machine-config"], 300)],
  ["pools/update-stuck", rolling],
  ["nodes/update-stuck", neverStarted],
])("reports %s, which no pause would help", async (code, stalled) => {
  const watch = guarding(stalled());
  expect(await watch.pass(2)).toEqual([]);
  expect(watch.codes()).toEqual([code]);
});

it("does not take its own pause for a stall", async () => {
  const cluster = roll(new Cluster(), "worker", 20, { "worker-0": 5 });
  cluster.set(cluster.node("worker-0"), "DiskPressure", "True", { minutes: 4 });
  const watch = guarding(cluster);
  expect(await watch.pass(3)).toEqual(["worker"]);
  cluster.now += 5 * 3_600_000;
  await watch.pass(1);
  expect(watch.codes()).not.toContain("pools/update-stuck");
});
