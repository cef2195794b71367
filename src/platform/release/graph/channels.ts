// Which channels a route needs, and which of them each hop is made in.
import type { ClusterVersion } from "../../../cluster/inputs/cluster-version.ts";
import { channelOfMinor, endsBefore, parseChannel } from "../channels.ts";
import { compareMinors, isEus, minorName, nextMinors } from "../versions.ts";
import type { Graph, GraphRelease } from "./graph.ts";

/** The tiers that serve a cluster of each tier, the best first. EUS channels take a subscription of their own. */
const servedBy: Readonly<Record<string, readonly string[]>> = {
  stable: ["stable"],
  eus: ["eus", "stable"],
  fast: ["fast", "stable"],
  candidate: ["candidate", "fast", "stable"],
};
const tiers = Object.keys(servedBy);

/** More than there will be between any two releases. */
const mostMinors = 32;

/** That of the cluster's channel, unless its release is in none of that tier, as a late EUS patch is in no stable one. */
export function tierOf({ spec, status }: ClusterVersion): string {
  const own = parseChannel(spec.channel)?.tier ?? "stable";
  const listed = status.desired.channels.map((name) => parseChannel(name)?.tier);
  return [own, ...tiers].find((tier) => listed.includes(tier)) ?? own;
}

/** The minors that a route may pass, as X.Y, both ends included. */
export function minorsOnTheWay(from: string, to: string): string[] {
  const minors = new Set([minorName(from)]);
  // It grows on the way.
  for (const minor of minors)
    for (const next of nextMinors(minor))
      if (compareMinors(next, to) <= 0 && minors.size < mostMinors) minors.add(next);
  return [...minors];
}

/** Those whose graphs are joined, the cluster's own first. */
export function channelsToJoin(clusterVersion: ClusterVersion, to: string): string[] {
  const { spec, status } = clusterVersion;
  // OKD's, or a site's own, hold every minor.
  if (spec.channel && !parseChannel(spec.channel)) return [spec.channel];
  const tier = tierOf(clusterVersion);
  const minors = minorsOnTheWay(status.desired.version, to);
  // Only the EUS channel beyond an odd target leads there from a late EUS patch.
  const beyond = tier === "eus" && !isEus(to) ? nextMinors(to).filter(isEus) : [];
  const names = [...minors, ...beyond].map((minor) => usualChannel(tier, minor));
  return [...new Set([spec.channel, ...names])].filter(Boolean);
}

function usualChannel(tier: string, version: string): string {
  return channelOfMinor(`${tier}-${minorName(version)}`, version);
}

function rankOf(channel: string, tier: string): number {
  const order = [...(Object.hasOwn(servedBy, tier) ? (servedBy[tier] ?? []) : [tier]), ...tiers];
  const rank = order.indexOf(parseChannel(channel)?.tier ?? tier);
  return rank < 0 ? order.length : rank;
}

/** Whether only a channel that releases sooner, or that the cluster may have no right to, holds this release. */
export function isBeyondTier({ channels }: GraphRelease, tier: string): boolean {
  const serving = Object.hasOwn(servedBy, tier) ? (servedBy[tier]?.length ?? 1) : 1;
  return channels.size > 0 && [...channels].every((name) => rankOf(name, tier) >= serving);
}

/** The best first: by tier, then the earliest minor. */
function inOrderOfChoice(channels: Iterable<string>, tier: string): string[] {
  return [...channels].sort(
    (a, b) => rankOf(a, tier) - rankOf(b, tier) || compareMinors(parseChannel(a)?.minor, parseChannel(b)?.minor) || 0,
  );
}

/**
 * A channel offers a hop if it holds both its ends. The cluster stays in one for as long as it does, and then takes
 * the one of its tier that offers the most hops. Null where no channel holds both.
 */
export function channelsOfHops(clusterVersion: ClusterVersion, releases: readonly GraphRelease[]): (string | null)[] {
  const tier = tierOf(clusterVersion);
  let current: string | null = clusterVersion.spec.channel;
  return releases.slice(0, -1).map((from, index) => {
    const ahead = releases.slice(index);
    const reach = (name: string): number => {
      const end = ahead.findIndex(({ channels }) => !channels.has(name));
      return (end < 0 ? ahead.length : end) - 1;
    };
    if (current && reach(current) > 0) return current;
    const to = ahead[1] ?? from;
    // A graph that was put together by hand may name none.
    if (from.channels.size === 0 || to.channels.size === 0) {
      if (!current || endsBefore(current, to.version)) current = usualChannel(tier, to.version);
      return current;
    }
    const choices = inOrderOfChoice(from.channels, tier).filter((name) => reach(name) > 0);
    const alike = choices.filter((name) => rankOf(name, tier) === rankOf(choices[0] ?? name, tier));
    current = alike.sort((a, b) => reach(b) - reach(a))[0] ?? null;
    return current;
  });
}

/**
 * A channel of its own for each release, as oc-mirror takes a channel once, and mirrors all between its minVersion and
 * maxVersion. Null where none is left.
 */
export function channelsToMirror(
  clusterVersion: ClusterVersion,
  graph: Graph,
  hops: readonly { to: string }[],
): (string | null)[] {
  const tier = tierOf(clusterVersion);
  const taken = new Set<string>();
  return hops.map(({ to }) => {
    const listed = inOrderOfChoice(graph.get(to)?.channels ?? [], tier);
    const own = usualChannel(tier, to);
    const choices = listed.length === 0 ? [own] : listed.includes(own) ? [own, ...listed] : listed;
    const channel = choices.find((name) => !taken.has(name));
    if (channel) taken.add(channel);
    return channel ?? null;
  });
}
