// What a release always installs. Source: the manifests of a release image, and HyperShift's list of those it leaves out.

/** No capability turns these off. A hosted cluster has stand-ins for the control plane's, and lacks the last two. */
export const coreOperators = {
  everywhere: ["network"],
  hosted: ["kube-apiserver", "kube-controller-manager", "kube-scheduler"],
  selfManaged: ["etcd", "machine-config"],
} as const;

/**
 * The ClusterOperator of a namespace. `optional` ones belong to a capability, or are not on every cluster, so there a
 * running pod shows the operator, and an empty namespace does not.
 */
export const operatorNamespaces: readonly [namespace: string, operator: string, optional?: "optional"][] = [
  ["openshift-apiserver-operator", "openshift-apiserver"],
  ["openshift-authentication-operator", "authentication"],
  ["openshift-config-operator", "config-operator"],
  ["openshift-controller-manager-operator", "openshift-controller-manager"],
  ["openshift-cluster-machine-approver", "machine-approver"],
  ["openshift-dns-operator", "dns"],
  ["openshift-kube-storage-version-migrator-operator", "kube-storage-version-migrator"],
  ["openshift-service-ca-operator", "service-ca"],
  ["openshift-cloud-controller-manager-operator", "cloud-controller-manager", "optional"],
  ["openshift-cloud-credential-operator", "cloud-credential", "optional"],
  ["openshift-cluster-node-tuning-operator", "node-tuning", "optional"],
  ["openshift-cluster-samples-operator", "openshift-samples", "optional"],
  ["openshift-console-operator", "console", "optional"],
  ["openshift-dns", "dns", "optional"],
  ["openshift-image-registry", "image-registry", "optional"],
  ["openshift-ingress", "ingress", "optional"],
  ["openshift-ingress-operator", "ingress", "optional"],
  ["openshift-insights", "insights", "optional"],
  ["openshift-monitoring", "monitoring", "optional"],
  ["openshift-operator-lifecycle-manager", "operator-lifecycle-manager", "optional"],
];

/** The operators of the namespaces that several share, by their Deployment's name. */
export const operatorDeployments: ReadonlyMap<string, string> = new Map([
  ["openshift-cluster-storage-operator/cluster-storage-operator", "storage"],
  ["openshift-cluster-storage-operator/csi-snapshot-controller-operator", "csi-snapshot-controller"],
  ["openshift-machine-api/cluster-autoscaler-operator", "cluster-autoscaler"],
  ["openshift-machine-api/cluster-baremetal-operator", "baremetal"],
  ["openshift-machine-api/control-plane-machine-set-operator", "control-plane-machine-set"],
  ["openshift-machine-api/machine-api-operator", "machine-api"],
  ["openshift-marketplace/marketplace-operator", "marketplace"],
  ["openshift-operator-lifecycle-manager/catalog-operator", "operator-lifecycle-manager-catalog"],
  ["openshift-operator-lifecycle-manager/packageserver", "operator-lifecycle-manager-packageserver"],
]);

/** Workloads that have a PodDisruptionBudget of their own name when they run two pods, as in a 4.18 must-gather. */
export const budgetedWorkloads: ReadonlySet<string> = new Set([
  "openshift-console/console",
  "openshift-image-registry/image-registry",
  "openshift-ingress/router-default",
  "openshift-monitoring/prometheus-k8s",
]);

/** DaemonSets that run on every Linux node, whatever its taints. */
export const ubiquitousDaemonSets: ReadonlySet<string> = new Set([
  "openshift-dns/node-resolver",
  "openshift-machine-config-operator/machine-config-daemon",
  "openshift-monitoring/node-exporter",
  "openshift-multus/multus",
]);
