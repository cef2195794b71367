// A replacement finds no room, but a NodePool may bring a new node.
import { Cluster } from "../../fixtures/cluster.ts";
import { cpu } from "../../fixtures/placement.ts";

export const cluster = new Cluster({ shape: "hosted", workers: 2 });
cluster.addApp("shop/web", ["worker-0", "worker-0"], { budget: { maxUnavailable: 1 }, spec: cpu(3) });
cluster.addApp("ops/agent", ["worker-1"], { kind: "DaemonSet", spec: cpu(6) });
// Saved budgets of one namespace alone would be taken for a partial list.
cluster.addBudget("ops/idle", { app: "idle" }, { maxUnavailable: 1 }, []);

export const exitCode = 0;
