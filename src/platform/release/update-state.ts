// What ClusterVersion says of the update that was asked for, and of the one that is running.
import type { ClusterVersion, Release } from "../../cluster/inputs/cluster-version.ts";
import { type Condition, conditionAt, conditionOf } from "../../cluster/meta.ts";
import { isSameImage } from "./image-reference.ts";
import { awaitsEtcdBackup, releaseIn } from "./release-accepted.ts";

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

type Requested = Release & { force: boolean };

/** What has become of a `spec.desiredUpdate` that the cluster has not accepted. */
export type UpdateRequest = { release: Requested } & (
  | { state: "pending" }
  /** `condition` is ReleaseAccepted=False, or Invalid=True. Either is retried until the request is cleared. */
  | { state: "refused" | "awaiting-backup"; condition: Condition }
  /** No condition says so. The image decides what runs, and a version alone is looked up only among the offers. */
  | { state: "ignored"; why: "current-image" | "not-offered" }
);

/** The version of a request by image is filled in where the cluster knows it. */
export function requestOf(clusterVersion: ClusterVersion): UpdateRequest | undefined {
  const { spec, status } = clusterVersion;
  const wanted = spec.desiredUpdate;
  if (!wanted?.image && !wanted?.version) return undefined;
  const named = conditionAt(clusterVersion, "ReleaseAccepted", "False");
  // For a moment, the refusal is still that of the request before.
  const refusal = named && !isOtherRelease(releaseIn(named), wanted) ? named : undefined;
  const version = wanted.version || versionOfImage(clusterVersion, wanted.image) || "";
  const release = { version, image: wanted.image, force: wanted.force };

  if (isSameRelease(wanted, status.desired)) {
    if (wanted.version && status.desired.version && wanted.version !== status.desired.version)
      return { release, state: "ignored", why: "current-image" };
    // The move to a multi-architecture release keeps its version, so only its refusal shows.
    return wanted.architecture === "Multi" && refusal ? { release, state: "refused", condition: refusal } : undefined;
  }
  if (refusal) return { release, state: awaitsEtcdBackup(refusal) ? "awaiting-backup" : "refused", condition: refusal };
  const invalid = conditionAt(clusterVersion, "Invalid", "True");
  if (invalid) return { release, state: "refused", condition: invalid };
  const isFound = wanted.image !== "" || status.availableUpdates.some((offer) => offer.version === version);
  return isFound ? { release, state: "pending" } : { release, state: "ignored", why: "not-offered" };
}

/** A request that starts by itself once nothing holds it back. */
export function pendingRequest(clusterVersion: ClusterVersion): Requested | undefined {
  const request = requestOf(clusterVersion);
  return request?.state === "ignored" ? undefined : request?.release;
}

/** By the cluster's offers, its history, or the last release that it loaded. */
export function versionOfImage(clusterVersion: ClusterVersion, image: string): string | undefined {
  const { availableUpdates, conditionalUpdates, history } = clusterVersion.status;
  const loaded = conditionOf(clusterVersion, "ReleaseAccepted");
  return [
    ...availableUpdates,
    ...conditionalUpdates.map(({ release }) => release),
    ...history,
    ...(loaded ? [releaseIn(loaded)] : []),
  ].find((known) => known.version && known.image && isSameImage(known.image, image))?.version;
}

/** False where the two cannot be compared. */
function isOtherRelease(a: Release, b: Release): boolean {
  return Boolean((a.image && b.image) || (a.version && b.version)) && !isSameRelease(a, b);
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
  return hasOffers(clusterVersion) && usesPublicService(clusterVersion);
}

export function usesPublicService({ spec: { upstream } }: ClusterVersion): boolean {
  return upstream === "" || /^https:\/\/api\.openshift\.com\//.test(upstream);
}

/** How long the last whole update took. The oldest entry is the installation. */
export function lastUpdateMinutes({ status }: ClusterVersion): number | undefined {
  const entry = status.history.slice(0, -1).find(({ state }) => state === "Completed");
  const minutes = entry && (Date.parse(entry.completionTime) - Date.parse(entry.startedTime)) / 60_000;
  return minutes && minutes > 0 ? minutes : undefined;
}
