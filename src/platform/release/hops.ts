// An EUS-to-EUS (Control Plane Only) update: two minors in a row, with the worker pools paused so they reboot once.
import type { ClusterVersion } from "../../cluster/inputs/cluster-version.ts";
import type { Node } from "../../cluster/inputs/nodes.ts";
import type { ReleaseMetadata } from "../../cluster/inputs/payload.ts";
import type { Pool } from "../../cluster/inputs/pools.ts";
import type { Reading } from "../../cluster/reading.ts";
import type { TargetRequest } from "../../cluster/target-request.ts";
import { isRequiredForUpgrade, membershipOf } from "../nodes/pools.ts";
import { isMinor, isVersion } from "./image-reference.ts";
import { chooseUpdate, offersUnknown, type Target, type UpdateChoice } from "./target.ts";
import { currentVersion, hasOffers, isSameRelease, pendingRequest, updateUnderWay } from "./update-state.ts";
import {
  compareMinors,
  endsTwoHops,
  isGiantHop,
  isNextMinor,
  isStopover,
  minorsBetween,
  newest,
  nextMinors,
  updateKind,
} from "./versions.ts";

export interface Hops {
  /** What the cluster would start next. */
  update: UpdateChoice;
  /** With --via, until the first hop is made. */
  secondHop: Target | null;
}

/** Which image each hop has never depends on `metadata`, as the images are probed to get it. */
export function chooseHops(
  reading: Reading<ClusterVersion>,
  request: TargetRequest,
  metadata: { next?: ReleaseMetadata; second?: ReleaseMetadata } = {},
): Hops {
  const { via, version, image } = request;
  if (via === undefined) return { update: chooseUpdate(reading, request, metadata.next), secondHop: null };
  if (request.unresolved) return { update: { target: null, unknown: request.unresolved }, secondHop: null };
  const [clusterVersion] = reading.items;
  const last = image ? { image } : { version };
  if (isPastFirstHop(clusterVersion, request, chooseUpdate(reading, last)))
    return { update: chooseUpdate(reading, last, metadata.next), secondHop: null };

  const update =
    via === "auto"
      ? pickFirstHop(reading)
      : chooseUpdate(reading, isVersion(via) ? { version: via } : { image: via }, metadata.next);
  const reached = version ?? metadata.second?.version ?? null;
  const secondHop: Target = {
    version: reached,
    image: image ?? null,
    kind: updateKind(update.target?.version ?? clusterVersion?.status.desired.version ?? null, reached),
    chosenBy: "flag",
    stage: "planned",
    offer: "none",
    namedByImage: image !== undefined,
  };
  return { update, secondHop };
}

/** What is wrong with the flags, whatever the cluster. */
export function faultInHops({ via, version, image }: TargetRequest): string | undefined {
  if (isMinor(version) && image)
    return "--to-image names one release, so --to must be its whole version. Give that, or leave --to out.";
  if (via === undefined)
    return version && image ? "--to and --to-image go together only with --via. Leave one out." : undefined;
  if (!version && !image)
    return "--via names the first hop of an EUS-to-EUS update. Name the second with --to or --to-image.";
  const named = isVersion(via) ? via : undefined;
  const misfits = version
    ? !endsTwoHops(version) || (named && minorsBetween(named, version) !== 1)
    : named && !isStopover(named);
  return misfits
    ? "--via goes from one even minor to the next, by way of the odd one between them (--to 4.20.5 --via 4.19.12), or in 5.y as far as the next EUS release. Correct it, or leave it out."
    : undefined;
}

/** So that one command line serves from the first step to the last. */
function isPastFirstHop(
  clusterVersion: ClusterVersion | undefined,
  { via = "" }: TargetRequest,
  last: UpdateChoice,
): boolean {
  const current = clusterVersion ? currentVersion(clusterVersion) : null;
  if (!clusterVersion || !current) return false;
  const { target } = last;
  if (!target || target.stage === "under-way") return true;
  if (isVersion(via) && target.stage === "planned") return compareMinors(current, via) >= 0;
  if (target.version) return !isGiantHop(current, target.version);
  const { history } = clusterVersion.status;
  if (history.some((entry) => entry.state === "Completed" && isSameRelease({ image: via }, entry))) return true;
  // With no version to go by: two hops can start at 5.0, although it is a stopover too.
  return isStopover(current) && !nextMinors(current).some(isStopover);
}

function pickFirstHop(reading: Reading<ClusterVersion>): UpdateChoice {
  const [clusterVersion] = reading.items;
  if (!clusterVersion) return chooseUpdate(reading, {});
  const current = currentVersion(clusterVersion);
  const isNext = ({ version }: { version: string }): boolean => isNextMinor(current, version);
  const begun = pendingRequest(clusterVersion) ?? updateUnderWay(clusterVersion);
  if (begun && isNext(begun)) return chooseUpdate(reading, {});
  const offer = newest(clusterVersion.status.availableUpdates.filter(isNext));
  const choice = offer && chooseUpdate(reading, { version: offer.version });
  if (choice?.target) return { target: { ...choice.target, chosenBy: "newest-minor" } };
  const shortfall = hasOffers(clusterVersion)
    ? {
        reason: `${clusterVersion.spec.channel || "the channel"} recommends no update to the next minor, so --via auto has no first hop`,
        remedy: "Switch to the target's channel with oc adm upgrade channel, or name the first hop with --via VERSION.",
      }
    : offersUnknown(clusterVersion, "Name the first hop by its digest: --via REGISTRY/REPOSITORY@sha256:DIGEST");
  return { target: null, unknown: { input: reading.input, ...shortfall } };
}

/** What `status` and the preflight say of such a pause. */
export const pauseReason = "Control Plane Only update";

/** The pools that sit both hops out. */
export function poolsThatWait(pools: readonly Pool[], nodes: readonly Node[]): Pool[] {
  const occupied = new Set(nodes.map((node) => membershipOf(node, pools).pool));
  return pools.filter((pool) => !isRequiredForUpgrade(pool) && (occupied.has(pool) || pool.status.machineCount));
}
