// A cluster's route through the update graph: the search, with the cluster's channel and exposure put to it.
import type { ClusterVersion } from "../../../cluster/inputs/cluster-version.ts";
import type { Shortfall } from "../../../cluster/reading.ts";
import { cached } from "../../../util/collections.ts";
import { isMinor } from "../image-reference.ts";
import { compareMinors, isOlder, minorName, nextMinors } from "../versions.ts";
import { channelsOfHops, isBeyondTier, tierOf } from "./channels.ts";
import { type Answer, type Exposure, exposureTo, ownExposure } from "./exposure.ts";
import type { DeclaredRisk, Graph, GraphRelease, ReadGraph } from "./graph.ts";
import { bestWay, type Objection } from "./search.ts";

export interface RouteQuestion {
  graph: Graph;
  clusterVersion: ClusterVersion;
  from: string;
  /** A version, or X.Y. */
  to: string;
  /** Leaves out the other edges. */
  allows?: (from: string, to: string) => boolean;
}

export interface GraphHop extends Exposure {
  from: string;
  to: string;
  image: string;
  channel: string | null;
}

export interface FoundRoute {
  /** Undefined if there is no route, and empty if the cluster is there. */
  hops?: GraphHop[];
  /** A shorter or newer route, which only risks that could not be evaluated kept from being chosen. */
  passedOver?: GraphHop[];
}

export type Searched = ReadGraph & FoundRoute;

/** `to` is a version, or X.Y. */
export function isPast(from: string, to: string): boolean {
  return compareMinors(from, to) > 0 || isOlder(to, from);
}

/** Puts queries to the cluster. It gives an answer for each, in their order, or why it can answer none at all. */
export type Ask = (queries: readonly string[]) => Promise<Answer[] | Shortfall>;

/** Undefined for a query that has not been asked. */
type Answers = (query: string) => Answer | undefined;

/**
 * A joined graph holds hundreds of queries, some of them heavy, so only those on the best route so far are asked.
 * One that was not asked counts as passed, so the first route that has none left is the best of all.
 */
export async function findRoute(question: RouteQuestion, ask: Ask): Promise<FoundRoute> {
  const answers = new Map<string, Answer>();
  let refusal: Shortfall | undefined;
  const known: Answers = (query) => answers.get(query) ?? refusal;
  for (;;) {
    const { hops, unasked } = routeBy(question, known);
    if (unasked.length === 0) return withPassedOver(hops, question, known);
    const given = await ask(unasked);
    if (!Array.isArray(given)) refusal = given;
    else for (const [index, query] of unasked.entries()) answers.set(query, given[index] ?? unanswered);
  }
}

const unanswered = { reason: "its query was not answered", remedy: "Run again." };

function withPassedOver(hops: GraphHop[] | undefined, question: RouteQuestion, answers: Answers): FoundRoute {
  if (!hops?.every(({ recommended }) => recommended)) return { hops };
  const hopeful = routeBy(question, answers, "hopeful").hops;
  if (!hopeful?.some(({ recommended }) => recommended === null)) return { hops };
  // That there is nothing newer to go to has not been shown.
  return hops.length === 0 ? { hops: hopeful } : { hops, passedOver: hopeful };
}

function routeBy(
  { graph, clusterVersion, from, to, allows }: RouteQuestion,
  answers: Answers,
  mood?: "hopeful",
): { hops?: GraphHop[]; unasked: string[] } {
  const start = graph.get(from);
  if (!start) return { unasked: [] };
  const present = clusterVersion.status.desired.version;
  function exposureOf(a: GraphRelease, b: GraphRelease, judge: (risks: readonly DeclaredRisk[]) => Exposure): Exposure {
    const risks = a.updates.get(b) ?? [];
    return (a.version === present && ownExposure(clusterVersion, b.version, risks)) || judge(risks);
  }

  const tier = tierOf(clusterVersion);
  const beyondTier = new Map<GraphRelease, boolean>();
  const exposures = new Map<readonly DeclaredRisk[], Exposure>();
  const judgeOnce = (risks: readonly DeclaredRisk[]): Exposure =>
    cached(exposures, risks, () => exposureTo(risks, (query) => answers(query) ?? false));
  const minors = new Map<GraphRelease, [own: string, ...next: string[]]>();
  const minorsFrom = (release: GraphRelease): [string, ...string[]] =>
    cached(minors, release, () => [minorName(release.version), ...nextMinors(release.version)]);
  function objectionTo(a: GraphRelease, b: GraphRelease): Objection | "barred" | undefined {
    // The cluster refuses to skip a minor, whatever a graph that was put together by hand says.
    if (!minorsFrom(a).includes(minorsFrom(b)[0])) return "barred";
    if (allows && !allows(a.version, b.version)) return "barred";
    const { recommended } = exposureOf(a, b, judgeOnce);
    if (recommended === false) return "exposed";
    if (recommended === null && !mood) return "unevaluated";
    return cached(beyondTier, b, () => isBeyondTier(b, tier)) ? "faster-channel" : undefined;
  }
  const byMinor = isMinor(to);
  const isGoal = ({ version }: GraphRelease): boolean => (byMinor ? minorName(version) : version) === to;
  const way = bestWay(graph, { start, isGoal, objectionTo });
  if (!way) return { unasked: [] };

  const unasked = new Set<string>();
  function answerTo(query: string): Answer {
    if (answers(query) === undefined) unasked.add(query);
    return answers(query) ?? false;
  }
  const channels = channelsOfHops(clusterVersion, [start, ...way]);
  const hops = way.map((release, index): GraphHop => {
    const before = way[index - 1] ?? start;
    return {
      from: before.version,
      to: release.version,
      image: release.image,
      channel: channels[index] ?? null,
      ...exposureOf(before, release, (risks) => exposureTo(risks, answerTo)),
    };
  });
  return { hops, unasked: [...unasked] };
}
