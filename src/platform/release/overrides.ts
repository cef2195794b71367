import type { ClusterVersion } from "../../cluster/inputs/cluster-version.ts";

/** Whether `spec.overrides` takes this cluster-scoped object out of the release's hands. The first entry decides. */
export function isUnmanaged(clusterVersion: ClusterVersion | undefined, kind: string, name: string): boolean {
  return clusterVersion?.spec.overrides.find((entry) => entry.kind === kind && entry.name === name)?.unmanaged ?? false;
}
