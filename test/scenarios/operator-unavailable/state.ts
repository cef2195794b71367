import { Cluster } from "../../fixtures/cluster.ts";
import { alert } from "../../fixtures/monitoring.ts";

export const cluster = new Cluster();
cluster.set(cluster.operator("ingress"), "Available", "False", {
  reason: "IngressUnavailable",
  message: "The default ingress controller has no load balancer",
});
cluster.set(cluster.version, "Failing", "True", {
  reason: "ClusterOperatorNotAvailable",
  message: "Cluster operator ingress is not available",
});

export const alerts = [alert("ClusterOperatorDown", { name: "ingress", severity: "critical" })];

export const exitCode = 2;
