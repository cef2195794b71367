// Crashing pods explain their operator, webhook and alert.
import { Cluster } from "../../fixtures/cluster.ts";
import { alert } from "../../fixtures/monitoring.ts";
import { addDeployment, addPlatformNamespace, addService, webhook } from "../../fixtures/platform.ts";

export const cluster = new Cluster();
const namespace = "openshift-multus";
addPlatformNamespace(cluster, namespace, "network");
const pods = addDeployment(cluster, `${namespace}/admission`, ["worker-0", "worker-1"]);
for (const pod of pods) cluster.breakPod(pod, { minutes: 90, waiting: "CrashLoopBackOff" });
addService(cluster, `${namespace}/admission`, pods);
cluster.add(webhook({ clientConfig: { service: { namespace, name: "admission" } } }));
cluster.set(cluster.operator("network"), "Degraded", "True", {
  minutes: 80,
  message: `Deployment "${namespace}/admission" rollout is not making progress`,
});

export const alerts = [alert("KubePodCrashLooping", { namespace, pod: pods[0].metadata.name, severity: "critical" })];

export const exitCode = 2;
