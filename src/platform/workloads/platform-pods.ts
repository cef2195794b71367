import type { ClusterOperator } from "../../cluster/inputs/operators.ts";
import { isFinished, type Pod } from "../../cluster/inputs/pods.ts";
import { controllerOf, nameOf } from "../../cluster/meta.ts";
import type { Inputs } from "../../cluster/snapshot.ts";
import { releaseOperators } from "../operators/health.ts";
import { platformNamespaces } from "./platform-namespaces.ts";

export type PlatformInputs = Pick<Inputs, "pods" | "namespaces" | "operators">;

/** Operators list these too, but anyone installs into them. */
const sharedNamespaces = ["default", "kube-system", "openshift"];

/** The namespaces whose pods the release runs. */
export function releaseNamespaces({ namespaces, operators }: Omit<PlatformInputs, "pods">): Set<string> {
  const names = platformNamespaces(namespaces.items, releaseOperators(operators.items));
  for (const name of sharedNamespaces) names.delete(name);
  return names;
}

/** The unfinished pods that an update replaces or waits for: no bare pod, and no catalog of add-ons. */
export function platformPodsOf(inputs: PlatformInputs): Pod[] {
  const namespaces = releaseNamespaces(inputs);
  return inputs.pods.items.filter((pod) => {
    if (!namespaces.has(pod.metadata.namespace) || isFinished(pod)) return false;
    const kind = controllerOf(pod)?.kind;
    return kind !== undefined && kind !== "CatalogSource";
  });
}

/** The operator that runs a namespace. Many list those that they only depend on, so a tie goes by name. */
export function operatorOf(namespace: string, operators: readonly ClusterOperator[]): string | undefined {
  const related = operators
    .filter(({ status }) => status.relatedObjects.some(({ name }) => name === namespace))
    .map(nameOf);
  if (related.length === 1) return related[0];
  const own = namespace.replace(/^openshift-|-operator$/g, "");
  return related.find((name) => name === own || name === `openshift-${own}`);
}
