// One dead master explains its guards, etcd member, pool, pods, operators and alerts.
import { Cluster } from "../../fixtures/cluster.ts";
import { alert } from "../../fixtures/monitoring.ts";
import { addPlatformNamespace } from "../../fixtures/platform.ts";

export const cluster = new Cluster();
const minutes = 120;
addPlatformNamespace(cluster, "openshift-oauth-apiserver", "authentication");
const { pods } = cluster.addApp("openshift-oauth-apiserver/apiserver", ["master-0", "master-1", "master-2"], {
  kind: "ReplicaSet",
  budget: { maxUnavailable: 1 },
});

cluster.set(cluster.node("master-1"), "Ready", "Unknown", { minutes, message: "Kubelet stopped posting node status." });
delete cluster.kubelets["master-1"];
for (const pod of cluster.all("Pod")) if (pod.spec.nodeName === "master-1") cluster.breakPod(pod, { minutes });

const { labels, ownerReferences } = Object.assign(pods[1].metadata, { deletionTimestamp: cluster.ago(115) });
const replacement = cluster.addPod("openshift-oauth-apiserver/apiserver-3", undefined, {
  metadata: { labels, ownerReferences, creationTimestamp: cluster.ago(117) },
});
cluster.set(replacement, "PodScheduled", "False", {
  minutes: 117,
  reason: "Unschedulable",
  message: "0/6 nodes are available: 1 node(s) had untolerated taint {node.kubernetes.io/unreachable: }.",
});

const members = "2 of 3 members are available, master-1 is unhealthy";
cluster.set(cluster.get("Etcd", "cluster"), "EtcdMembersAvailable", "True", { message: members });
const notReady = 'NodeControllerDegraded: The master nodes not ready: node "master-1" not ready since 2026-03-02';
const complaints = {
  authentication:
    "APIServerDeploymentDegraded: 1 of 3 requested instances are unavailable for apiserver.openshift-oauth-apiserver ()",
  etcd: `EtcdMembersDegraded: ${members}\n${notReady}`,
  "kube-apiserver": notReady,
};
for (const [name, message] of Object.entries(complaints))
  cluster.set(cluster.operator(name), "Degraded", "True", { minutes: 110, message });
cluster.set(cluster.version, "Failing", "True", {
  minutes: 100,
  reason: "ClusterOperatorsDegraded",
  message: "Cluster operators authentication, etcd, kube-apiserver are degraded",
});
cluster.set(cluster.pool("master"), "Updating", "True", { minutes });
cluster.set(cluster.operator("machine-config"), "Upgradeable", "False", {
  minutes,
  reason: "PoolUpdating",
  message: "One or more machine config pools are updating, please see `oc get mcp` for further details",
});

export const alerts = [
  alert("KubeNodeNotReady", { node: "master-1" }),
  alert("etcdMembersDown", { namespace: "openshift-etcd", pod: "etcd-master-1", severity: "critical" }),
  alert("ClusterOperatorDegraded", { name: "etcd" }),
  alert("ClusterOperatorDegraded", { name: "version" }),
  alert("PodDisruptionBudgetAtLimit", { namespace: "openshift-etcd", poddisruptionbudget: "etcd-guard-pdb" }),
];

export const flags = ["--to", "4.19.3"];

export const exitCode = 2;
