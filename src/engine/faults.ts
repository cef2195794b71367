// The terms in which a check says what a finding is about, explains it and gets past it. None is in the report.
import type { Inputs } from "../cluster/snapshot.ts";

/** An operand goes by the name of its ClusterOperator. */
export type Subject = "node" | "pod" | "budget" | "pool" | "operand" | "addon" | "release" | "workload" | "volume";
export type Subjects = Partial<Record<Subject, readonly string[]>>;

/** What can explain a finding, with the subjects that the cause and its symptom must share. */
export const faults = {
  "node-not-ready": ["node"],
  /** Its pods stop or are evicted. */
  "node-failing": ["node"],
  /** It takes up its pool's maxUnavailable. */
  "node-unavailable": ["node"],
  "node-cordoned": ["node"],
  "node-degraded": ["node"],
  "node-pressure": ["node"],
  "past-eviction-threshold": ["node"],
  "disk-full": ["node"],
  "boot-full": ["node"],
  "client-csr-pending": ["node"],
  "rendered-config-gone": ["node"],
  "drain-stalled": ["node"],
  "pod-trouble": ["pod"],
  /** A selector, or an old pod of its workload, keeps it Pending. */
  "pod-held-back": ["pod"],
  "guard-pod-down": ["pod"],
  "etcd-slow-disk": ["pod"],
  "static-pod-down": ["node", "operand"],
  "revision-unsettled": ["node", "operand"],
  "member-down": ["node", "operand"],
  "guard-down": ["node", "operand"],
  "operand-down": ["operand"],
  "operator-down": ["operand"],
  "operator-unsettled": ["operand"],
  "etcd-lacks-member": ["operand"],
  "etcd-near-quota": ["operand"],
  "guard-budget-unsound": ["budget"],
  "budget-holds-drain": ["budget"],
  "pool-degraded": ["pool"],
  "pool-stopped": ["pool"],
  "pool-short-of-capacity": ["pool"],
  "addon-limit": ["addon"],
  "cluster-failing": ["release"],
  "workload-down": ["workload"],
  "volume-lost": ["volume"],
} as const satisfies Record<string, readonly Subject[]>;
export type Fault = keyof typeof faults;

/** Whatever the checks that ran have read of these. */
export type SubjectInputs = Pick<Inputs, "operators" | "nodes" | "pools" | "pods">;

export interface Links {
  /** The flag that gets `oc adm upgrade` past it. */
  acceptedBy?: "--allow-explicit-upgrade" | "--allow-not-recommended" | "--allow-upgrade-with-warnings" | "--force";
  /** It is a step between the hops of an EUS-to-EUS update. */
  betweenHops?: true;
  /** As a blocker it says that the hops themselves are impossible, so no steps are printed for them. */
  noWay?: true;
  shows?: readonly Fault[];
  /** The most basic first, since a symptom is shown under its first cause. */
  symptomOf?: readonly Fault[];
  /** Stands for a cause that no finding reports. Those that share it are shown under the first of the worst. */
  sharedCause?: string;
  /** Where its objects do not say enough. */
  about?: Subjects;
  /** A finding that reports several troubles is explained only when each of them is. */
  parts?: (whole: Subjects, inputs: SubjectInputs) => Subjects[];
}
