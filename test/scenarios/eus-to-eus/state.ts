import { Cluster } from "../../fixtures/cluster.ts";

export const cluster = new Cluster();
cluster.addApp("shop/web", ["worker-0", "worker-1"]);

export const flags = ["--to", "4.20.5", "--via", "4.19.3"];

export const exitCode = 0;
