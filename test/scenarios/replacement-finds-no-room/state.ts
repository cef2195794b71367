// The first pod's replacement fits nowhere, so the budget holds the second.
import { Cluster } from "../../fixtures/cluster.ts";
import { cpu } from "../../fixtures/placement.ts";

export const cluster = new Cluster({ workers: 2 });
cluster.addApp("shop/web", ["worker-0", "worker-0"], { budget: { maxUnavailable: 1 }, spec: cpu(3) });
cluster.addApp("ops/agent", ["worker-1"], { kind: "DaemonSet", spec: cpu(6) });

export const exitCode = 2;
