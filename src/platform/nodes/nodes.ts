// A node as the machine-config operator sees it.

import { machineConfigPrefix, type Node } from "../../cluster/inputs/nodes.ts";
import { type Condition, conditionOf, minutesSince } from "../../cluster/meta.ts";

function hasRole(node: Node, role: string): boolean {
  return `node-role.kubernetes.io/${role}` in node.metadata.labels;
}

export function isMaster(node: Node): boolean {
  return hasRole(node, "master") || hasRole(node, "control-plane");
}

export function isArbiter(node: Node): boolean {
  return hasRole(node, "arbiter");
}

export function isWindows(node: Node): boolean {
  return node.metadata.labels["kubernetes.io/os"] === "windows";
}

export function machineConfigNote(node: Node, key: string): string {
  return node.metadata.annotations[machineConfigPrefix + key] ?? "";
}

/** The pool that rendered the config which it runs. */
export function configuredPoolOf(node: Node): string | undefined {
  return /^rendered-(.+)-[^-]+$/.exec(machineConfigNote(node, "currentConfig"))?.[1];
}

/** The condition, if it is present and not at its healthy status. */
export function badCondition(node: Node, type: string): Condition | undefined {
  const condition = conditionOf(node, type);
  return condition && condition.status !== (type === "Ready" ? "True" : "False") ? condition : undefined;
}

/** Why the operator will not pick this node. Memory pressure, PID pressure and taints do not count. */
export function notReadyReasons(node: Node): string[] {
  const reasons = [
    badCondition(node, "Ready") && "NotReady",
    badCondition(node, "DiskPressure") && "under DiskPressure",
    badCondition(node, "NetworkUnavailable") && "without its network",
    node.spec.unschedulable && "cordoned",
  ];
  return reasons.filter((reason) => typeof reason === "string");
}

function isAtDesiredConfig(node: Node): boolean {
  return (
    machineConfigNote(node, "currentConfig") === machineConfigNote(node, "desiredConfig") &&
    machineConfigNote(node, "currentImage") === machineConfigNote(node, "desiredImage")
  );
}

export function isDone(node: Node): boolean {
  return (
    machineConfigNote(node, "currentConfig") !== "" &&
    isAtDesiredConfig(node) &&
    machineConfigNote(node, "state") === "Done"
  );
}

export function isDegraded(node: Node): boolean {
  return ["Degraded", "Unreconcilable"].includes(machineConfigNote(node, "state"));
}

export function hasFailedToDrain(node: Node): boolean {
  return machineConfigNote(node, "reason").includes("failed to drain");
}

/** Degraded on its way to a new config. With equal configs it has drifted instead. */
export function isFailing(node: Node): boolean {
  return isDegraded(node) && !isAtDesiredConfig(node);
}

/** Picked by the operator and not yet back in service. Being cordoned or NotReady is then normal. */
export function isInFlight(node: Node): boolean {
  if (isDegraded(node) || machineConfigNote(node, "currentConfig") === "") return false;
  return !isDone(node) || machineConfigNote(node, "desiredDrain") !== machineConfigNote(node, "lastAppliedDrain");
}

/** The daemon asks in `desiredDrain`, and the controller answers in `lastAppliedDrain`, both with `VERB-CONFIG`. */
function drainNote(
  node: Node,
  key: "desiredDrain" | "lastAppliedDrain",
): { verb?: "drain" | "uncordon"; isCurrent: boolean } {
  const note = machineConfigNote(node, key);
  const verb = (["drain", "uncordon"] as const).find((known) => note.startsWith(`${known}-`));
  return { verb, isCurrent: note === `${verb}-${machineConfigNote(node, "desiredConfig")}` };
}

/** The daemon has asked for a drain, and not yet for the uncordon that ends it. */
export function isDrainRequested(node: Node): boolean {
  return drainNote(node, "desiredDrain").verb === "drain";
}

/** Its drain is over: what remains is the OS update, the reboot and the uncordon. */
export function isPastDrain(node: Node): boolean {
  const { verb, isCurrent } = drainNote(node, "lastAppliedDrain");
  return !isDone(node) && verb === "drain" && isCurrent;
}

/** How far a node that has been picked has come. */
export function updateStepOf(node: Node): "picked" | "draining" | "rebooting" | "returning" | "degraded" {
  if (isDegraded(node)) return "degraded";
  const asked = drainNote(node, "desiredDrain");
  if (isDone(node) || (asked.verb === "uncordon" && asked.isCurrent)) return "returning";
  if (isPastDrain(node) || badCondition(node, "Ready")) return "rebooting";
  return asked.verb === "drain" ? "draining" : "picked";
}

/** A machine that was added minutes ago and has yet to finish its first boot. */
export function isJoining(node: Node, now: number): boolean {
  return machineConfigNote(node, "currentConfig") === "" && minutesSince(node.metadata.creationTimestamp, now) < 10;
}

/** A drain is given up after an hour, and the longest stock grace period is as long. */
export const longestUpdateMinutes = 120;

/** When it was cordoned, which for a node in flight is when its update began. */
export function cordonedAt(node: Node): string | undefined {
  return node.spec.taints.find(({ key }) => key === "node.kubernetes.io/unschedulable")?.timeAdded || undefined;
}

/** Those that a release must serve, which leaves out Windows nodes. */
export function architecturesOf(nodes: readonly Node[]): string[] {
  const named = nodes.filter((node) => !isWindows(node)).map(({ status }) => status.nodeInfo.architecture);
  return [...new Set(named.filter((name) => /^[a-z0-9]+$/.test(name)))].sort();
}
