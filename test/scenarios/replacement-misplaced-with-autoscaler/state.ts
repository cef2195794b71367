// A new node would satisfy the anti-affinity, but neither the volume nor the node selector.
import { Cluster } from "../../fixtures/cluster.ts";
import { object } from "../../fixtures/objects.ts";
import { local, onePerNode } from "../../fixtures/placement.ts";

export const cluster = new Cluster({ workers: 2 });
const budget = { maxUnavailable: 1 };
const twice = ["worker-0", "worker-0"];

const pinned = cluster.addApp("volume/db", twice, { budget });
for (const pod of pinned.pods) local(cluster, pod);

cluster.addApp("selector/cache", twice, { budget, spec: { nodeSelector: { "kubernetes.io/hostname": "worker-0" } } });

cluster.addApp("affinity/web", twice, { budget, spec: onePerNode("rival") });
cluster.addApp("affinity/rival", ["worker-1"], { kind: "DaemonSet" });

cluster.add(
  object("autoscaling.openshift.io/v1", "ClusterAutoscaler", "default"),
  object("autoscaling.openshift.io/v1beta1", "MachineAutoscaler", "openshift-machine-api/workers"),
);

export const exitCode = 2;
