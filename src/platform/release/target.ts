import type { ClusterVersion, Release } from "../../cluster/inputs/cluster-version.ts";
import type { ReleaseMetadata } from "../../cluster/inputs/payload.ts";
import { conditionOf } from "../../cluster/meta.ts";
import type { Reading, Shortfall } from "../../cluster/reading.ts";
import type { TargetRequest } from "../../cluster/target-request.ts";
import { count, excerpt, listOf, shell } from "../../util/wording.ts";
import { byRunning, oc } from "../oc.ts";
import { channelToRejoin, channelToTry, endsBefore } from "./channels.ts";
import { isMinor } from "./image-reference.ts";
import {
  currentVersion,
  hasOffers,
  isSameRelease,
  pendingRequest,
  updateUnderWay,
  versionOfImage,
} from "./update-state.ts";
import { behaves, compareMinors, isGiantHop, isOlder, newest, type UpdateKind, updateKind } from "./versions.ts";

export interface Target {
  version: string | null;
  image: string | null;
  kind: UpdateKind | null;
  chosenBy: "flag" | "requested" | "under-way" | "newest-patch" | "newest-minor";
  stage: "planned" | "requested" | "under-way";
  offer: "recommended" | "conditional" | "none";
  namedByImage: boolean;
  /** When the cluster began it, if it is under way. */
  startedAt?: string;
}

export type UpdateChoice =
  { target: Target } | { target: null; upToDate: string } | { target: null; unknown: Shortfall & { input: string } };

export const askForImage = "Name the release by its digest: --to-image REGISTRY/REPOSITORY@sha256:DIGEST";

export function chooseUpdate(
  reading: Reading<ClusterVersion>,
  request: TargetRequest,
  metadata?: ReleaseMetadata,
): UpdateChoice {
  const [clusterVersion] = reading.items;
  const minorAsked = isMinor(request.version) ? request.version : undefined;
  const isNamed = !minorAsked && (request.version || request.image);
  const named = isNamed ? { version: request.version, image: request.image } : undefined;
  if (!clusterVersion) {
    if (named) return { target: describe(undefined, named, "flag", metadata) };
    const shortfall = reading.shortfall ?? { reason: "there is no ClusterVersion", remedy: askForImage };
    return { target: null, unknown: { input: reading.input, ...shortfall } };
  }
  const choose = (release: Partial<Release>, by: Target["chosenBy"]): UpdateChoice => ({
    target: describe(clusterVersion, release, by, metadata),
  });
  const { desired, availableUpdates } = clusterVersion.status;
  const underWay = updateUnderWay(clusterVersion);

  if (minorAsked) {
    const isOfMinor = (release?: Release): boolean => compareMinors(release?.version, minorAsked) === 0;
    const offer = newest(availableUpdates.filter((one) => isOfMinor(one) && isOlder(desired.version, one.version)));
    // What the cluster has taken on stays the target, so that one command line serves before and during the update.
    const release = [pendingRequest(clusterVersion), underWay && desired, offer].find(isOfMinor);
    if (release) return choose({ version: release.version }, "flag");
    if (isOfMinor(desired) && hasOffers(clusterVersion))
      return { target: null, upToDate: `no newer release of ${minorAsked} than ${desired.version} is recommended` };
    return { target: null, unknown: { input: reading.input, ...whyNoneOf(minorAsked, clusterVersion) } };
  }
  if (named) {
    const reached = !underWay && isSameRelease(named, desired);
    return reached ? { target: null, upToDate: `the cluster is already at ${desired.version}` } : choose(named, "flag");
  }
  const latest = newest(availableUpdates.filter(({ version }) => !isOlder(version, desired.version)));
  if (request.latest && latest) return choose(latest, "flag");

  const pending = pendingRequest(clusterVersion);
  if (pending) return choose(pending, "requested");
  if (underWay) return choose(desired, "under-way");

  if (request.pools?.length && !request.latest)
    return { target: null, upToDate: `only the unpausing of ${listOf(request.pools)} is judged` };

  if (request.scope) return { target: null, upToDate: "no update is requested" };

  const patch = newestOffer(clusterVersion, "patch");
  if (patch) return choose(patch, "newest-patch");
  const minor = newestOffer(clusterVersion, "minor") ?? latest;
  return minor ? choose(minor, "newest-minor") : withoutOffer(clusterVersion, reading.input);
}

function newestOffer({ status: { availableUpdates, desired } }: ClusterVersion, kind: UpdateKind): Release | undefined {
  return newest(
    availableUpdates.filter(
      ({ version }) => updateKind(desired.version, version) === kind && isOlder(desired.version, version),
    ),
  );
}

/** Why the cluster's offers name no release for `--to X.Y`. */
function whyNoneOf(minor: string, clusterVersion: ClusterVersion): Shortfall {
  const { spec, status } = clusterVersion;
  const from = status.desired.version;
  const showRoute = oc`upgrade-preflight route --to ${minor}`;
  if (compareMinors(from, minor) > 0)
    return { reason: `the cluster is already past ${minor}, at ${from}`, remedy: "Name a later target, or none." };
  if (isGiantHop(from, minor))
    return { reason: `${minor} is more than one update away from ${from}`, ...byRunning("See the hops", showRoute) };
  if (!hasOffers(clusterVersion)) return offersUnknown(clusterVersion);
  const reason = `${spec.channel || "the channel"} recommends no update from ${from} to ${minor}`;
  const risky = newest(
    status.conditionalUpdates.map(({ release }) => release).filter(({ version }) => !compareMinors(version, minor)),
  );
  if (risky) return { reason, remedy: shell`Judge the newest that has known risks: --to ${risky.version}` };
  const channel = endsBefore(spec.channel, minor) && channelToTry(clusterVersion, minor);
  return {
    reason,
    ...(channel
      ? byRunning("Switch channel", oc`adm upgrade channel ${channel}`)
      : byRunning("A later patch may have to come first. See the hops", showRoute)),
  };
}

function withoutOffer(clusterVersion: ClusterVersion, input: string): UpdateChoice {
  if (!hasOffers(clusterVersion)) return { target: null, unknown: { input, ...offersUnknown(clusterVersion) } };
  const risky = clusterVersion.status.conditionalUpdates.length;
  const upToDate = `no update is recommended in ${clusterVersion.spec.channel || "the channel"}`;
  return {
    target: null,
    upToDate: risky > 0 ? `${upToDate} (${count(risky, "offer")} with known risks; judge one with --to)` : upToDate,
  };
}

export function offersUnknown(clusterVersion: ClusterVersion, byImage = askForImage): Shortfall {
  const retrieved = conditionOf(clusterVersion, "RetrievedUpdates");
  const why = [retrieved?.reason, excerpt(retrieved?.message ?? "", 160)].filter(Boolean).join(": ");
  const reason = `the cluster cannot retrieve its update offers${why && ` (${why})`}`;
  const rejoin = oc`adm upgrade channel ${channelToRejoin(clusterVersion)}`;
  // The service answered. An explicit image would skip the known risks that come with its offers.
  if (retrieved?.reason === "VersionNotFound")
    return { reason, ...byRunning("Switch to a channel that has the cluster's version", rejoin) };
  if (retrieved?.reason === "NoChannel")
    return { reason, ...byRunning(`${byImage}. Or, if it can reach an update service`, rejoin) };
  return { reason, remedy: byImage };
}

function describe(
  clusterVersion: ClusterVersion | undefined,
  wanted: Partial<Release>,
  chosenBy: Target["chosenBy"],
  metadata?: ReleaseMetadata,
): Target {
  const matches = (release: Release | undefined): boolean => release !== undefined && isSameRelease(wanted, release);
  const recommended = clusterVersion?.status.availableUpdates.find(matches);
  const conditional = clusterVersion?.status.conditionalUpdates.map(({ release }) => release).find(matches);
  const requested = [clusterVersion && pendingRequest(clusterVersion)].find(matches);
  const running = clusterVersion && !requested ? [updateUnderWay(clusterVersion)].find(matches) : undefined;
  const known = [wanted, running, requested, recommended, conditional];
  const byImage = clusterVersion && wanted.image ? versionOfImage(clusterVersion, wanted.image) : undefined;
  const version = known.find((release) => release?.version)?.version ?? byImage ?? metadata?.version ?? null;
  return {
    version,
    image: known.find((release) => release?.image)?.image ?? null,
    kind: updateKind(clusterVersion ? startingVersion(clusterVersion, running !== undefined) : null, version),
    chosenBy,
    stage: running ? "under-way" : requested ? "requested" : "planned",
    offer: recommended ? "recommended" : conditional ? "conditional" : "none",
    namedByImage: !wanted.version,
    startedAt: running?.startedTime,
  };
}

/** A newer patch of the minor that is being applied is a patch update, where the cluster counts it so. */
function startingVersion(clusterVersion: ClusterVersion, isRunning: boolean): string | null {
  const { version } = clusterVersion.status.desired;
  return !isRunning && version && behaves(version, "measuresFromDesired") ? version : currentVersion(clusterVersion);
}

export function targetName(target: Pick<Target, "version" | "image">): string {
  return target.version || target.image || "the target";
}
