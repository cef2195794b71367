import { isFinished, type Pod } from "../../../cluster/inputs/pods.ts";
import { nameOf } from "../../../cluster/meta.ts";
import { groupBy } from "../../../util/collections.ts";
import type { Hazard, HazardInputs } from "./hazard.ts";

/** A first part with a dot or a port, or `localhost`, names a registry. */
function shortNamesIn({ spec }: Pod): string[] {
  return [...spec.initContainers, ...spec.containers]
    .map(({ image }) => image)
    .filter((image) => image && !/^([^/]*[.:][^/]*|localhost)\//.test(image));
}

export function shortImageNames({ pods }: HazardInputs): Hazard[] {
  const affected = pods.items.filter((pod) => !isFinished(pod) && shortNamesIn(pod).length > 0);
  return [...groupBy(affected, ({ metadata }) => metadata.namespace)].map(([namespace, [first, ...others]]) => ({
    type: "short-names",
    namespace,
    pods: [nameOf(first), ...others.map(nameOf)],
    images: [...new Set([first, ...others].flatMap(shortNamesIn))],
  }));
}
