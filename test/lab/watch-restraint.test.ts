// What the guard reports and leaves alone. The update stands still, so each state lasts as long as a test likes.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { clusterOffering, disconnect } from "../fixtures/live.ts";
import { midUpgrade, underPressure } from "../fixtures/mid-upgrade.ts";
import { mco, mirrorSet } from "../fixtures/objects.ts";
import { sharedLabs } from "../fixtures/watched-lab.ts";
import { describeLab } from "./lab.ts";
import { startRegistry } from "./registry.ts";

const guarding = ["--auto-pause", "--grace", "1s"];
/** Several holding times. */
const quietMs = 3000;

const harmless = {
  "a budget that is only unhealthy now": [
    /^drains\//,
    (cluster) => {
      const { pods } = cluster.addApp("shop/db", ["worker-0", "worker-1", "worker-2"], {
        budget: { maxUnavailable: 1 },
      });
      cluster.breakPod(pods[2], { minutes: 60, waiting: "CrashLoopBackOff" });
    },
  ],
  "a drain that is already stuck": [
    /^drains\//,
    (cluster) => {
      cluster.addApp("shop/db", ["worker-1"], { budget: { minAvailable: 1 } });
      cluster.advance("worker-1", "draining");
    },
  ],
  "a degraded node": [
    /degraded/,
    (cluster) => {
      cluster.advance("worker-1", "draining").metadata.annotations[mco("state")] = "Degraded";
    },
  ],
  "a cordon that uses up the pool's slot": [
    /^pools\/no-capacity/,
    (cluster) => {
      cluster.node("worker-2").spec.unschedulable = true;
    },
  ],
  "a lost etcd member and a degraded operator": [
    /^quorum\/member-down/,
    (cluster) => {
      const message = "2 of 3 members are available, master-1 is unhealthy";
      cluster.set(cluster.get("Etcd", "cluster"), "EtcdMembersAvailable", "True", { message });
      cluster.set(cluster.operator("ingress"), "Degraded", "True", { minutes: 60 });
    },
  ],
  "a hazard on a master": [
    /^watch\/hazard/,
    (cluster) => {
      const master = cluster.addNode("master-3", "master");
      cluster.pool("master").status.configuration.name = master.metadata.annotations[mco("currentConfig")];
      cluster.set(cluster.pool("master"), "Updated", "False", { minutes: 5 });
      cluster.set(cluster.node("master-0"), "DiskPressure", "True");
    },
  ],
  "a hazard in a pool with no node left to pick": [
    /^watch\/hazard/,
    (cluster) => {
      cluster.advance("worker-1", "done");
      cluster.advance("worker-2", "rebooting");
      cluster.set(cluster.node("worker-0"), "DiskPressure", "True");
    },
  ],
};

describeLab("the guard's restraint", () => {
  const labWith = sharedLabs(2);

  it.concurrent.for(Object.keys(harmless))("reports %s, and does not pause", async (name, context) => {
    const [code, spoil] = harmless[name];
    const cluster = midUpgrade();
    spoil(cluster);
    const lab = await labWith(context, cluster);
    const watcher = lab.watch(guarding);
    await watcher.sees("finding", ({ finding }) => code.test(finding.code));
    await sleep(quietMs);
    expect(await watcher.stop("SIGTERM")).toMatchObject({ code: 143, result: "interrupted", actions: [] });
    expect([await lab.pauseHistory("worker"), await lab.pauseHistory("master")]).toEqual([[], []]);
  });

  it.concurrent("only says that it would pause, without --auto-pause", async (context) => {
    const lab = await labWith(context, underPressure());
    const watcher = lab.watch(["--grace", "1s"]);
    await watcher.sees("would-pause");
    await sleep(1000);
    expect(await watcher.stop("SIGINT")).toMatchObject({ code: 130, heldPools: [] });
    expect(watcher.actions()).toEqual(["would-pause worker disk-pressure worker-0"]);
    expect(new Set(lab.requests().map(({ verb }) => verb))).toEqual(new Set(["get", "list", "watch"]));
  });

  it.concurrent("pauses every worker and custom pool for --pause-on operators", async (context) => {
    const cluster = midUpgrade();
    cluster.addPool("infra");
    cluster.addNode("infra-0", "infra");
    cluster.set(cluster.operator("ingress"), "Degraded", "True");
    const lab = await labWith(context, cluster);
    const watcher = lab.watch([...guarding, "--pause-on", "operators"]);
    await watcher.until("two pauses", () => watcher.all("paused").length === 2);
    await lab.setCondition(cluster.operator("ingress"), "Degraded", "False");
    await watcher.until("two resumes", () => watcher.all("resumed").length === 2);
    for (const pool of ["worker", "infra"]) expect(await lab.pauseHistory(pool)).toEqual(["paused+note", "running"]);
    expect(await lab.pauseHistory("master")).toEqual([]);
  });

  it.concurrent("does not take a deleted node for a recovered one, and tells of a new config", async (context) => {
    const cluster = underPressure();
    const lab = await labWith(context, cluster);
    const watcher = lab.watch(guarding);
    await watcher.sees("paused");
    await lab.remove(cluster.node("worker-0"));
    await watcher.finds("watch/pause-needs-a-person");
    await lab.apply(cluster.set(cluster.node("worker-0"), "DiskPressure", "False"));
    await sleep(quietMs);
    await lab.patch(cluster.pool("worker"), { spec: { configuration: { name: "rendered-worker-fixed" } } });
    await watcher.finds("watch/pause-holds-new-config");
    expect(await lab.pauseHistory()).toEqual(["paused+note"]);
  });

  it.concurrent("names a requested release that the mirror lacks", async (context) => {
    const [source, mirror] = await Promise.all([startRegistry(), startRegistry()]);
    for (const registry of [source, mirror]) context.onTestFinished(registry.stop);
    const release = await source.pushRelease("ocp/release", { version: "4.18.10", previous: ["4.18.9"] });
    const cluster = disconnect(clusterOffering(release, [source, mirror]));
    cluster.add(mirrorSet(`${source.host}/ocp/release`, [`${mirror.host}/openshift/release-images`]));
    const lab = await labWith(context, cluster);
    const watcher = lab.watch(guarding);
    await watcher.sees("started");
    await lab.patch(cluster.version, { spec: { desiredUpdate: { image: release.image } } });
    const { finding } = await watcher.sees("finding", (event) => event.finding.code.startsWith("payload/"));
    expect(finding.severity).toBe("blocker");
    expect(finding.message).toContain(`${mirror.host}/openshift/release-images does not have it`);
  });

  it.concurrent("names the pod and the budget that hold a drain", async (context) => {
    const cluster = midUpgrade();
    const { pods } = cluster.addApp("shop/db", ["worker-0", "worker-1"], { budget: { maxUnavailable: 1 } });
    cluster.breakPod(pods[0], { minutes: 1 });
    cluster.advance("worker-1", "draining");
    const lab = await labWith(context, cluster);
    const { message } = await lab.watch().finds("watch/drain-held");
    expect(message).toContain("worker-1 waits for shop/db-1: PDB shop/db");
  });
});
