import type { Namespace } from "../../cluster/inputs/namespaces.ts";
import type { ClusterOperator } from "../../cluster/inputs/operators.ts";
import { nameOf } from "../../cluster/meta.ts";

/** What the release or its operators manage. The `openshift-` prefix does not tell: add-ons live under it too. */
export function platformNamespaces(
  namespaces: readonly Namespace[],
  operators: readonly ClusterOperator[],
): Set<string> {
  const released = namespaces.filter(({ metadata }) =>
    Object.keys(metadata.annotations).some((key) => key.startsWith("include.release.")),
  );
  const related = operators.flatMap(({ status }) => status.relatedObjects.map(({ name }) => name));
  const names = new Set([...released.map(nameOf), ...related]);
  // The release creates this one for add-ons to be installed in.
  names.delete("openshift-operators");
  return names;
}
