// A replacement finds room only on the NodePool's new node, and a local volume is lost with an old one.
import { Cluster } from "../../fixtures/cluster.ts";
import { inNodePool } from "../../fixtures/node-pools.ts";
import { cpu, local } from "../../fixtures/placement.ts";

export const cluster = inNodePool(new Cluster({ shape: "hosted", workers: 2 }), "Replace");
cluster.addApp("shop/web", ["worker-0", "worker-0"], { budget: { maxUnavailable: 1 }, spec: cpu(3) });
cluster.addApp("ops/agent", ["worker-1"], { kind: "DaemonSet", spec: cpu(6) });
local(cluster, cluster.addApp("shop/db", ["worker-1"]).pods[0]);
// Saved budgets of one namespace alone would be taken for a partial list.
cluster.addBudget("ops/idle", { app: "idle" }, { maxUnavailable: 1 }, []);

export const exitCode = 0;
