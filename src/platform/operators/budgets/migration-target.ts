// Where KubeVirt can send a running machine.
import type { TextMap } from "../../../cluster/fields.ts";
import type { Node } from "../../../cluster/inputs/nodes.ts";
import type { Pod } from "../../../cluster/inputs/pods.ts";

/** For each label that a machine's node has under the first prefix, its next node needs one under the second. */
type Carried = readonly (readonly [source: string, target: string])[];

const hostModel: Carried = [
  ["host-model-cpu.node.kubevirt.io/", "cpu-model-migration.node.kubevirt.io/"],
  ["host-model-required-features.node.kubevirt.io/", "cpu-feature.node.kubevirt.io/"],
];
const vendor: Carried = [["cpu-vendor.node.kubevirt.io/", "cpu-vendor.node.kubevirt.io/"]];

/** The selectors that a migration adds. A pod that has been migrated has them already, and gains no others. */
export function cpuSelectorsFor({ spec }: Pod, { metadata }: Node, isHostModel: boolean): TextMap {
  const selected = Object.keys(spec.nodeSelector);
  const carried = (isHostModel ? [hostModel, vendor] : [vendor])
    .filter((prefixes) => !prefixes.some(([, target]) => selected.some((key) => key.startsWith(target))))
    .flat();
  const labels = Object.entries(metadata.labels);
  return Object.fromEntries(
    carried.flatMap(([source, target]) =>
      labels
        .filter(([key]) => key.startsWith(source))
        .map(([key, value]) => [target + key.slice(source.length), value]),
    ),
  );
}

/** The pod with these further selectors, and kept off the `avoided` nodes. */
export function targetPodOf(pod: Pod, selectors: TextMap, avoided: string[]): Pod {
  const spec = { ...pod.spec, nodeSelector: { ...pod.spec.nodeSelector, ...selectors } };
  if (avoided.length === 0) return { ...pod, spec };
  const { nodeAffinity } = spec.affinity;
  const terms = nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const nodeSelectorTerms = (terms ?? [{ matchExpressions: [], matchFields: [] }]).map((term) => ({
    ...term,
    matchFields: [...term.matchFields, { key: "metadata.name", operator: "NotIn", values: avoided }],
  }));
  const narrowed = { ...nodeAffinity, requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } };
  return { ...pod, spec: { ...spec, affinity: { ...spec.affinity, nodeAffinity: narrowed } } };
}
