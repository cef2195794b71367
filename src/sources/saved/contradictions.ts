// A kind that appears in the files is taken as complete, unless other saved objects show that it is not.
import { addonResources } from "../../cluster/inputs/addons.ts";
import { budgets } from "../../cluster/inputs/budgets.ts";
import { nodes } from "../../cluster/inputs/nodes.ts";
import { isFinished, isTerminating, type Pod, pods } from "../../cluster/inputs/pods.ts";
import { pools } from "../../cluster/inputs/pools.ts";
import { pvcs, volumes } from "../../cluster/inputs/volumes.ts";
import { controllerOf, type KubeObject, nameOf, qualifiedName } from "../../cluster/meta.ts";
import type { Resource } from "../../cluster/resource.ts";
import { configuredPoolOf } from "../../platform/nodes/nodes.ts";
import { count } from "../../util/wording.ts";

export type Saved = <T extends KubeObject>(resource: Resource<T>) => T[];

/** What one saved object says must exist, and the object that says so. */
type Reference = [wanted: string | undefined, by: KubeObject];

const running = (saved: Saved): Pod[] => saved(pods).filter((pod) => !isFinished(pod) && !isTerminating(pod));

const referencesTo: Readonly<Record<string, (saved: Saved) => Reference[]>> = {
  [nodes.kind]: (saved) => running(saved).map((pod) => [pod.spec.nodeName, pod]),
  [pools.kind]: (saved) => saved(nodes).map((node) => [configuredPoolOf(node), node]),
  [volumes.kind]: (saved) => saved(pvcs).map((pvc) => [pvc.spec.volumeName, pvc]),
  [addonResources.virtualMachineInstances.kind]: (saved) =>
    running(saved).map((pod) => {
      const owner = controllerOf(pod);
      return [owner?.kind === "VirtualMachineInstance" ? `${pod.metadata.namespace}/${owner.name}` : undefined, pod];
    }),
};

/** Why the saved objects of a kind cannot be all of them. */
export function contradictionOf(resource: Resource, saved: Saved): string | undefined {
  if (resource.kind === pods.kind) {
    const namespaces = new Set(saved(pods).map(({ metadata }) => metadata.namespace));
    const budget = saved(budgets).find(
      ({ metadata, status }) => status.currentHealthy > 0 && !namespaces.has(metadata.namespace),
    );
    return (
      budget &&
      `the files hold no pod of ${budget.metadata.namespace}, although budget ${nameOf(budget)} counts some there`
    );
  }
  const references = referencesTo[resource.kind]?.(saved) ?? [];
  const names = new Set(references.length > 0 ? saved(resource).map(qualifiedName) : []);
  const [wanted, by] = references.find(([name]) => name && !names.has(name)) ?? [];
  return by && `the files lack ${resource.kind} ${wanted}, which ${qualifiedName(by)} names`;
}

/** A folder of nodes, one a file, does not show where it ends. The pools' counts do. */
export function uncountedNodes(saved: Saved): string | undefined {
  const counted = saved(pools).reduce((sum, { status }) => sum + (status.machineCount ?? 0), 0);
  const held = saved(nodes).length;
  return held < counted ? `the files hold ${count(held, "node")}, although the pools count ${counted}` : undefined;
}
