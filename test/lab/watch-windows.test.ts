// --until, on a pool that the stand-in operator rolls.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { killedInWrite, rollWorkers, workersToRoll } from "../fixtures/rolling-workers.ts";
import { gate } from "../fixtures/upgrade.ts";
import { minutesAgo, pausedNote, sharedLabs } from "../fixtures/watched-lab.ts";
import { describeLab } from "./lab.ts";
import { poolPath } from "./stand-ins/kinds.ts";

const guarding = ["--auto-pause", "--grace", "1s"];

describeLab("a maintenance window", () => {
  const labWith = sharedLabs(2);

  it.concurrent("spreads a rollout over three, with no node in flight at any close", async (context) => {
    const lab = await labWith(context, workersToRoll(12));
    const open = (length) => lab.watch([...guarding, "--until", length]);
    // The lab's nodes take seconds, which only a measurement can say.
    const window = { until: minutesAgo(60), nodeSeconds: 7 };
    const record = { formatVersion: 2, time: minutesAgo(70), causes: [], window, from: "", to: "" };
    const paused = { metadata: { annotations: { [pausedNote]: JSON.stringify(record) } }, spec: { paused: true } };
    await lab.view.pools.write("PATCH", `${poolPath("worker")}?fieldManager=upgrade-preflight`, paused);
    const rollout = rollWorkers(lab, { timings: { rebootMs: 4000 } });
    // A duration counts from the process's start, which takes a while on a busy machine.
    const spawnedAt = Date.now();
    const trial = lab.watch();
    await trial.sees("started");
    const length = `${Date.now() - spawnedAt + 17_000}ms`;
    await trial.stop();
    for (const _ of ["first", "second"]) {
      const watcher = open(length);
      const closesAt = Date.parse((await watcher.sees("started")).until);
      const end = await watcher.ends();
      expect(end).toMatchObject({ code: 4, result: "window-closed", heldPools: ["worker"] });
      await sleep(Math.max(0, closesAt - Date.now()));
      const done = rollout.at("done");
      expect(done).toHaveLength(rollout.at("picked").length);
      expect(done.filter(({ time }) => time > closesAt)).toEqual([]);
      expect(end.nodesLeft.at(-1)).toMatchObject({ pool: "worker", done: done.length, inFlight: [] });
      expect(watcher.actions().at(-1)).toBe("paused worker");
      expect(watcher.all("paused")[0].adopted).toBe(true);
    }
    expect(rollout.at("done").length).toBeGreaterThan(1);
    const { checks } = await lab.judge(["--only", "pools"]);
    const messages = checks.flatMap(({ findings }) => findings.map(({ message }) => message));
    expect(messages).toEqual([expect.stringContaining("for the maintenance window ending at")]);

    await rollout.stop();
    rollWorkers(lab);
    expect(await open("10m").ends()).toMatchObject({ code: 0, result: "finished", heldPools: [] });
    expect((await lab.pool()).spec.paused).toBe(false);
  });

  it.concurrent("is kept by two guards, across kill -9, and beside a person's pause", async (context) => {
    const lab = await labWith(context, workersToRoll(3));
    const gates = [];
    const rollout = rollWorkers(lab, { onNodeBack: () => new Promise((resolve) => gates.push(resolve)) });
    await lab.waitFor("the first reboot", () => gates.length === 1);
    const tonight = [...guarding, "--node-minutes", "15", "--until", new Date(Date.now() + 600_000).toISOString()];
    const guards = [lab.watch(tonight), lab.watch(tonight)];
    const pauses = await Promise.all(guards.map((guard) => guard.sees("paused")));
    expect(pauses.map(({ adopted }) => adopted).sort()).toEqual([false, true]);
    await Promise.all(guards.map((guard) => guard.stop()));
    gates[0]();
    await lab.waitFor("the first node", () => rollout.at("done").length === 1);
    expect(await lab.watch(tonight).ends()).toMatchObject({ code: 4, result: "window-closed" });

    expect(await lab.preflight(["pause", "worker", "--reason", "freeze"])).toMatchObject({ code: 0 });
    const tomorrow = lab.watch([...guarding, "--until", "4h", "--pool", "worker"]);
    await tomorrow.sees("progress");
    expect(await lab.preflight(["resume"])).toMatchObject({ code: 0, stdout: expect.stringContaining("stays paused") });
    expect([(await lab.pool()).spec.paused, rollout.at("picked").length]).toEqual([true, 1]);
    expect(await lab.preflight(["resume", "worker"])).toMatchObject({ code: 0 });
    await lab.waitFor("the second reboot", () => gates.length === 2);
    gates[1]();
  });

  it.concurrent("survives kill -9 in the pause and in the resume, and goes on at the cluster's own pace", async (context) => {
    const cluster = workersToRoll(3);
    cluster.set(cluster.pool("worker"), "Updated", "False", { minutes: 0 });
    const lab = await labWith(context, cluster);
    const [first, second] = [gate(), gate()];
    const rollout = rollWorkers(lab, { onNodeBack: () => (rollout.at("done").length === 0 ? first : second).opened });
    await lab.waitFor("the first node", () => rollout.at("picked").length === 1);
    // With nothing measured yet, no node fits in these ten minutes.
    const tonight = [...guarding, "--until", new Date(Date.now() + 600_000).toISOString()];
    await killedInWrite(lab, tonight, "reset");
    expect(await lab.pauseHistory()).toEqual([]);
    await killedInWrite(lab, tonight, "unanswered");
    await lab.waitFor("the pause", async () => (await lab.pool()).spec.paused);
    first.open();
    await lab.waitFor("its return", () => rollout.at("done").length === 1);

    await killedInWrite(lab, tonight, "reset");
    expect(rollout.at("picked")).toHaveLength(1);
    await killedInWrite(lab, tonight, "unanswered");
    await lab.waitFor("the second node", () => rollout.at("picked").length === 2);
    const successor = lab.watch([...tonight, "--node-minutes", "0.5"]);
    await successor.sees("progress");
    second.open();
    expect(await successor.ends()).toMatchObject({ code: 0, actions: [] });
    expect(await lab.pauseHistory()).toEqual(["paused+note", "running"]);
  });

  it.concurrent("pause writes to no pool unless it can to all", async (context) => {
    const cluster = workersToRoll(2);
    cluster.addPool("infra");
    cluster.pool("infra").spec.paused = true;
    const lab = await labWith(context, cluster);
    const { code, stdout } = await lab.preflight(["pause", "worker", "infra", "-o", "json"]);
    expect([code, JSON.parse(stdout).pools.map(({ result }) => result)]).toEqual([
      1,
      ["paused-by-others", "not-tried"],
    ]);
    expect(await lab.preflight(["pause", "worker", "wroker"])).toMatchObject({ code: 1 });
    expect(await lab.pauseHistory()).toEqual([]);
  });
});
