// A budget has held a drain for so long that the node, its pool and the operator are degraded.
import { Cluster } from "../../fixtures/cluster.ts";
import { advanceToMidUpgrade } from "../../fixtures/mid-upgrade.ts";
import { alert } from "../../fixtures/monitoring.ts";
import { mco } from "../../fixtures/objects.ts";

export const cluster = new Cluster();
cluster.addApp("shop/db", ["worker-1"], { budget: { minAvailable: 1 } });
advanceToMidUpgrade(cluster);
const reason = "failed to drain node: worker-1 after 1 hour";
Object.assign(cluster.advance("worker-1", "draining").metadata.annotations, {
  [mco("state")]: "Degraded",
  [mco("reason")]: reason,
});
cluster.set(cluster.pool("worker"), "NodeDegraded", "True", {
  minutes: 15,
  message: `Node worker-1 is reporting: "${reason}"`,
});
cluster.set(cluster.operator("machine-config"), "Degraded", "True", {
  minutes: 15,
  message: "Unable to apply 4.18.10: error MachineConfigPool worker is not ready, retrying.",
});

export const alerts = [
  alert("MCDDrainError", { node: "worker-1", severity: "critical" }),
  alert("PodDisruptionBudgetAtLimit", { namespace: "shop", poddisruptionbudget: "db" }),
];

export const exitCode = 2;
