// --soak, on a pool that the stand-in operator rolls.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { killedInWrite, rollWorkers, workersToRoll } from "../fixtures/rolling-workers.ts";
import { beforeUpgrade, expectFinished, gate, startStandIns, workload } from "../fixtures/upgrade.ts";
import { sharedLabs } from "../fixtures/watched-lab.ts";
import { describeLab } from "./lab.ts";

const soakMs = 3000;
const guarding = ["--auto-pause", "--grace", "1s", "--soak", "3s"];

/** A real reboot takes minutes, so the guard always has time to pause. */
const paused = (lab) => lab.waitFor("the pause", async () => (await lab.pool()).spec.paused, 120_000);

describeLab("a soak", () => {
  const withControllers = sharedLabs(1, { controllers: true });
  const labWith = sharedLabs(2);

  it.concurrent("passes once under two guards, from the request to exit 0", async (context) => {
    const cluster = beforeUpgrade();
    cluster.add(workload("DaemonSet", "shop/agent"));
    const lab = await withControllers(context, cluster);
    const backAt = [];
    const upgrade = await startStandIns(lab, {
      async onNodeBack(node) {
        if (!node.startsWith("worker")) return;
        if (backAt.length === 0) await Promise.all(guards.map((guard) => guard.sees("paused")));
        backAt.push(Date.now());
      },
    });
    const guards = [lab.watch(guarding), lab.watch(guarding)];
    await Promise.all(guards.map((guard) => guard.sees("started")));
    await upgrade.request();
    for (const guard of guards) {
      await expectFinished(lab, guard);
      expect(guard.actions()).toEqual(["paused worker", "resumed worker"]);
      expect(guard.alarms()).toEqual([]);
    }
    expect(backAt[1] - backAt[0]).toBeGreaterThan(soakMs);
    expect(await lab.pauseHistory()).toEqual(["paused+note", "running"]);
  });

  it.concurrent("catches a bad node before a second batch starts", async (context) => {
    const cluster = workersToRoll(5);
    cluster.pool("worker").spec.maxUnavailable = 2;
    const lab = await labWith(context, cluster);
    const watcher = lab.watch(guarding);
    await watcher.sees("started");
    const rollout = rollWorkers(lab, {
      async onNodeBack(node) {
        await paused(lab);
        return node === rollout.at("picked")[0].node ? { conditions: { DiskPressure: "True" } } : undefined;
      },
    });
    await watcher.sees("pause-changed", ({ causes }) => causes.join() === "hazard,soak");
    await watcher.finds("watch/soak-failing");
    await sleep(soakMs + 1000);
    expect(rollout.at("picked")).toHaveLength(2);
    expect(watcher.all("resumed")).toEqual([]);

    await lab.setCondition(cluster.node(rollout.at("picked")[0].node), "DiskPressure", "False");
    await watcher.sees("resumed");
  });

  it.concurrent("survives kill -9 at each stage", async (context) => {
    const lab = await labWith(context, workersToRoll(3));
    const back = gate();
    const last = gate();
    const rollout = rollWorkers(lab, { onNodeBack: () => (rollout.at("done").length === 0 ? back : last).opened });
    await killedInWrite(lab, guarding, "reset");
    expect(await lab.pauseHistory()).toEqual([]);
    await killedInWrite(lab, guarding, "unanswered");
    await paused(lab);

    const soaking = lab.watch(guarding);
    expect(await soaking.sees("paused")).toMatchObject({ adopted: true, causes: ["soak"] });
    back.open();
    await soaking.sees("progress", ({ pools }) => pools.at(-1).done === 1);
    await soaking.stop();
    await killedInWrite(lab, guarding, "reset");
    expect(rollout.at("picked")).toHaveLength(1);
    await killedInWrite(lab, guarding, "unanswered");
    await lab.waitFor("the second node", () => rollout.at("picked").length === 2);

    const successor = lab.watch(guarding);
    await successor.sees("progress");
    last.open();
    expect(await successor.ends()).toMatchObject({ code: 0, actions: [] });
    expect(await lab.pauseHistory()).toEqual(["paused+note", "running"]);
  });
});
