import { expect, it } from "vitest";
import { checks } from "../../checks/index.ts";
import { report, viewOf } from "../../src/engine/runner.ts";
import { defaultSettings } from "../../src/engine/settings.ts";
import { planOf } from "../../src/rehearsal/plan.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { snapshotOf } from "../fixtures/judge.ts";

const leftOut = new Map([["payload", "--skip"]]);
const question = { checks, leftOut, target: {}, settings: defaultSettings, clusterFlags: [] };

it.each([
  ["no stall at a budget whose pods were partly read", 2, "db-0", []],
  ["the stall at a budget whose pods were all read", 3, "none", ["shop/db"]],
])("a plan from a short list of pods has %s", async (_, minAvailable, lost, expected) => {
  const cluster = new Cluster();
  cluster.addApp("shop/db", ["worker-0", "worker-1", "worker-2"], { budget: { minAvailable } });
  const snapshot = await snapshotOf(cluster);
  const { pods } = snapshot.inputs;
  const items = pods.items.filter(({ metadata }) => metadata.name !== lost);
  snapshot.inputs.pods = { ...pods, items, shortfall: { reason: "some are lacking", remedy: "" } };
  const view = viewOf(snapshot, question);
  const { pools } = planOf(report(view, question), view.inputs, view.context);
  const stalls = pools.flatMap(({ order }) => order.flatMap(({ stalledBy }) => stalledBy));
  expect([...new Set(stalls)]).toEqual(expected);
});
