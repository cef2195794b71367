// What the guard does about budgets that operators manage.
import { expect, it } from "vitest";
import { guarding, rolling } from "../../fixtures/guarded.ts";
import { addGuardedVm, addKafka, addStore, drainFor } from "../../fixtures/operators.ts";

it("pauses for an unknown operator's budget only once it has refused a drain for long", async () => {
  const cluster = rolling();
  const { budget } = addStore(cluster, "worker-1");
  const watch = guarding(cluster);
  expect(await watch.pass(5)).toEqual([]);
  drainFor(cluster, "worker-1", 25);
  expect(await watch.pass(4)).toEqual([]);
  expect(await watch.pass(3)).toEqual(["worker"]);
  expect(watch.of("paused")).toMatchObject([{ hazard: "drain-stuck" }]);

  const later = guarding(cluster);
  expect(await later.pass(3)).toEqual(["worker"]);
  cluster.remove(budget);
  expect(await later.pass(2)).toEqual([]);
});

it("pauses for a controller that is gone, and not for one that may recover", async () => {
  const cluster = rolling();
  const { cleaner } = addKafka(cluster);
  cluster.breakPod(cleaner.pods[0]);
  const watch = guarding(cluster);
  expect(await watch.pass(3)).toEqual([]);
  cluster.remove(...Object.values(cleaner).flat());
  expect(await watch.pass(2)).toEqual(["worker"]);
});

it.each([
  ["LiveMigrate", []],
  ["None", ["worker"]],
])("a user's closed budget over a machine whose strategy is %s pauses %j", async (strategy, paused) => {
  const cluster = rolling();
  addGuardedVm(cluster, strategy).budget.metadata.name = "mine";
  expect(await guarding(cluster).pass(2)).toEqual(paused);
});
