import type { Inputs } from "../cluster/snapshot.ts";

/** A field whose value tells this cluster from every other, whatever a kubeconfig calls it. */
export interface ClusterMark {
  object: string;
  field: string;
  value: string;
}

export function clusterMarkOf({ clusterVersion, infrastructure }: Inputs): ClusterMark | undefined {
  const id = clusterVersion.items[0]?.spec.clusterID;
  if (id) return { object: "clusterversion/version", field: ".spec.clusterID", value: id };
  const name = infrastructure.items[0]?.status.infrastructureName;
  return name ? { object: "infrastructure/cluster", field: ".status.infrastructureName", value: name } : undefined;
}
