import { condition, type Node } from "./kinds.ts";

const prefix = "machineconfiguration.openshift.io/";
const keys = ["currentConfig", "desiredConfig", "state", "reason", "desiredDrain", "lastAppliedDrain"] as const;

/** The annotations through which the operator's parts talk to each other. */
export type UpdateState = Partial<Record<(typeof keys)[number], string>>;

export function updateState({ metadata }: Node): UpdateState {
  return Object.fromEntries(keys.map((key) => [key, metadata.annotations?.[prefix + key]]));
}

export function asAnnotations(state: UpdateState): Record<string, string> {
  return Object.fromEntries(Object.entries(state).map(([key, value]) => [prefix + key, value]));
}

/** The annotations of a node that is at rest on a config. */
export function restingOn(config: string): Record<string, string> {
  const drain = `uncordon-${config}`;
  const configs = { currentConfig: config, desiredConfig: config };
  return asAnnotations({ ...configs, state: "Done", reason: "", desiredDrain: drain, lastAppliedDrain: drain });
}

export function isReady(node: Node): boolean {
  const wanted = Object.entries({ Ready: "True", DiskPressure: "False", NetworkUnavailable: "False" });
  return !node.spec.unschedulable && wanted.every(([type, good]) => (condition(node, type)?.status ?? good) === good);
}

export function isDone(node: Node): boolean {
  const { currentConfig, desiredConfig, state } = updateState(node);
  return Boolean(currentConfig) && currentConfig === desiredConfig && state === "Done";
}

export function isDegraded(node: Node): boolean {
  return ["Degraded", "Unreconcilable"].includes(updateState(node).state ?? "");
}

export function isPicked(node: Node): boolean {
  const { currentConfig, desiredConfig } = updateState(node);
  return currentConfig !== desiredConfig;
}

export const isFailing = (node: Node) => isPicked(node) && isDegraded(node);

export const isUnavailable = (node: Node) => !isReady(node) || !(isDone(node) || isFailing(node));
