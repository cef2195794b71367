// The scheduler's filters that depend on a node alone, not on what runs there.
import type { TextMap } from "../../cluster/fields.ts";
import type { Namespace } from "../../cluster/inputs/namespaces.ts";
import type { Node } from "../../cluster/inputs/nodes.ts";
import type { NodeSelectorTerm, Toleration } from "../../cluster/inputs/pod-spec.ts";
import type { Volume } from "../../cluster/inputs/volumes.ts";
import { hasLabels, meets } from "../workloads/selectors.ts";

export interface Taint {
  key: string;
  value?: string;
  effect: string;
}

export const cordonTaint: Taint = { key: "node.kubernetes.io/unschedulable", effect: "NoSchedule" };
/** The machine-config operator puts it on each node that awaits its turn. */
export const waitingTaint: Taint = { key: "UpdateInProgress", effect: "PreferNoSchedule" };

export function tolerates(tolerations: readonly Toleration[], taint: Taint): boolean {
  return tolerations.some(
    ({ key, operator, value, effect }) =>
      (effect === "" || effect === taint.effect) &&
      (key === "" || key === taint.key) &&
      (operator === "Exists" || value === (taint.value ?? "")),
  );
}

/** An empty term matches nothing. */
export function matchesTerm({ metadata }: Node, { matchExpressions, matchFields }: NodeSelectorTerm): boolean {
  return (
    matchExpressions.length + matchFields.length > 0 &&
    matchExpressions.every((rule) => meets(metadata.labels, rule)) &&
    matchFields.every((rule) => meets({ "metadata.name": metadata.name }, rule))
  );
}

export function matchesNodeAffinity(
  node: Node,
  nodeSelector: TextMap,
  terms: readonly NodeSelectorTerm[] | undefined,
): boolean {
  return hasLabels(node.metadata.labels, nodeSelector) && (terms?.some((term) => matchesTerm(node, term)) ?? true);
}

const zoneLabel = /^(topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region)$/;

/** What ties a volume to some nodes. */
export interface VolumeTie {
  terms?: NodeSelectorTerm[];
  zones: [label: string, value: string][];
}

export function tieOf({ metadata, spec }: Volume): VolumeTie | undefined {
  const terms = spec.nodeAffinity.required?.nodeSelectorTerms;
  const zones = Object.entries(metadata.labels).filter(([label]) => zoneLabel.test(label));
  return terms || zones.length > 0 ? { terms, zones } : undefined;
}

export function reachesVolume(node: Node, { terms, zones }: VolumeTie): boolean {
  if (!matchesNodeAffinity(node, {}, terms)) return false;
  const { labels } = node.metadata;
  // A node with no zone at all is taken to be in a cluster that has only one.
  if (zones.length === 0 || !Object.keys(labels).some((label) => zoneLabel.test(label))) return true;
  return zones.every(([label, value]) =>
    value.split("__").includes(labels[label] ?? labels[label.replace("failure-domain.beta", "topology")] ?? ""),
  );
}

/** The selector that admission merges into a namespace's new pods. Undefined if nothing sets one. */
export function projectNodeSelector(namespace: Namespace | undefined, clusterDefault: string): TextMap | undefined {
  const annotations = namespace?.metadata.annotations;
  if (!annotations || "scheduler.alpha.kubernetes.io/node-selector" in annotations) return undefined;
  const selector = annotations["openshift.io/node-selector"] ?? (clusterDefault || undefined);
  if (selector === undefined) return undefined;
  const pairs = selector.split(",").filter((pair) => pair.trim() !== "");
  return Object.fromEntries(
    pairs.map((pair) => pair.split(/==?/)).map(([key = "", value = ""]) => [key.trim(), value.trim()]),
  );
}
