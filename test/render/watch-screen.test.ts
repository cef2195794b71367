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
