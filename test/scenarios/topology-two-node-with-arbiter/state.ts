import { Cluster } from "../../fixtures/cluster.ts";

export const cluster = new Cluster({ shape: "arbiter" });

export const exitCode = 0;
