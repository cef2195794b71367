import type { Stored } from "../../lab/stand-ins/kinds.ts";
import type { ClusterView } from "../../lab/stand-ins/view.ts";

export interface List<T = Stored> {
  apiVersion: string;
  kind: string;
  items: T[];
}

const resources = {
  "/apis/config.openshift.io/v1": ["clusterversions", "infrastructures", "schedulers", "clusteroperators"],
  "/apis/machineconfiguration.openshift.io/v1": ["machineconfigpools"],
  "/api/v1": [
    "nodes",
    "namespaces",
    "pods",
    "replicationcontrollers",
    "persistentvolumes",
    "persistentvolumeclaims",
    "resourcequotas",
  ],
  "/apis/policy/v1": ["poddisruptionbudgets"],
  "/apis/apps/v1": ["deployments", "replicasets", "statefulsets", "daemonsets"],
  "/apis/batch/v1": ["jobs"],
  "/apis/storage.k8s.io/v1": ["csinodes"],
  "/apis/scheduling.k8s.io/v1": ["priorityclasses"],
  "/apis/admissionregistration.k8s.io/v1": ["validatingwebhookconfigurations"],
};

/** The API's own lists, empty ones too, which the plugin reads with `--from`. */
export async function saveState(view: ClusterView): Promise<List[]> {
  const paths = Object.entries(resources).flatMap(([group, plurals]) => plurals.map((plural) => `${group}/${plural}`));
  const lists = await Promise.all(paths.map((path) => view.call<List>("GET", path)));
  return JSON.parse(JSON.stringify(lists, (key, value) => (key === "managedFields" ? undefined : value)));
}

export function itemsOf<T extends Stored>(state: List[], kind: string): T[] {
  return (state.find((list) => list.kind === `${kind}List`)?.items ?? []) as T[];
}
