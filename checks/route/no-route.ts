// Why the update graph shows no route: there is none, or too little of the graph was read to tell.
import type { ClusterVersion } from "../../src/cluster/inputs/cluster-version.ts";
import { minorsOnTheWay, tierOf } from "../../src/platform/release/graph/channels.ts";
import type { ReadGraph } from "../../src/platform/release/graph/graph.ts";
import { isMinor } from "../../src/platform/release/image-reference.ts";
import { minorName } from "../../src/platform/release/versions.ts";
import { listOf } from "../../src/util/wording.ts";

/** What a saved graph lacks that it would have if every channel on the way had been saved. */
export function lackOfSaved(
  { graph, isSaved, minorsReached }: ReadGraph,
  from: string,
  to: string,
): string | undefined {
  if (!isSaved) return undefined;
  if (!graph.has(from)) return `the saved graph lacks ${from}, the cluster's own release`;
  const missing = minorsOnTheWay(from, to)
    .slice(1)
    .filter((minor) => !minorsReached.includes(minor));
  return missing.length > 0 ? `the saved graph lacks the channels that lead into ${listOf(missing)}` : undefined;
}

export function whyNoRoute(
  { graph, isSaved }: ReadGraph,
  clusterVersion: ClusterVersion,
  to: string,
): { summary: string; remedy: string } {
  const from = clusterVersion.status.desired.version;
  const channels = `the ${tierOf(clusterVersion)} channels`;
  const where = isSaved ? "the saved graph" : channels;
  const otherwise = isSaved ? "save the graph anew" : "wait for one, or switch to a faster channel";
  if (!graph.has(from))
    return {
      summary: `${from}, the cluster's own release, is not in ${channels}`,
      remedy: "Switch to a channel that holds it, with oc adm upgrade channel, and run again.",
    };
  const newest = [...graph.keys()].findLast((version) => minorName(version) === minorName(to));
  if (!newest)
    return { summary: `no release of ${minorName(to)} is in ${where}`, remedy: `Name an earlier minor, ${otherwise}.` };
  const summary = isMinor(to) || graph.has(to) ? `no updates lead from ${from} to ${to} in` : `${to} is not in`;
  return {
    summary: `${summary} ${where}`,
    remedy: isMinor(to)
      ? `A new patch may have no update onward yet: ${otherwise}.`
      : `Name the minor alone, for its newest release within reach: --to ${minorName(to)}`,
  };
}
