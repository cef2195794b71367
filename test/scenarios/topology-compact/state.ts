import { Cluster } from "../../fixtures/cluster.ts";

export const cluster = new Cluster({ shape: "compact" });
cluster.addApp("shop/web", ["master-0", "master-1"]);
for (const node of cluster.nodes("master")) node.spec.taints = [];

export const exitCode = 0;
