import { budgetsOver, evict, isDrained } from "../../lab/stand-ins/drain.ts";
import { type Budget, fullName } from "../../lab/stand-ins/kinds.ts";
import { updateState } from "../../lab/stand-ins/node-state.ts";
import type { ClusterView } from "../../lab/stand-ins/view.ts";
import { renderedConfig } from "./generator/machines.ts";
import { paddingNamespaces } from "./generator/platform.ts";
import { itemsOf, type List } from "./state.ts";

/** The rule "some budget is at zero". The padding is spared, or the rule would fire on every cluster. */
export function budgetsAtZero(state: List[]): string[] {
  return itemsOf<Budget>(state, "PodDisruptionBudget")
    .filter(
      ({ metadata, status }) =>
        status.disruptionsAllowed === 0 && !paddingNamespaces.includes(metadata.namespace ?? ""),
    )
    .map(fullName);
}

/** The budgets that refuse a server-side dry run of some eviction that the upgrade still has to make. */
export async function budgetsRefusingDryRun(view: ClusterView): Promise<string[]> {
  const drained = view.pools.all().map((pool) => renderedConfig(pool.metadata.name, "new"));
  const toDrain = view.nodes
    .all()
    .filter((node) => !drained.some((config) => updateState(node).lastAppliedDrain?.endsWith(config)))
    .map((node) => node.metadata.name);
  const refusing = new Set<string>();
  for (const pod of view.pods.all()) {
    if (!toDrain.includes(pod.spec.nodeName ?? "") || !isDrained(view, pod)) continue;
    if (!(await evict(view, pod, { dryRun: true }))) continue;
    for (const budget of budgetsOver(view, pod)) refusing.add(budget);
  }
  return [...refusing];
}
