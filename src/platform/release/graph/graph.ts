// The update graph: what an update service replies for one channel, and several such replies joined by version.
import semver from "semver";
import * as z from "zod";
import { list, struct, text, textMap } from "../../../cluster/fields.ts";
import { cached } from "../../../util/collections.ts";
import { isVersion } from "../image-reference.ts";
import { minorName, nextMinors } from "../versions.ts";

/** Its name in gaps. */
export const graphInput = "update graph";

const channelsKey = "io.openshift.upgrades.graph.release.channels";

const node = z.object({
  version: z.string().refine((version) => isVersion(version) && semver.valid(version) !== null, "not a version"),
  payload: z.string().regex(/^[\w[][!-~]*$/, "not an image"),
  metadata: textMap([channelsKey]),
});

const risk = z.object({
  name: text,
  message: text,
  url: text,
  matchingRules: list(z.object({ type: text, promql: struct({ promql: text }) })),
});

/** Tested in place: a joined graph has some 100,000 edges, and a schema would copy each. */
function edgeList<T>(isEdge: (edge: T) => boolean, expected: string): z.ZodType<T[]> {
  return z.custom<T[]>((all) => Array.isArray(all) && all.every((edge) => edge && isEdge(edge)), expected);
}
const indexPairs = edgeList<[number, number]>(
  (edge) => Array.isArray(edge) && edge.length === 2 && edge.every(Number.isInteger),
  "expected pairs of indexes",
);
const versionPairs = edgeList<{ from: string; to: string }>(
  ({ from, to }) => typeof from === "string" && typeof to === "string",
  "expected versions under from and to",
);

export const graphReply = z
  .object({
    nodes: z.array(node),
    edges: indexPairs,
    conditionalEdges: list(z.object({ edges: versionPairs.nullish(), risks: list(risk) })),
  })
  .refine(({ nodes, edges }) => edges.every((ends) => nodes[ends[0]] && nodes[ends[1]]), {
    path: ["edges"],
    message: "one names a node that does not exist",
  });
export type GraphReply = z.output<typeof graphReply>;

export interface ChannelGraph {
  reply: GraphReply;
  /** What was asked for, or what the file is named after. It counts only for releases that list no channels. */
  channel?: string;
}

export type Rule = { type: "Always" } | { type: "PromQL"; query: string };

export interface DeclaredRisk {
  name: string;
  message: string;
  url: string;
  /** Those of a known type, in order. */
  rules: Rule[];
}

export interface GraphRelease {
  version: string;
  image: string;
  channels: Set<string>;
  /** The updates from it, each with its risks. Edges that have the same risks share one array. */
  updates: Map<GraphRelease, readonly DeclaredRisk[]>;
}

/** By version, the oldest first. */
export type Graph = ReadonlyMap<string, GraphRelease>;

export interface ReadGraph {
  graph: Graph;
  architecture: string;
  /** Addresses and paths, to show. */
  origins: string[];
  /** Some of it is from files, which hold only the channels that someone saved, as they were then. */
  isSaved: boolean;
  /** The minors that some reply holds together with the one before, and so with every update into them. */
  minorsReached: string[];
  /** Saves the channels that the route needs. */
  saveCommand: string;
  /** Why some of it, or all, was not read. */
  fault?: string;
}

export const saveGraph = "Save the graph on a connected machine, and add --graph graph";

export function howToSave(command: string): string {
  return `${saveGraph}: ${command}`;
}

export function minorsReachedBy(parts: readonly ChannelGraph[]): string[] {
  return parts.flatMap(({ reply }) => {
    const held = new Set(reply.nodes.map(({ version }) => minorName(version)));
    return [...held].flatMap(nextMinors).filter((minor) => held.has(minor));
  });
}

const unconditional: readonly DeclaredRisk[] = [];

/** Where replies disagree, as those saved on different days do, the more careful one counts. */
export function joinGraphs(parts: readonly ChannelGraph[]): Graph {
  const releases = new Map<string, GraphRelease>();
  for (const { reply, channel } of parts) {
    const indexed = reply.nodes.map(({ version, payload, metadata }) => {
      const release = cached(releases, version, () => ({
        version,
        image: payload,
        channels: new Set<string>(),
        updates: new Map(),
      }));
      const listed = metadata[channelsKey]?.split(",").map((name) => name.trim()) ?? [channel];
      for (const name of listed) if (name && /^\w[\w.-]*$/.test(name)) release.channels.add(name);
      return release;
    });
    for (const [from, to] of reply.edges) {
      const target = indexed[to];
      if (target) indexed[from]?.updates.set(target, unconditional);
    }
  }
  const dropped = parts.flatMap(({ reply }) => addConditionalEdges(releases, reply));
  for (const [from, to] of dropped) from.updates.delete(to);
  return new Map([...releases].sort(([a], [b]) => semver.compareBuild(a, b)));
}

/** Gives the edges that the cluster-version operator drops: those in two groups, or with a risk that it cannot test. */
function addConditionalEdges(releases: Graph, { conditionalEdges }: GraphReply): [GraphRelease, GraphRelease][] {
  const dropped: [GraphRelease, GraphRelease][] = [];
  const seen = new Map<GraphRelease, Set<GraphRelease>>();
  for (const group of conditionalEdges) {
    const risks = group.risks.map(declared);
    const isUsable = risks.length > 0 && risks.every(({ rules }) => rules.length > 0);
    const joined = new Map<readonly DeclaredRisk[], readonly DeclaredRisk[]>();
    for (const edge of group.edges ?? []) {
      const [from, to] = [releases.get(edge.from), releases.get(edge.to)];
      if (!from || !to) continue;
      const targets = cached(seen, from, () => new Set());
      if (!isUsable || targets.has(to)) dropped.push([from, to]);
      targets.add(to);
      const earlier = from.updates.get(to) ?? unconditional;
      from.updates.set(
        to,
        cached(joined, earlier, () => [...new Map([...earlier, ...risks].map((one) => [keyOf(one), one])).values()]),
      );
    }
  }
  return dropped;
}

function keyOf({ name, rules }: DeclaredRisk): string {
  return JSON.stringify([name, rules]);
}

function declared({ matchingRules, ...rest }: z.output<typeof risk>): DeclaredRisk {
  const rules = matchingRules.flatMap(({ type, promql: { promql: query } }): Rule[] => {
    if (type === "Always") return [{ type }];
    return type === "PromQL" && query ? [{ type, query }] : [];
  });
  return { ...rest, rules };
}
