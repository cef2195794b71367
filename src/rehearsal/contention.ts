// On a large cluster most pods have hundreds of nodes to choose from, and no choice matters. The variants then play
// only the part where room is short, which makes many of them affordable.

import type { Model, ModelBudget, ModelNode, ModelPod, PodSet } from "./model/model.ts";
import type { Rehearsal } from "./simulation/rollout.ts";
import { smallCluster } from "./simulation/scheduler.ts";

export interface Submodel {
  model: Model;
  /** Whether the variants can tell anything of what this budget, or this pod without one, holds up. */
  covers(culprit: ModelBudget | ModelPod): boolean;
}

export function contendedPartOf(model: Model, likeliest: Rehearsal): Submodel {
  if (model.nodes.length <= smallCluster) return { model, covers: () => true };
  const squeezed = new Set([
    ...likeliest.unplaced,
    ...likeliest.stalls.flatMap(({ cause, pods }) => (cause === "no-room-to-migrate" ? pods : [])),
  ]);
  const matters = ({ budgets, vm, role }: ModelPod): boolean =>
    role === "owned" && (budgets.length > 0 || vm !== undefined);
  const tight = model.pods.filter(
    (modelPod) =>
      matters(modelPod) && (squeezed.has(modelPod) || modelPod.replacement.eligible.nodes.length <= smallCluster),
  );
  if (tight.length === 0) return { model: { ...model, pods: [], owners: [] }, covers: () => false };
  const nodes = new Set<ModelNode>(
    [...new Set(tight.map(({ replacement }) => replacement.eligible))].flatMap((eligible) => eligible.nodes),
  );
  const covered = new Set<ModelBudget | ModelPod>(tight.flatMap((modelPod) => [modelPod, ...modelPod.budgets]));

  // With whatever their counts and their placement refer to.
  const kept = new Set(
    model.pods.filter((modelPod) => covered.has(modelPod) || !modelPod.node || nodes.has(modelPod.node)),
  );
  const podSets = new Set<PodSet>(
    [...kept].flatMap(({ replacement: { relations } }) =>
      [...relations.affinities, ...relations.antiAffinities, ...relations.spreads].map(({ podSet }) => podSet),
    ),
  );
  if (podSets.size > 0)
    for (const modelPod of model.pods) if (modelPod.podSets.some((podSet) => podSets.has(podSet))) kept.add(modelPod);
  const groups = new Set<{ pods: ModelPod[] }>();
  for (const { owner, budgets } of kept) {
    for (const group of owner ? [owner, ...budgets] : budgets) {
      if (!groups.has(group)) for (const modelPod of group.pods) kept.add(modelPod);
      groups.add(group);
    }
  }
  return {
    model: {
      ...model,
      pods: model.pods.filter((modelPod) => kept.has(modelPod)),
      owners: model.owners.filter((owner) => groups.has(owner)),
    },
    covers: (culprit) => covered.has(culprit),
  };
}
