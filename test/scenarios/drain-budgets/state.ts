// Each budget holds a drain for another reason, and so has another fix.
import { Cluster } from "../../fixtures/cluster.ts";

export const cluster = new Cluster();
cluster.addApp("single/db", ["worker-0"], { budget: { minAvailable: 1 } });

const sick = cluster.addApp("sick/queue", ["worker-1"], { budget: { maxUnavailable: 1 } });
cluster.breakPod(sick.pods[0], { waiting: "CrashLoopBackOff" });

const overlapped = cluster.addApp("overlap/web", ["worker-1", "worker-2"], { budget: { maxUnavailable: 1 } });
cluster.addBudget("overlap/everything", {}, { minAvailable: 0 }, overlapped.pods);

cluster.addApp("batch/import", ["worker-0", "worker-2"], { kind: "Job", budget: { maxUnavailable: 1 } });

export const exitCode = 2;
