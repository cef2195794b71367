// On a large cluster most pods have hundreds of nodes to choose from, and no choice matters. The variants then play
// only the corners where room is short, which makes many of them affordable.

import type { Actor, BudgetFacts, Cohort, Scene, Site } from "./model/model.ts";
import type { Rehearsal } from "./simulation/rollout.ts";
import { smallCluster } from "./simulation/scheduler.ts";

export interface Corners {
  scene: Scene;
  /** Whether the variants can tell anything of what this budget, or this pod without one, holds up. */
  covers(culprit: BudgetFacts | Actor): boolean;
}

export function cornersOf(scene: Scene, likeliest: Rehearsal): Corners {
  if (scene.sites.length <= smallCluster) return { scene, covers: () => true };
  const squeezed = new Set([
    ...likeliest.unplaced,
    ...likeliest.stalls.flatMap(({ cause, actors }) => (cause === "no-room-to-migrate" ? actors : [])),
  ]);
  const matters = ({ budgets, machine, role }: Actor): boolean =>
    role === "owned" && (budgets.length > 0 || machine !== undefined);
  const tight = scene.actors.filter(
    (actor) => matters(actor) && (squeezed.has(actor) || actor.replacement.reach.sites.length <= smallCluster),
  );
  if (tight.length === 0) return { scene: { ...scene, actors: [], owners: [] }, covers: () => false };
  const sites = new Set<Site>(
    [...new Set(tight.map(({ replacement }) => replacement.reach))].flatMap((reach) => reach.sites),
  );
  const covered = new Set<BudgetFacts | Actor>(tight.flatMap((actor) => [actor, ...actor.budgets]));

  // With whatever their counts and their placement refer to.
  const kept = new Set(scene.actors.filter((actor) => covered.has(actor) || !actor.site || sites.has(actor.site)));
  const cohorts = new Set<Cohort>(
    [...kept].flatMap(({ replacement: { relations } }) =>
      [...relations.attracts, ...relations.repels, ...relations.spreads].map(({ cohort }) => cohort),
    ),
  );
  if (cohorts.size > 0)
    for (const actor of scene.actors) if (actor.cohorts.some((cohort) => cohorts.has(cohort))) kept.add(actor);
  const groups = new Set<{ actors: Actor[] }>();
  for (const { owner, budgets } of kept) {
    for (const group of owner ? [owner, ...budgets] : budgets) {
      if (!groups.has(group)) for (const actor of group.actors) kept.add(actor);
      groups.add(group);
    }
  }
  return {
    scene: {
      ...scene,
      actors: scene.actors.filter((actor) => kept.has(actor)),
      owners: scene.owners.filter((owner) => groups.has(owner)),
    },
    covers: (culprit) => covered.has(culprit),
  };
}
