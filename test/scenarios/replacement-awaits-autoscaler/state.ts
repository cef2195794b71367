// The first pod's replacement fits nowhere, but an autoscaler may add a node.
import { Cluster } from "../../fixtures/cluster.ts";
import { object } from "../../fixtures/objects.ts";
import { cpu } from "../../fixtures/placement.ts";

export const cluster = new Cluster({ workers: 2 });
cluster.addApp("shop/web", ["worker-0", "worker-0"], { budget: { maxUnavailable: 1 }, spec: cpu(3) });
cluster.addApp("ops/agent", ["worker-1"], { kind: "DaemonSet", spec: cpu(6) });
cluster.add(
  object("autoscaling.openshift.io/v1", "ClusterAutoscaler", "default"),
  object("autoscaling.openshift.io/v1beta1", "MachineAutoscaler", "openshift-machine-api/workers"),
);

export const exitCode = 0;
