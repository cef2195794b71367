// A worker is past its eviction line, with the pressure and alerts that follow. A master has no room for the update.
import { Cluster } from "../../fixtures/cluster.ts";
import { alert } from "../../fixtures/monitoring.ts";
import { GB } from "../../fixtures/objects.ts";

export const cluster = new Cluster();
cluster.fillDisk("worker-0", { used: 115 * GB, images: 10 * GB });
cluster.set(cluster.node("worker-0"), "DiskPressure", "True");
cluster.fillDisk("master-0", { capacity: 30 * GB, used: 18 * GB, images: 14 * GB });

export const alerts = [
  alert("KubeNodePressure", { node: "worker-0", severity: "critical" }),
  alert("NodeFilesystemAlmostOutOfSpace", { instance: "worker-0", mountpoint: "/var" }),
];

export const exitCode = 2;
