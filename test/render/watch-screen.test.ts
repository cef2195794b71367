import { expect, it } from "vitest";
import { renderScreen } from "../../src/render/text/watch-screen.ts";
import { guarding, rolling } from "../fixtures/guarded.ts";

it.each([
  [79, 24],
  [40, 12],
])("fits %i columns and %i rows, with the progress first", async (columns, rows) => {
  const cluster = rolling({ workers: 4 });
  cluster.advance("worker-1", "draining");
  cluster.set(cluster.node("worker-0"), "DiskPressure", "True", { message: "\u001b[2J" });
  const watch = guarding(cluster);
  await watch.pass(2);
  const screen = {
    progress: watch.guard.assessment.progress,
    open: watch.guard.findings.open(),
    actions: [],
    now: cluster.now,
  };
  const lines = renderScreen(screen, { colour: false, columns }, rows);
  expect(lines.length).toBeLessThanOrEqual(rows);
  expect(lines.filter((line) => line.length > columns && !line.trim().startsWith("oc "))).toEqual([]);
  expect(lines.join(" ").replace(/ +/g, " ")).toMatch(
    /worker █+░+ 1\/4 paused by guard.*time left.*worker-1 draining 2 min/,
  );
});

it("fits 80 by 24 with forty pools and two hundred findings, and shows the paused pool and a blocker", () => {
  const many = (length, make) => Array.from({ length }, (_, index) => make(index));
  const name = (index) => `ip-10-0-${index}-74.us-east-2.compute.internal`;
  const pools = many(40, (index) => ({
    name: `pool-${index}`,
    done: 1,
    total: 9,
    pausedBy: index === 33 ? "guard" : null,
  }));
  const screen = {
    started: {
      cluster: { name: "prod", version: "4.18.9" },
      autoPause: true,
      protectedPools: pools.map((one) => one.name),
    },
    progress: {
      phase: "workers",
      operators: { done: 33, total: 33 },
      pools,
      nodes: many(40, (index) => ({ name: name(index), step: "draining", since: "2026-03-02T09:00:00Z" })),
    },
    open: many(200, (index) => ({
      code: "watch/hazard",
      severity: index === 199 ? "blocker" : "warning",
      objects: [{ kind: "Node", name: name(index) }],
      message: "It is not well. ".repeat(50),
      remedy: "Look.",
      evidence: { index },
    })),
    actions: many(9, () => ({ time: "2026-03-02T09:00:00Z", type: "paused", message: "Paused. ".repeat(60) })),
    outage: { reason: "no route ".repeat(60), since: 0 },
    now: 60_000,
  };
  const lines = renderScreen(screen, { colour: false, columns: 79 }, 24);
  expect(lines.length).toBeLessThanOrEqual(24);
  expect(lines.filter((line) => line.length > 79)).toEqual([]);
  expect(lines.join("\n")).toMatch(/pool-33 .*paused by guard\n.*more pools.*blocker: ip-10-0-199-.*more findings$/s);
});
