import { expect, it } from "vitest";
import { comparedWith } from "../../src/engine/baseline.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { report } from "../fixtures/judge.ts";

it("calls nothing gone that a blocker kept its check from looking at", async () => {
  const cluster = new Cluster();
  cluster.node("worker-1").spec.unschedulable = true;
  const earlier = await report(cluster);
  cluster.pool("worker").spec.maxUnavailable = "many";
  const { gone, unchecked } = comparedWith(earlier, await report(cluster)).baseline;
  expect([gone, unchecked.map(({ code }) => code)]).toEqual([[], ["pools/no-capacity"]]);
});
