// The controllers that are known to write MachineConfigPools.
import type { Pool } from "../../cluster/inputs/pools.ts";

/** What each leaves in the key of an annotation or label, or as a field manager. */
const writerMarks: [name: string, mark: RegExp][] = [
  ["Argo CD", /^argocd/],
  ["Flux", /toolkit\.fluxcd\.io\/|^(kustomize|helm)-controller$/],
  ["the SR-IOV operator", /^sriov/],
  ["an ACM policy", /^config-policy-controller$/],
];

export function writersOf({ metadata: { annotations, labels, managedFields } }: Pool): string[] {
  const marks = [...Object.keys({ ...annotations, ...labels }), ...managedFields.map(({ manager }) => manager)];
  return writerMarks.filter(([, mark]) => marks.some((candidate) => mark.test(candidate))).map(([name]) => name);
}
