// What ClusterVersion says of the update that was asked for, and of the one that is running.
import type { ClusterVersion, Release } from "../../cluster/inputs/cluster-version.ts";
import { type Condition, conditionAt, conditionOf } from "../../cluster/meta.ts";
import { isSameImage } from "./image-reference.ts";

export type HistoryEntry = ClusterVersion["status"]["history"][number];

export function currentVersion({ status }: ClusterVersion): string | null {
  const applied = status.history.find((entry) => entry.state === "Completed") ?? status.history.at(-1);
  return applied?.version || status.desired.version || null;
}

/** Only the newest entry counts: an older Partial one was abandoned. */
export function updateUnderWay({ status }: ClusterVersion): HistoryEntry | undefined {
  const [latest] = status.history;
  return latest?.state === "Partial" ? latest : undefined;
}

/** A request in the spec that the cluster has not accepted. It stays there, and is retried, until it is cleared. */
export function pendingRequest(clusterVersion: ClusterVersion): (Release & { force: boolean }) | undefined {
  const request = clusterVersion.spec.desiredUpdate;
  if (!request?.image && !request?.version) return undefined;
  if (!isSameRelease(request, clusterVersion.status.desired)) return request;
  // The move to a multi-architecture release keeps its version, so only its refusal shows.
  const refusedMulti = request.architecture === "Multi" && conditionAt(clusterVersion, "ReleaseAccepted", "False");
  return refusedMulti ? request : undefined;
}

export function isSameRelease(a: Partial<Release>, b: Partial<Release>): boolean {
  if (a.image && b.image) return isSameImage(a.image, b.image);
  return Boolean(a.version) && a.version === b.version;
}

export function hasOffers(clusterVersion: ClusterVersion): boolean {
  return conditionOf(clusterVersion, "RetrievedUpdates")?.status === "True";
}

/** Offers from Red Hat's own service show that the cluster has a way out to the internet. */
export function reachesPublicService(clusterVersion: ClusterVersion): boolean {
  const { upstream } = clusterVersion.spec;
  return hasOffers(clusterVersion) && (upstream === "" || /^https:\/\/api\.openshift\.com\//.test(upstream));
}

/** How long the last whole update took. The oldest entry is the installation. */
export function lastUpdateMinutes({ status }: ClusterVersion): number | undefined {
  const entry = status.history.slice(0, -1).find(({ state }) => state === "Completed");
  const minutes = entry && (Date.parse(entry.completionTime) - Date.parse(entry.startedTime)) / 60_000;
  return minutes && minutes > 0 ? minutes : undefined;
}

/** To 4.14, a minor update fails its precondition once, and that is what triggers the backup. */
export function awaitsEtcdBackup({ message }: Condition): boolean {
  return /EtcdRecentBackup/.test(message) && !/Multiple precondition|UpgradeBackupFailed/.test(message);
}
