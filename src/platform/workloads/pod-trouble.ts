import { containerStatusesOf, isFinished, isReady, isTerminating, type Pod } from "../../cluster/inputs/pods.ts";
import { conditionAt, conditionOf, minutesSince } from "../../cluster/meta.ts";
import { excerpt } from "../../util/wording.ts";

export interface PodTrouble {
  state: "terminating" | "ended" | "unschedulable" | "waiting" | "unready";
  /** Kubernetes' own word for it, such as ContainerCreating or OutOfcpu. */
  reason: string;
  /** Follows the pod's name in a sentence. */
  text: string;
  since: string;
  /** What the scheduler or the kubelet says that it lacks. */
  lacks?: "volume" | "room";
}

/** Why a pod does not count as healthy. */
export function troubleOf(pod: Pod): PodTrouble | undefined {
  const { status, metadata } = pod;
  if (isReady(pod) && !isTerminating(pod) && !isFinished(pod)) return undefined;
  const since = conditionOf(pod, "Ready")?.lastTransitionTime || metadata.creationTimestamp;
  const trouble = (state: PodTrouble["state"], reason: string, text: string, detail = ""): PodTrouble => ({
    state,
    reason,
    text: detail ? `${text} (${excerpt(detail)})` : text,
    since: state === "terminating" ? metadata.deletionTimestamp : since,
  });

  if (isTerminating(pod)) return trouble("terminating", "Terminating", "is terminating");
  if (isFinished(pod)) {
    const reason = status.reason || status.phase;
    const verb = /^(OutOf|NodeAffinity|UnexpectedAdmission)/.test(reason)
      ? "was rejected by its kubelet with"
      : "has ended as";
    const lacks = reason.startsWith("OutOf") ? "room" : undefined;
    return { ...trouble("ended", reason, `${verb} ${reason}`, status.message), lacks };
  }
  if (!pod.spec.nodeName) {
    const { reason, message = "" } = conditionAt(pod, "PodScheduled", "False") ?? {};
    // The scheduler goes on to say, node by node, that preemption does not help either.
    const why = message.replace(/\. preemption: .*/s, "");
    const lacks = /volume/i.test(message) ? "volume" : undefined;
    return { ...trouble("unschedulable", reason || "Pending", "is Pending and cannot be scheduled", why), lacks };
  }
  const waiting = containerStatusesOf(pod).find(({ state }) => state.waiting)?.state.waiting;
  if (waiting) return trouble("waiting", waiting.reason, `is in ${waiting.reason}`, waiting.message);
  return status.phase === "Pending"
    ? trouble("waiting", "Pending", "is Pending")
    : trouble("unready", "NotReady", "is running but not ready");
}

/** It will not become ready by waiting. */
export function isCrashing({ state, reason }: PodTrouble): boolean {
  return state === "ended" || /BackOff|Err|Invalid/.test(reason);
}

export function crashes(pod: Pod, now: number): boolean {
  const containers = containerStatusesOf(pod);
  if (containers.some(({ state }) => state.waiting?.reason === "CrashLoopBackOff")) return true;
  // Between two back-offs it runs, and without a probe it is even ready for a moment.
  const restarted = containers.some(
    ({ restartCount, lastState }) => restartCount >= 3 && minutesSince(lastState.terminated.finishedAt, now) < 6,
  );
  return restarted && (!isReady(pod) || minutesSince(conditionOf(pod, "Ready")?.lastTransitionTime, now) < 0.5);
}
