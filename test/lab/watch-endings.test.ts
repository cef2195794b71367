// How a watch ends. Exit 0 must never come early.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { midUpgrade } from "../fixtures/mid-upgrade.ts";
import { minutesAgo, sharedLabs } from "../fixtures/watched-lab.ts";
import { describeLab } from "./lab.ts";
import { startClusterVersionOperator } from "./stand-ins/cluster-version.ts";
import { startMachineConfigOperator } from "./stand-ins/machine-config.ts";

const grace = ["--grace", "1s"];
/** Several times the grace. */
const quietMs = 3000;

/** The cluster reached 4.18.10 `minutes` ago, whatever its workers have done. */
function completed(minutes, { workersDone = true } = {}) {
  const cluster = midUpgrade();
  const { history } = cluster.version.status;
  Object.assign(history[0], {
    state: "Completed",
    startedTime: cluster.ago(minutes + 60),
    completionTime: cluster.ago(minutes),
  });
  cluster.set(cluster.version, "Progressing", "False", { minutes });
  for (const operator of cluster.all("ClusterOperator")) {
    operator.status.versions[0].version = "4.18.10";
    cluster.set(operator, "Progressing", "False", { minutes });
  }
  if (workersDone) for (const name of ["worker-1", "worker-2"]) cluster.advance(name, "done");
  for (const name of workersDone ? ["master", "worker"] : ["master"]) {
    cluster.pool(name).status.configuration.name = `rendered-${name}-new`;
    cluster.set(cluster.pool(name), "Updated", "True", { minutes });
  }
  return cluster;
}

async function expectStillWatching(watcher) {
  await watcher.sees("started");
  await sleep(quietMs);
  expect(watcher.all("finished")).toEqual([]);
}

describeLab("the end of a watch", () => {
  const labWith = sharedLabs(2);

  it.concurrent("is exit 0, with no quiet time, for a named target that was reached long ago", async (context) => {
    const lab = await labWith(context, completed(60));
    expect(await lab.watch(["--to", "4.18.10"]).ends()).toMatchObject({ code: 0, result: "finished" });
  });

  it.concurrent("is exit 5, never success, while the old version is merely Completed", async (context) => {
    const lab = await labWith(context, new Cluster({ now: Date.now() }));
    const watchers = [[], ["--to", "4.18.10"]].map((target) => lab.watch([...target, ...grace]));
    const timed = lab.watch([...grace, "--timeout", "3s"]);
    await Promise.all(watchers.map(expectStillWatching));
    expect(await timed.ends()).toMatchObject({ code: 5, exitCode: 5, result: "timed-out" });
  });

  it.concurrent("waits for the workers after Completed, and then for a degraded operator", async (context) => {
    const cluster = completed(1, { workersDone: false });
    cluster.set(cluster.operator("ingress"), "Degraded", "True", { minutes: 1 });
    const lab = await labWith(context, cluster);
    const watcher = lab.watch(grace);
    expect(await watcher.sees("progress")).toMatchObject({ phase: "nodes", target: null });
    startMachineConfigOperator(lab.view);
    await watcher.sees("progress", ({ phase }) => phase === "settling");
    await expectStillWatching(watcher);
    await lab.setCondition(cluster.operator("ingress"), "Degraded", "False");
    expect(await watcher.ends()).toMatchObject({ code: 0, result: "finished" });
  });

  it.concurrent("excuses a pool that others had paused, unless --pool names it", async (context) => {
    const cluster = completed(60, { workersDone: false });
    cluster.pool("worker").spec.paused = true;
    const lab = await labWith(context, cluster);
    const named = lab.watch(["--to", "4.18.10", "--pool", "worker", "--auto-pause", ...grace]);
    expect(await lab.watch(["--to", "4.18.10", ...grace]).ends()).toMatchObject({ code: 0, excusedPools: ["worker"] });
    await expectStillWatching(named);
    expect((await lab.pool()).spec.paused).toBe(true);
    startMachineConfigOperator(lab.view);
    await lab.patch(cluster.pool("worker"), { spec: { paused: false } });
    expect(await named.ends()).toMatchObject({ code: 0, excusedPools: [] });
    expect((await lab.pool()).status.updatedMachineCount).toBe(3);
  });

  it.concurrent("is exit 2 for a cluster that is unhealthy 30 minutes after its last node", async (context) => {
    const cluster = completed(31);
    cluster.set(cluster.operator("ingress"), "Available", "False", { minutes: 35 });
    const lab = await labWith(context, cluster);
    const end = await lab.watch(["--to", "4.18.10"]).ends();
    expect(end).toMatchObject({ code: 2, result: "unhealthy" });
    expect(end.message).toContain("operator ingress is unavailable");
  });

  it.concurrent("is exit 2 for a request refused for 10 minutes, but not for a fresh refusal", async (context) => {
    const lab = await labWith(context, new Cluster({ now: Date.now() }));
    let refusal = { reason: "RetrievePayload", message: "The update cannot be verified" };
    startClusterVersionOperator(lab.view, { refusal: () => refusal });
    const early = lab.watch(grace);
    await early.sees("started");
    await lab.oc(["adm", "upgrade", "--to", "4.18.10"]);
    expect((await early.finds("cluster-version/request-refused")).message).toContain("cannot be verified");
    await expectStillWatching(early);

    refusal = { ...refusal, lastTransitionTime: minutesAgo(11) };
    await lab.waitFor("the older date", async () =>
      JSON.stringify(await lab.get(lab.cluster.version)).includes(refusal.lastTransitionTime),
    );
    const end = await lab.watch().ends();
    expect(end).toMatchObject({ code: 2, result: "refused" });
    expect(end.message).toContain("oc adm upgrade --clear");
  });
});
