// An add-on's version limit makes OLM refuse the next minor.
import { addAddon } from "../../fixtures/addons.ts";
import { Cluster } from "../../fixtures/cluster.ts";

export const cluster = new Cluster();
addAddon(cluster, "logging", '"4.18"');
addAddon(cluster, "tracing");
cluster.set(cluster.addOperator("operator-lifecycle-manager"), "Upgradeable", "False", {
  reason: "IncompatibleOperatorsInstalled",
  message:
    "ClusterServiceVersions blocking minor version upgrades to 4.19.0 or higher:\n- maximum supported OCP version for logging/logging.v1.0.0 is 4.18",
});

export const flags = ["--to", "4.19.3"];

export const exitCode = 2;
