import { expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { guarding, rolling } from "../fixtures/guarded.ts";
import { mco } from "../fixtures/objects.ts";
import { planFor, rehearsalOf } from "../fixtures/plan.ts";

const startsOf = async (cluster, pool) =>
  (await rehearsalOf(cluster)).turns
    .filter((turn) => turn.pool.name === pool)
    .map(({ node, startsAt }) => `${node.name} at ${startsAt}`);

it.each([
  ["4.22.1", "arbiter-0 at 0"],
  ["4.23.1", "arbiter-0 at 2"],
])("on %s, starts %s", async (version, expected) => {
  expect(await startsOf(new Cluster({ shape: "arbiter", version }), "arbiter")).toEqual([expected]);
});

it("picks a degraded node in its turn, and leaves it a slot", async () => {
  const cluster = new Cluster();
  cluster.pool("worker").spec.maxUnavailable = 2;
  cluster.node("worker-0").metadata.annotations[mco("state")] = "Degraded";
  expect(await startsOf(cluster, "worker")).toEqual(["worker-0 at 0", "worker-1 at 1", "worker-2 at 2"]);
});

it("drains five nodes at once, while those picked beyond them still take pods", async () => {
  const cluster = new Cluster({ workers: 8 });
  cluster.pool("worker").spec.maxUnavailable = 7;
  cluster.addApp("shop/web", ["worker-0"]);
  const { pools } = await planFor(cluster);
  const stops = pools.flatMap(({ order }) =>
    order.filter(({ moves }) => moves.some(({ pod }) => pod === "shop/web-0")),
  );
  // A master has the first of the five workers, so worker-4 is the first to wait.
  expect(stops.slice(0, 2).map(({ node }) => node)).toEqual(["worker-0", "worker-4"]);
});

it.each([
  ["is younger than the next node", false, []],
  ["is tied with the next node", true, ["worker"]],
])("when a node that cannot drain %s", async (_, isTied, paused) => {
  const cluster = rolling();
  cluster.addApp("shop/db", ["worker-2"], { budget: { minAvailable: 1 } });
  if (isTied) cluster.node("worker-2").metadata.creationTimestamp = cluster.node("worker-1").metadata.creationTimestamp;
  expect(await guarding(cluster).pass(2)).toEqual(paused);
});
