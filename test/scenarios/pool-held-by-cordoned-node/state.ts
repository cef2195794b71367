import { Cluster } from "../../fixtures/cluster.ts";

export const cluster = new Cluster();
cluster.node("worker-1").spec.unschedulable = true;

export const exitCode = 2;
