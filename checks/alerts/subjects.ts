// What an alert is about, by its labels.

import type { Alert } from "../../src/cluster/inputs/alerts.ts";
import type { ObjectRef } from "../../src/report/report.ts";

/** The first is the one to fix. An alert that names no object stands for itself. */
export function subjectsOf({ labels }: Alert, nodeNames: ReadonlySet<string>): [ObjectRef, ...ObjectRef[]] {
  const { alertname = "", namespace, name, instance = "" } = labels;
  const global = (kind: string, label: string | undefined): ObjectRef[] => (label ? [{ kind, name: label }] : []);
  const local = (kind: string, label: string | undefined): ObjectRef[] =>
    label && namespace ? [{ kind, namespace, name: label }] : [];
  // Where the metric and the exporter both have a node, Prometheus renames the metric's.
  const node = global("Node", labels.exported_node || labels.node || (nodeNames.has(instance) ? instance : undefined));
  // Most alerts carry the pod that was scraped, which is seldom the one in trouble.
  const pod = local("Pod", labels.pod);
  const isAboutPod = /^Kube(Pod|Container)/.test(alertname);
  const [first = { kind: "Alert", ...(namespace && { namespace }), name: alertname }, ...others] = [
    ...local("PodDisruptionBudget", labels.poddisruptionbudget),
    ...(alertname.startsWith("ClusterOperator")
      ? global(name === "version" ? "ClusterVersion" : "ClusterOperator", name)
      : []),
    ...(alertname === "VMCannotBeEvicted" ? local("VirtualMachineInstance", name) : []),
    ...local("PersistentVolumeClaim", labels.persistentvolumeclaim),
    ...(isAboutPod ? [...pod, ...node] : node),
    ...global("MachineConfigPool", /^(MC[CD]|MachineConfig)/.test(alertname) ? labels.pool : undefined),
    ...(isAboutPod || labels.job === "kube-state-metrics" ? [] : pod),
  ];
  return [first, ...others];
}
