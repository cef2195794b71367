// A volume, a node selector and anti-affinity each keep a replacement off the other node.
import { Cluster } from "../../fixtures/cluster.ts";
import { local, onePerNode } from "../../fixtures/placement.ts";

export const cluster = new Cluster({ workers: 2 });
const budget = { maxUnavailable: 1 };
const twice = ["worker-0", "worker-0"];

const pinned = cluster.addApp("volume/db", twice, { budget });
for (const pod of pinned.pods) local(cluster, pod);

cluster.addApp("selector/cache", twice, { budget, spec: { nodeSelector: { "kubernetes.io/hostname": "worker-0" } } });

cluster.addApp("affinity/web", twice, { budget, spec: onePerNode("rival") });
cluster.addApp("affinity/rival", ["worker-1"], { kind: "DaemonSet" });

export const exitCode = 2;
