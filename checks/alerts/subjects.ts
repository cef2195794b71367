// What an alert is about, by its labels.

import type { Alert } from "../../src/cluster/inputs/alerts.ts";
import type { Fault, Links } from "../../src/engine/faults.ts";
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

/** An alert repeats a finding only if it is about the same object, and about the same trouble with it. */
const repeats: readonly [name: RegExp, ...faults: Fault[]][] = [
  [/^(KubeNode(NotReady|Unreachable|ReadinessFlapping)|KubeletHealthState|KubeContainerWaiting)$/, "node-not-ready"],
  [/^KubeNodePressure$/, "node-pressure"],
  [/^MC[CD](Drain|Pivot|Reboot)Error$/, "node-degraded"],
  [/^Kube(Container|Pod)/, "pod-trouble", "guard-pod-down"],
  [/^PodDisruptionBudget/, "guard-budget-unsound", "budget-holds-drain"],
  [/^ClusterOperatorDegraded$/, "cluster-failing"],
  [/^ClusterOperator(Down|Degraded|Flapping)$/, "operator-unsettled"],
  [/^etcd(MembersDown|InsufficientMembers|NoLeader)$/, "etcd-lacks-member"],
  [/^etcdDatabaseQuotaLowSpace$/, "etcd-near-quota"],
  [/^etcdHigh(Fsync|Commit)Durations$/, "etcd-slow-disk"],
];
const onMainDisk = /^\/(sysroot|var(\/lib(\/kubelet|\/containers(\/storage)?)?)?)?$/;

export function linksOf(alert: string, mounts: readonly string[]): Links {
  if (alert.startsWith("NodeFilesystem")) {
    if (mounts.every((mount) => onMainDisk.test(mount))) return { symptomOf: ["disk-full"] };
    return { symptomOf: mounts.every((mount) => mount === "/boot") ? ["boot-full"] : [] };
  }
  const symptomOf = repeats.flatMap(([name, ...faults]) => (name.test(alert) ? faults : []));
  return { symptomOf, about: alert.startsWith("etcd") ? { operand: ["etcd"] } : {} };
}
