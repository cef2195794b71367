// What an update writes besides pods and nodes. Source: openshift/cluster-version-operator, pkg/payload/task.go.
// Webhook configurations and admission policies are left out: the API server asks no webhook about them.

export interface Write {
  group: string;
  resource: string;
  namespaced: boolean;
  /** The operations that even a patch update cannot do without. Others come only where a manifest has changed. */
  always: readonly string[];
}

function writes(group: string, namespaced: boolean, resources: string, ...always: string[]): Write[] {
  return resources.split(" ").map((resource) => ({ group, resource, namespaced, always }));
}

export const updateWrites: readonly Write[] = [
  ...writes("", false, "namespaces"),
  // Each revision of a static pod has its own copies.
  ...writes("", true, "configmaps secrets", "CREATE", "UPDATE"),
  ...writes("", true, "services serviceaccounts"),
  ...writes("apps", true, "deployments daemonsets", "UPDATE"),
  ...writes("apps", true, "replicasets", "CREATE", "UPDATE"),
  ...writes("apps", true, "statefulsets"),
  ...writes("batch", true, "jobs cronjobs"),
  ...writes("rbac.authorization.k8s.io", true, "roles rolebindings"),
  ...writes("rbac.authorization.k8s.io", false, "clusterroles clusterrolebindings"),
  ...writes("apiextensions.k8s.io", false, "customresourcedefinitions"),
  ...writes("monitoring.coreos.com", true, "prometheusrules servicemonitors"),
  ...writes("policy", true, "poddisruptionbudgets"),
  ...writes("apiregistration.k8s.io", false, "apiservices"),
  ...writes("networking.k8s.io", true, "networkpolicies"),
  ...writes("security.openshift.io", false, "securitycontextconstraints"),
  ...writes("config.openshift.io", false, "clusteroperators/status clusterversions/status", "UPDATE"),
  ...writes("machineconfiguration.openshift.io", false, "machineconfigs", "CREATE", "UPDATE"),
  ...writes("machineconfiguration.openshift.io", false, "machineconfigpools", "UPDATE"),
];
