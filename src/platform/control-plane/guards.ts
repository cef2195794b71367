import type { Budget } from "../../cluster/inputs/budgets.ts";
import type { Pod } from "../../cluster/inputs/pods.ts";
import { nameOf } from "../../cluster/meta.ts";
import { atLeast } from "../release/versions.ts";

/** The pods and the budget that keep a second master from being drained while one component is down. */
export interface GuardSet {
  /** The ClusterOperator that runs the guarded component. */
  operator: "etcd" | "kube-apiserver" | "kube-controller-manager" | "kube-scheduler";
  namespace: string;
  budget: string;
  /** Old-style guards are a Deployment; new ones are bare pods named `<podPrefix>-<node>`. */
  oldStyle: boolean;
  podPrefix: string;
  /** The 4.y releases that have it. */
  minors: [from: number, until?: number];
}

function newStyle(operator: GuardSet["operator"], prefix: string, from: number): GuardSet {
  const podPrefix = `${prefix}-guard`;
  return {
    operator,
    namespace: `openshift-${operator}`,
    budget: `${podPrefix}-pdb`,
    oldStyle: false,
    podPrefix,
    minors: [from],
  };
}

function oldStyle(namespace: string, minors: GuardSet["minors"]): GuardSet {
  return {
    operator: "etcd",
    namespace,
    budget: "etcd-quorum-guard",
    oldStyle: true,
    podPrefix: "etcd-quorum-guard",
    minors,
  };
}

const guardSets: readonly GuardSet[] = [
  newStyle("etcd", "etcd", 11),
  oldStyle("openshift-etcd", [6, 11]),
  oldStyle("openshift-machine-config-operator", [1, 6]),
  newStyle("kube-apiserver", "kube-apiserver", 10),
  newStyle("kube-controller-manager", "kube-controller-manager", 10),
  newStyle("kube-scheduler", "openshift-kube-scheduler", 10),
];

const guardNamespaces = new Set(guardSets.map(({ namespace }) => namespace));

export function guardSetOf(budget: Budget): GuardSet | undefined {
  return guardSets.find((set) => set.namespace === budget.metadata.namespace && set.budget === nameOf(budget));
}

/** The sets whose budget exists and, for a component with none, the one that this release should have. */
export function guardSetsOf(budgets: readonly Budget[], version: string | null): GuardSet[] {
  const present = budgets.flatMap((budget) => guardSetOf(budget) ?? []);
  const isExpected = ({ minors: [from, until] }: GuardSet): boolean =>
    atLeast(version, 4, from) && (until === undefined || !atLeast(version, 4, until));
  return guardSets.filter(
    (set) => present.includes(set) || (isExpected(set) && !present.some(({ operator }) => operator === set.operator)),
  );
}

export function isGuardOf(set: GuardSet, { metadata: { namespace, labels } }: Pod): boolean {
  return (
    namespace === set.namespace && (set.oldStyle ? labels["k8s-app"] === "etcd-quorum-guard" : labels.app === "guard")
  );
}

export function guardSetOfPod(pod: Pod): GuardSet | undefined {
  return guardNamespaces.has(pod.metadata.namespace) ? guardSets.find((set) => isGuardOf(set, pod)) : undefined;
}

export const staticPodNamespaces = guardSets.filter((set) => !set.oldStyle).map(({ namespace }) => namespace);
