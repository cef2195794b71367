import type { ClusterVersion } from "../../cluster/inputs/cluster-version.ts";
import { compareMinors, isEus, minorName } from "./versions.ts";

export function parseChannel(name: string): { tier: string; minor: string } | undefined {
  const [, tier, minor] = /^(.*)-(\d+\.\d+)$/.exec(name) ?? [];
  return tier && minor ? { tier, minor } : undefined;
}

/** The channel of the same tier that leads to this version's minor. */
export function channelOfMinor(channel: string, version: string): string {
  const { tier = "stable" } = parseChannel(channel) ?? {};
  return `${tier === "eus" && !isEus(version) ? "stable" : tier}-${minorName(version)}`;
}

export function endsBefore(channel: string, version: string | null): boolean {
  return compareMinors(parseChannel(channel)?.minor, version) < 0;
}

/** Another channel that may offer this version. `oc adm upgrade channel` takes only those that the release lists. */
export function channelToTry({ spec, status }: ClusterVersion, version: string): string | undefined {
  const listed = status.desired.channels;
  const current = parseChannel(spec.channel);
  if (current && !endsBefore(spec.channel, version)) {
    const faster = `fast-${current.minor}`;
    return ["eus", "stable"].includes(current.tier) && listed.includes(faster) ? faster : undefined;
  }
  if (listed.length === 0) return channelOfMinor(spec.channel, version);
  return choicesFor(spec.channel, version).find((name) => listed.includes(name));
}

/** A channel that holds the cluster's own version, for a cluster whose channel does not. */
export function channelToRejoin({ spec, status }: ClusterVersion): string {
  const { version, channels } = status.desired;
  const others = [...choicesFor(spec.channel, version), ...channels].filter((name) => name !== spec.channel);
  return others.find((name) => channels.includes(name)) ?? others[0] ?? spec.channel;
}

/** The best first. */
function choicesFor(channel: string, version: string): string[] {
  return [channelOfMinor(channel, version), ...["stable", "fast"].map((tier) => `${tier}-${minorName(version)}`)];
}
