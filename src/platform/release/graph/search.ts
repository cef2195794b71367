// The best way through the update graph.
import type { Graph, GraphRelease } from "./graph.ts";

/** What speaks against an edge, the worst first. */
const objections = ["exposed", "unevaluated", "faster-channel"] as const;
export type Objection = (typeof objections)[number];

export interface Search {
  start: GraphRelease;
  isGoal(release: GraphRelease): boolean;
  /** `barred` leaves the edge out. */
  objectionTo(from: GraphRelease, to: GraphRelease): Objection | "barred" | undefined;
}

interface Way {
  /** How many of its edges have each objection. */
  objections: number[];
  /** Each release after the start, by its place in the graph. */
  places: number[];
}

/**
 * The releases after the start, on the way to the newest goal among those with the least against them. It has the
 * fewest hops, and then the newest releases, the first hop's before the second's. Empty if the start is that goal.
 */
export function bestWay(graph: Graph, { start, isGoal, objectionTo }: Search): GraphRelease[] | undefined {
  const releases = [...graph.values()];
  const placeOf = new Map(releases.map((release, place) => [release, place]));
  const lastGoal = releases.findLastIndex(isGoal);
  const ways = new Map<GraphRelease, Way>([[start, { objections: objections.map(() => 0), places: [] }]]);
  let best: Way | undefined;
  // Updates only go forward, so the way to a release is settled once all older ones have been left.
  for (const [at, from] of releases.entries()) {
    const way = ways.get(from);
    if (!way) continue;
    if (isGoal(from) && (!best || compare(way.objections, best.objections) <= 0)) best = way;
    for (const to of from.updates.keys()) {
      const place = placeOf.get(to) ?? at;
      if (place <= at || place > lastGoal) continue;
      const known = ways.get(to);
      // An edge only adds to what speaks against a way, so most need not be judged.
      if (known && !isBetter(way.objections, way.places, known)) continue;
      const objection = objectionTo(from, to);
      if (objection === "barred") continue;
      const against = way.objections.map((amount, index) => amount + Number(objections[index] === objection));
      if (!known || isBetter(against, way.places, known))
        ways.set(to, { objections: against, places: [...way.places, place] });
    }
  }
  return best?.places.flatMap((place) => releases[place] ?? []);
}

/** `before` lacks the release at which both ways end. */
function isBetter(against: readonly number[], before: readonly number[], known: Way): boolean {
  const longer = before.length + 1 - known.places.length;
  return (compare(against, known.objections) || longer || -compare(before, known.places)) < 0;
}

/** By the first number that differs. */
function compare(a: readonly number[], b: readonly number[]): number {
  const index = a.findIndex((value, at) => value !== b[at]);
  return index < 0 ? 0 : (a[index] ?? 0) - (b[index] ?? 0);
}
