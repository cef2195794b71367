import { expect, it } from "vitest";
import { checks } from "../../../checks/index.ts";
import { stillProbing } from "../../../src/cluster/inputs/payload.ts";
import { unread } from "../../../src/cluster/reading.ts";
import { defaultSettings } from "../../../src/engine/settings.ts";
import { Guard } from "../../../src/watch/guard/guard.ts";
import { guarding, rolling } from "../../fixtures/guarded.ts";
import { snapshotOf } from "../../fixtures/judge.ts";

it.each([
  [stillProbing, []],
  [{ reason: "the probe failed", remedy: "" }, ["payload"]],
])("an unread payload is news only once its probe is over: %j", async (shortfall, expected) => {
  const question = { checks, leftOut: new Map(), target: {}, settings: defaultSettings, clusterFlags: [] };
  const snapshot = await snapshotOf(rolling(), { target: { scope: "asked" } });
  snapshot.inputs.payload = unread("registry", shortfall);
  const { findings } = new Guard({ question, autoPause: false, pauseOn: [] }).see(snapshot);
  expect(findings.filter(({ code }) => code === "watch/input-unread").map(({ evidence }) => evidence.check)).toEqual(
    expected,
  );
});

it.each([true, false])("a hazard's fix is a pause by hand only if the guard will write none: %s", async (autoPause) => {
  const cluster = rolling();
  cluster.set(cluster.node("worker-0"), "DiskPressure", "True");
  const watch = guarding(cluster, { autoPause });
  await watch.pass();
  const { finding } = watch.events.find((event) => event.finding?.code === "watch/hazard");
  expect(finding.remedy.includes("oc patch machineconfigpool worker")).toBe(!autoPause);
});
