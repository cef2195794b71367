// Each hazard in a running upgrade: the pause, the mending, and the rest of the upgrade.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { GB, kubelet } from "../fixtures/objects.ts";
import { beforeUpgrade, budgetFor, expectFinished, gate, startStandIns, workload } from "../fixtures/upgrade.ts";
import { sharedLabs } from "../fixtures/watched-lab.ts";
import { describeLab, kubeletAnnotation } from "./lab.ts";
import { podPath } from "./stand-ins/kinds.ts";

describeLab("--auto-pause in a running upgrade", () => {
  const labWith = sharedLabs(3, { controllers: true });

  /** `held` stays in its reboot until `release`, so that the pool cannot outrun the guard on a slow machine. */
  async function begin(context, cluster, { held, args = [], damage = () => undefined }) {
    const lab = await labWith(context, cluster);
    const { open, opened } = gate();
    const upgrade = await startStandIns(lab, {
      onNodeBack: async (node) => {
        if (node === held) await opened;
        return damage(node);
      },
    });
    const watcher = lab.watch(["--auto-pause", "--grace", "2s", ...args]);
    await watcher.sees("started");
    await upgrade.request();
    await upgrade.reaches("down", held);
    return { lab, upgrade, watcher, release: open };
  }

  /** The node in flight finishes, and although its slot is then free, no other is picked. */
  async function expectHalt({ lab, upgrade, watcher, release }, picked) {
    const { pool } = await watcher.sees("paused");
    release();
    await upgrade.reaches("done", picked.at(-1));
    await sleep(1000);
    expect(upgrade.nodesAt("picked", pool)).toEqual(picked);
    expect(await lab.pauseHistory(pool)).toEqual(["paused+note"]);
  }

  async function expectRecovery({ lab, watcher }, pool, cause) {
    await expectFinished(lab, watcher);
    expect(watcher.actions()).toEqual([`paused ${pool} ${cause}`, `resumed ${pool} ${cause}`]);
    for (const { metadata } of lab.cluster.all("MachineConfigPool"))
      expect(await lab.pauseHistory(metadata.name)).toEqual(metadata.name === pool ? ["paused+note", "running"] : []);
  }

  it.concurrent("stops an OS image that crashes pods from spreading", async (context) => {
    const cluster = beforeUpgrade({ workers: 5 });
    cluster.add(workload("DaemonSet", "shop/agent"));
    const run = await begin(context, cluster, { held: "worker-1" });
    const { lab } = run;
    const agent = lab.view.pods.all().find(({ spec }) => spec.nodeName === "worker-0");
    const make = (wish) =>
      lab.request("PATCH", podPath(agent), { metadata: { annotations: { [kubeletAnnotation]: wish } } });
    await make("unready");
    // Just after a reboot, crashes are normal.
    await sleep(4000);
    expect(run.watcher.actions()).toEqual([]);
    await lab.setCondition(cluster.node("worker-0"), "Ready", "True", 21);
    await expectHalt(run, ["worker-0", "worker-1"]);
    await make(null);
    await expectRecovery(run, "worker", "pods-crashing worker-0");
  });

  it.concurrent("stops an OS image that fills disks, in a pool with slots to spare", async (context) => {
    const cluster = beforeUpgrade({ workers: 5 });
    cluster.pool("worker").spec.maxUnavailable = 2;
    const damage = (node) => (node === "worker-0" ? { conditions: { DiskPressure: "True" } } : undefined);
    const run = await begin(context, cluster, { held: "worker-1", damage });
    await expectHalt(run, ["worker-0", "worker-1"]);
    await run.lab.setCondition(cluster.node("worker-0"), "DiskPressure", "False");
    await expectRecovery(run, "worker", "disk-pressure worker-0");
  });

  it.concurrent("pauses before a drain that could never finish", async (context) => {
    const cluster = beforeUpgrade();
    const nodeSelector = { "kubernetes.io/hostname": "worker-1" };
    cluster.add(workload("StatefulSet", "shop/db", { replicas: 1 }, { nodeSelector }));
    const budget = cluster.add(budgetFor("shop/db", { minAvailable: 1 }));
    const run = await begin(context, cluster, { held: "worker-0" });
    await expectHalt(run, ["worker-0"]);
    expect((await run.watcher.sees("paused")).message).toContain("PDB shop/db holds shop/db-0");
    await run.lab.remove(budget);
    await expectRecovery(run, "worker", "drain-stuck worker-1");
  });

  it.concurrent("pauses before a node that lacks room, but not one whose drain makes room", async (context) => {
    const cluster = beforeUpgrade();
    const full = { capacity: 100 * GB, used: 83 * GB, images: 1 * GB };
    cluster.kubelets["worker-0"] = kubelet("worker-0", { ...full, pods: { "shop/cache": 40 * GB } });
    cluster.kubelets["worker-1"] = kubelet("worker-1", full);
    cluster.addPod("shop/cache", "worker-0");
    const lab = await labWith(context, cluster);
    const { open, opened } = gate();
    const upgrade = await startStandIns(lab, {
      onStage: (stage) => stage === "network" && sleep(4000),
      onNodeBack: (node) => (node === "worker-0" ? opened : undefined),
    });
    const run = { lab, upgrade, watcher: lab.watch(["--auto-pause", "--grace", "2s"]), release: open };
    await run.watcher.sees("started");
    await upgrade.request();
    await expectHalt(run, ["worker-0"]);
    // The hazard outlasts the control plane's update, as it does for most workers.
    await lab.waitFor(
      "Completed",
      async () => (await lab.get(cluster.version)).status.history[0].state === "Completed",
    );
    await sleep(4000);
    expect(run.watcher.all("cleared").map(({ finding }) => finding.code)).not.toContain("watch/hazard");
    expect(await lab.pauseHistory()).toEqual(["paused+note"]);
    lab.kubelets.serve(cluster.node("worker-1").status.addresses[0].address, kubelet("worker-1"));
    await expectRecovery(run, "worker", "disk-short worker-1");
  });

  it.concurrent("pauses only the custom pool whose updated node is NotReady", async (context) => {
    const cluster = beforeUpgrade({ workers: 2 });
    cluster.addPool("infra");
    for (const name of ["infra-0", "infra-1", "infra-2"])
      cluster.addNode(name, "infra", { "node-role.kubernetes.io/worker": "" });
    const run = await begin(context, cluster, { held: "infra-1" });
    await run.lab.setCondition(cluster.node("infra-0"), "Ready", "False");
    await expectHalt(run, ["infra-0", "infra-1"]);
    await run.lab.setCondition(cluster.node("infra-0"), "Ready", "True");
    await expectRecovery(run, "infra", "not-ready infra-0");
  });

  it.concurrent("pauses for a node that overstays its reboot", async (context) => {
    const cluster = beforeUpgrade();
    const run = await begin(context, cluster, { held: "worker-0", args: ["--reboot-allowance", "10m"] });
    await run.lab.setCondition(cluster.node("worker-0"), "Ready", "Unknown", 11);
    await run.watcher.sees("paused");
    run.release();
    await expectRecovery(run, "worker", "reboot-overdue worker-0");
  });

  it.concurrent("pauses for a lost etcd member when asked to", async (context) => {
    const cluster = beforeUpgrade();
    const run = await begin(context, cluster, { held: "worker-0", args: ["--pause-on", "etcd"] });
    await run.upgrade.reaches("done", "master-2");
    // Too long after its reboot to be still settling.
    await run.lab.setCondition(cluster.node("master-0"), "Ready", "True", 15);
    run.upgrade.etcd.broken.add("master-0");
    await expectHalt(run, ["worker-0"]);
    run.upgrade.etcd.broken.clear();
    await expectRecovery(run, "worker", "etcd");
  });
});
