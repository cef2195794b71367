import { Cluster } from "../../fixtures/cluster.ts";

export const cluster = new Cluster();
cluster.addApp("shop/web", ["worker-0", "worker-1"], { budget: { maxUnavailable: 1 } });

export const exitCode = 0;
