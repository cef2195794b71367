// Whether an operator's controller runs. Its budgets, webhooks and custom resources outlive it, so only a pod shows that.

import { containerStatusesOf, isFinished, isTerminating, type Pod } from "../../../cluster/inputs/pods.ts";
import { controllerOf, findIn, type KubeObject, minutesSince, nameOf, qualifiedName } from "../../../cluster/meta.ts";
import { covers } from "../../../cluster/reading.ts";
import { type Change, manual, ocIn, type Proposal } from "../../proposals.ts";
import { isCrashing, troubleOf } from "../../workloads/pod-trouble.ts";
import { creationFailureOf, isOverdue } from "../../workloads/workloads.ts";
import { holds, oncePerContext, type RuleContext, type Ruling } from "./ruling.ts";

const restartMinutes = 10;
/** How long a pod may be away for its node's update. */
export const outageMinutes = 45;
/** Longer than a restart, a reboot or an update of the API servers explains. */
const recoveryMinutes = 60;

/** It is not ready, and neither a restart nor this rollout explains that. */
export function isDown(pod: Pod, { now, rollingSince }: RuleContext): boolean {
  const trouble = troubleOf(pod);
  if (!trouble) return false;
  // Controllers exit when they lose their lease, so a first back-off proves nothing.
  const restarts = Math.max(0, ...containerStatusesOf(pod).map(({ restartCount }) => restartCount));
  if (isCrashing(trouble) && !(restarts > 0 && restarts < 3)) return true;
  const isMoved = rollingSince !== undefined && Date.parse(trouble.since) >= rollingSince;
  return minutesSince(trouble.since, now) >= (isMoved ? outageMinutes : restartMinutes);
}

export interface Outage {
  /** Follows "because". */
  reason: string;
  remedy: Proposal[];
  /** A pod that began to fail lately may recover. One that has long failed, or does not exist, will not. */
  heals: boolean;
}

/** Undefined while it runs, and while the pods that were not read may hold it. */
export type OutageOf = (context: RuleContext, where?: { namespace?: string; node?: string }) => Outage | undefined;

/** `isOwn` picks its pods, and the ReplicaSets that carry their labels. */
export function controller(name: string, isOwn: (object: KubeObject) => boolean): OutageOf {
  const ownIn = oncePerContext(({ inputs }) => ({
    pods: inputs.pods.items.filter((pod) => isOwn(pod) && !isFinished(pod)),
    replicaSets: inputs.replicaSets.items.filter(isOwn),
  }));

  return (context, { namespace, node } = {}) => {
    const { inputs, now, rollingSince } = context;
    const own = ownIn(context);
    const isThere = ({ metadata }: KubeObject): boolean => !namespace || metadata.namespace === namespace;
    const pods = own.pods.filter((pod) => (!node || pod.spec.nodeName === node) && isThere(pod));
    const staying = pods.filter((pod) => !isTerminating(pod));
    if (staying.some((pod) => !isDown(pod, context))) return undefined;
    const subject = node ? `${name} on ${node}` : name;
    const [failing] = staying.toSorted((a, b) => qualifiedName(a).localeCompare(qualifiedName(b)));
    if (failing) {
      return {
        reason: `${subject} is down: ${qualifiedName(failing)} ${troubleOf(failing)?.text}`,
        remedy: [
          manual(`Get ${subject} running`, ocIn(failing.metadata.namespace, "describe", "pod", nameOf(failing))),
        ],
        heals: staying.some((pod) => minutesSince(troubleOf(pod)?.since, now) < recoveryMinutes),
      };
    }
    if (!covers(inputs.pods, namespace)) return undefined;

    const sets = own.replicaSets.filter(isThere).map((set) => {
      const deployment = findIn(inputs.deployments.items, set.metadata.namespace, controllerOf(set)?.name ?? "");
      return { deployment, isWanted: (deployment ?? set).spec.replicas > 0 && !creationFailureOf(set) };
    });
    const leaving = pods.filter((pod) => !isOverdue(pod, now));
    const isBetweenPods = sets.some(({ isWanted }) => isWanted) && (rollingSince !== undefined || leaving.length > 0);
    if (isBetweenPods || leaving.some((pod) => controllerOf(pod)?.kind === "DaemonSet")) return undefined;
    const stopped = sets.find(({ deployment }) => deployment?.spec.replicas === 0)?.deployment;
    if (!stopped) {
      const reason = `${subject} has no pod${namespace ? ` in ${namespace}` : ""}`;
      const remedy = [manual(`Start or reinstall ${subject}. If it was removed for good, remove what it left behind`)];
      return { reason, remedy, heals: node !== undefined };
    }
    const object = { kind: "Deployment", namespace: stopped.metadata.namespace, name: nameOf(stopped) };
    const changes: Change[] = [{ object, path: ["spec", "replicas"], seen: 0, wanted: 1 }];
    return {
      reason: `${subject} is scaled to zero`,
      remedy: [{ ...manual(`Start ${subject}`), changes }],
      heals: false,
    };
  };
}

export function labelled(key: string, value: string): (object: KubeObject) => boolean {
  return ({ metadata }) => metadata.labels[key] === value;
}

/** Without its controller a budget is an ordinary one, and the pods that the controller made itself are not replaced. */
export function unattended(operator: string, { reason, remedy, heals }: Outage, isShut: boolean): Ruling {
  const ruling: Ruling = { operator, stance: "counts", remedy, heals, outage: reason };
  return isShut ? holds(ruling, reason, remedy) : ruling;
}
