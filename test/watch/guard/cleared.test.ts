// "No longer so" must be true.
import { describe, expect, it } from "vitest";
import { complete, guarding, rolling, setPaused } from "../../fixtures/guarded.ts";

const closed = "drains/budget-allows-none";
const cleared = (watch) => watch.of("cleared").map(({ finding }) => finding.code);
const severityOf = (watch, code) => watch.guard.findings.open().find((finding) => finding.code === code)?.severity;

describe.each([
  ["during the update", () => {}],
  ["after the update is Completed", (cluster) => complete(cluster)],
])("a person's pause %s", (_, arrange) => {
  it.each([
    ["in flight", "draining", "blocker"],
    ["that is next", undefined, "warning"],
  ])("does not clear a stuck drain %s, and the fix does", async (_, step, severity) => {
    const cluster = rolling();
    arrange(cluster);
    const { budget } = cluster.addApp("shop/db", ["worker-1"], { budget: { minAvailable: 1 } });
    if (step) cluster.advance("worker-1", step);
    const watch = guarding(cluster, { autoPause: false });
    await watch.pass(1);
    setPaused(cluster.pool("worker"), true, "oc");
    await watch.pass(1);
    expect([cleared(watch), severityOf(watch, closed)]).toEqual([[], severity]);
    if (step) {
      const later = guarding(cluster);
      await later.pass();
      expect(severityOf(later, closed)).toBe("blocker");
    }
    cluster.remove(budget);
    await watch.pass(1);
    expect(cleared(watch)).toEqual(expect.arrayContaining([closed, step ? "watch/drain-held" : "watch/hazard"]));
  });
});

it("does not clear a finding while its check cannot see, and does once it can", async () => {
  const cluster = rolling();
  const { budget } = cluster.addApp("shop/db", ["worker-2"], { budget: { minAvailable: 1 } });
  const watch = guarding(cluster);
  await watch.pass();
  watch.unread = ["poddisruptionbudgets"];
  cluster.remove(budget);
  await watch.pass(1);
  expect(watch.codes()).toContain("watch/input-unread");
  expect(cleared(watch)).toEqual([]);
  watch.unread = [];
  await watch.pass(1);
  expect(cleared(watch)).toContain(closed);
});
