import type { KubeObject } from "../../../lab/lab.ts";
import { type Layout, roleKey } from "./machines.ts";
import { budgetObject, workloadObject } from "./workloads.ts";

/** A dump whose budgets all share a namespace is taken to cover only that one. These hold a budget over nothing. */
export const paddingNamespaces = ["padding-a", "padding-b"];

const apiVersion = "config.openshift.io/v1";
const release = (version: string, digit: string) => ({
  version,
  image: `release.invalid/ocp@sha256:${digit.repeat(64)}`,
});
const [current, next] = [release("4.18.9", "a"), release("4.18.10", "b")];
const minutesAgo = (minutes: number) => `${new Date(Date.now() - minutes * 60_000).toISOString().slice(0, 19)}Z`;

const conditions = (truths: Record<string, boolean>) =>
  Object.entries(truths).map(([type, holds]) => ({
    type,
    status: holds ? "True" : "False",
    lastTransitionTime: minutesAgo(60),
  }));

/** What every generated cluster has beside its nodes, pools and guards. */
export function platformObjects({ mastersSchedulable }: Layout, upgrading: boolean): KubeObject[] {
  const topology = { controlPlaneTopology: "HighlyAvailable", infrastructureTopology: "HighlyAvailable" };
  const namespace = "openshift-machine-config-operator";
  return [
    clusterVersion(upgrading),
    {
      apiVersion,
      kind: "ClusterOperator",
      metadata: { name: "machine-config" },
      spec: {},
      status: {
        conditions: conditions({ Available: true, Degraded: false, Progressing: upgrading, Upgradeable: true }),
        versions: [{ name: "operator", version: current.version }],
      },
    },
    {
      apiVersion,
      kind: "Infrastructure",
      metadata: { name: "cluster" },
      spec: {},
      status: { infrastructureName: "lab", platform: "None", ...topology },
    },
    { apiVersion, kind: "Scheduler", metadata: { name: "cluster" }, spec: { mastersSchedulable } },
    workloadObject(namespace, {
      name: "machine-config-operator",
      kind: "Deployment",
      replicas: 1,
      labels: { "k8s-app": "machine-config-operator" },
      pod: {
        priorityClassName: "system-cluster-critical",
        nodeSelector: { [roleKey("master")]: "" },
        tolerations: [{ key: roleKey("master"), operator: "Exists", effect: "NoSchedule" }],
      },
    }),
    ...paddingNamespaces.map((each) =>
      budgetObject(each, "nothing", { maxUnavailable: 1, selector: { matchLabels: { app: "nothing" } } }),
    ),
  ];
}

function clusterVersion(upgrading: boolean): KubeObject {
  const installed = { ...current, state: "Completed", startedTime: minutesAgo(9060), completionTime: minutesAgo(9000) };
  const underWay = { ...next, state: "Partial", startedTime: minutesAgo(60), completionTime: null };
  return {
    apiVersion,
    kind: "ClusterVersion",
    metadata: { name: "version" },
    spec: {
      clusterID: "0b1e7f0c-3a52-4c0e-9d55-6f1a2b3c4d5e",
      channel: "stable-4.18",
      desiredUpdate: upgrading ? next : undefined,
    },
    status: {
      observedGeneration: 1,
      versionHash: "lab",
      desired: upgrading ? next : current,
      availableUpdates: upgrading ? null : [next],
      history: (upgrading ? [underWay, installed] : [installed]).map((entry) => ({ ...entry, verified: true })),
      conditions: conditions({
        Available: true,
        Failing: false,
        Progressing: upgrading,
        RetrievedUpdates: true,
        ReleaseAccepted: true,
      }),
    },
  };
}
