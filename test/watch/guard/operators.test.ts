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
  cluster.breakPod(cleaner.pods[0], { minutes: 50 });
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

it("pauses for a controller that has long been crashing, and resumes only once it runs", async () => {
  const cluster = rolling();
  const [pod] = addKafka(cluster).cleaner.pods;
  const healthy = structuredClone(pod.status);
  const crash = (minutes) => {
    cluster.breakPod(pod, { minutes, waiting: "CrashLoopBackOff" }).status.containerStatuses[0].restartCount = 9;
  };
  crash(600);
  const watch = guarding(cluster);
  expect(await watch.pass(2)).toEqual(["worker"]);
  crash(1);
  expect(await watch.pass(3)).toEqual(["worker"]);
  pod.status = healthy;
  expect(await watch.pass(2)).toEqual([]);
});

it("does not pause for a long-refused drain whose finding is waived", async () => {
  const cluster = rolling();
  addStore(cluster, "worker-1");
  drainFor(cluster, "worker-1", 40);
  expect(await guarding(cluster, { waived: ["drains/budget-allows-none"] }).pass(2)).toEqual([]);
  expect(await guarding(cluster).pass(2)).toEqual(["worker"]);
});
