import type { Node } from "../../cluster/inputs/nodes.ts";
import type { Pod } from "../../cluster/inputs/pods.ts";
import { conditionAt, conditionOf, findNamed, minutesSince, nameOf } from "../../cluster/meta.ts";
import type { Inputs } from "../../cluster/snapshot.ts";
import { cordonedAt, isArbiter, isInFlight, isMaster, longestUpdateMinutes } from "../nodes/nodes.ts";
import { hasNewConfig } from "../nodes/pools.ts";
import type { UpdateChoice } from "../release/target.ts";
import { isCrashing, troubleOf } from "../workloads/pod-trouble.ts";
import { type GuardSet, guardSetOfPod } from "./guards.ts";

export const controlPlaneInputs = [
  "nodes",
  "pods",
  "pools",
  "operators",
  "etcd",
  "kubeApiServer",
  "kubeControllerManager",
  "kubeScheduler",
] as const;
export type ControlPlaneInputs = Pick<Inputs, (typeof controlPlaneInputs)[number]>;

type Component = GuardSet["operator"];

export const operatorInput = {
  etcd: "etcd",
  "kube-apiserver": "kubeApiServer",
  "kube-controller-manager": "kubeControllerManager",
  "kube-scheduler": "kubeScheduler",
} as const;

/** How long one master's component may be down for a restart, and how long a revision may take to reach them all. */
export const restartMinutes = 10;
export const rolloutMinutes = 30;

/** Only the nodes say which master is being updated. Without them, an outage in an update may well be its own. */
export function cannotExcuse(
  { nodes }: Pick<Inputs, "nodes">,
  { update, version }: { update: UpdateChoice; version: string | null },
): boolean {
  if (nodes.items.length > 0) return false;
  return update.target?.stage === "under-way" || (version === null && nodes.shortfall?.failed === true);
}

/** Tells the outages that are part of a rollout from those that will last. */
export class ControlPlane {
  readonly #inputs: ControlPlaneInputs;
  readonly #now: number;
  readonly guards: readonly Pod[];

  constructor(inputs: ControlPlaneInputs, now: number) {
    this.#inputs = inputs;
    this.#now = now;
    this.guards = inputs.pods.items.filter(guardSetOfPod);
  }

  /** An arbiter runs etcd and nothing else. */
  nodesOf(component: Component): Node[] {
    return this.#inputs.nodes.items.filter((node) => (isArbiter(node) ? component === "etcd" : isMaster(node)));
  }

  /** Why the component or its guard may be down on this node for now, to follow "while". */
  excuse(component: Component, node: Node): string | undefined {
    const name = nameOf(node);
    const began = cordonedAt(node);
    if (isInFlight(node))
      return began && minutesSince(began, this.#now) >= longestUpdateMinutes ? undefined : `${name} is being updated`;
    const guard = this.guards.find(
      ({ metadata, spec }) => metadata.namespace === `openshift-${component}` && spec.nodeName === name,
    );
    const trouble = guard && troubleOf(guard);
    if (trouble && (isCrashing(trouble) || minutesSince(trouble.since, this.#now) >= restartMinutes)) return undefined;
    if (this.#hasJustRebooted(node)) return `${name} settles after its reboot`;
    return this.#isTakingRevision(component, name, trouble !== undefined)
      ? `${name} takes a new ${component} revision`
      : undefined;
  }

  #hasJustRebooted(node: Node): boolean {
    const isRecent = (time: string | undefined): boolean => minutesSince(time, this.#now) < restartMinutes;
    const pool = findNamed(this.#inputs.pools.items, isArbiter(node) ? "arbiter" : "master");
    if (!pool || node.spec.unschedulable || !isRecent(conditionAt(node, "Ready", "True")?.lastTransitionTime))
      return false;
    if (hasNewConfig(pool)) return true;
    // The pool counts as updated at the last master's uncordon, before its guards are back.
    const operator = findNamed(this.#inputs.operators.items, "machine-config");
    const progressing = operator && conditionOf(operator, "Progressing");
    return progressing?.status === "True" || isRecent(progressing?.lastTransitionTime);
  }

  #isTakingRevision(component: Component, node: string, provedYoung: boolean): boolean {
    const [config] = this.#inputs[operatorInput[component]].items;
    const operator = findNamed(this.#inputs.operators.items, component);
    const rollout =
      (config && conditionAt(config, "NodeInstallerProgressing", "True")) ??
      (operator && conditionAt(operator, "Progressing", "True"));
    const isYoung = minutesSince(rollout?.lastTransitionTime, this.#now) < rolloutMinutes;
    // Only the operator's own resource says which node's turn it is.
    if (!config) return isYoung && provedYoung;
    return (
      config.status.nodeStatuses.some((status) => status.nodeName === node && status.targetRevision > 0) &&
      (provedYoung || isYoung)
    );
  }
}
