import { Cluster } from "../../fixtures/cluster.ts";

export const cluster = new Cluster({ shape: "two-node" });

export const exitCode = 0;
