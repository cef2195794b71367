// Each is named for its state, then its situation. Its golden output is the file of that name.
import { Cluster } from "../../fixtures/cluster.ts";
import { complete, setPaused } from "../../fixtures/guarded.ts";
import { mco, releaseOf } from "../../fixtures/objects.ts";
import { awaiting, cordon, pause, roll } from "../../fixtures/stalls.ts";

/** The version is Completed, one worker is done, and the next is at this step. */
export function workersRolling(step, minutes = 4, options = {}) {
  const cluster = roll(awaiting(["machine-config"], minutes + 90, options), "master", minutes + 60);
  complete(cluster);
  roll(cluster, "worker", minutes + 60, { "worker-0": minutes + 1 });
  if (step) cordon(cluster, "worker-1", step, minutes);
  return cluster;
}

function changed(cluster, change) {
  change(cluster);
  return cluster;
}

export const states = {
  idle: () => new Cluster(),
  "idle-with-a-blocker": () =>
    changed(new Cluster(), (c) => c.set(c.operator("ingress"), "Degraded", "True", { message: "no router is ready" })),
  "progressing-operators": () => awaiting(["network", "machine-config"], 12),
  "progressing-hosted": () => awaiting(["network"], 12, { shape: "hosted" }),
  "progressing-bare-metal": () =>
    changed(workersRolling("rebooting", 55), (c) => c.set(c.node("worker-1"), "Ready", "Unknown", { minutes: 40 })),
  "progressing-towards-a-budget": () =>
    changed(workersRolling("draining"), (c) => c.addApp("shop/db", ["worker-2"], { budget: { minAvailable: 1 } })),
  "progressing-requested": () =>
    changed(new Cluster(), (c) => Object.assign(c.version.spec, { desiredUpdate: releaseOf("4.18.10") })),
  "paused-by-hand": () => changed(workersRolling(undefined, 600), (c) => pause(c, "worker", 590)),
  "paused-masters": () =>
    changed(roll(awaiting(["machine-config"], 300), "master", 290), (c) => {
      pause(c, "master", 280);
      c.set(c.operator("machine-config"), "Degraded", "True", {
        minutes: 200,
        message: "pool master has not progressed to latest configuration",
      });
    }),
  "paused-by-the-guard": () =>
    changed(workersRolling(undefined, 200), (c) => {
      const causes = [{ hazard: "disk-pressure", node: "worker-0" }];
      const record = {
        formatVersion: 1,
        time: c.ago(190),
        causes,
        from: "rendered-worker-old",
        to: "rendered-worker-new",
      };
      setPaused(pause(c, "worker", 190), true, "upgrade-preflight");
      c.pool("worker").metadata.annotations = { "upgrade-preflight/paused": JSON.stringify(record) };
    }),
  "stuck-operator": () =>
    changed(awaiting(["network", "machine-config"], 300), (c) => {
      const message = 'DaemonSet "/openshift-multus/multus" update is rolling out (5 out of 6 updated)';
      c.set(c.operator("network"), "Progressing", "True", { minutes: 299, message });
    }),
  "stuck-drain": () =>
    changed(workersRolling("draining"), (c) => c.addApp("shop/db", ["worker-1"], { budget: { minAvailable: 1 } })),
  "stuck-node-gone": () =>
    changed(workersRolling("rebooting", 100), (c) =>
      c.set(c.node("worker-1"), "Ready", "Unknown", { minutes: 95, message: "Kubelet stopped posting node status." }),
    ),
  "stuck-pool": () => workersRolling(undefined, 300),
  "stuck-behind-a-cordon": () =>
    changed(workersRolling(undefined), (c) => Object.assign(c.node("worker-2").spec, { unschedulable: true })),
  "stuck-refused": () =>
    changed(new Cluster(), (c) => {
      c.version.spec.desiredUpdate = releaseOf("4.18.10");
      c.set(c.version, "ReleaseAccepted", "False", { minutes: 20, message: "The update cannot be verified" });
    }),
  "stuck-in-thirty-pools": () =>
    changed(workersRolling("draining"), (c) => {
      for (let index = 0; index < 30; index++) {
        const [pool, name] = [`rack-${index}`, `ip-10-0-${index}-17.eu-central-1.compute.internal`];
        c.addPool(pool);
        c.addNode(name, pool);
        const reason = `Failed to update OS: ${"error running rpm-ostree rebase: ".repeat(30)}no space left on device`;
        const { metadata } = cordon(roll(c, pool, 64), name, "rebooting", 50);
        Object.assign(metadata.annotations, { [mco("state")]: "Degraded", [mco("reason")]: reason });
      }
    }),
};
