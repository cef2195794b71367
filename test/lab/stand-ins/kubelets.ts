import { kubeletAnnotation, runningStatus } from "../pod-runner.ts";
import { controllerOf, hasEnded, holds, ownStopMs, type Pod, podPath } from "./kinds.ts";
import type { ClusterView } from "./view.ts";

export interface KubeletTimings {
  /** From binding to Ready. It outlasts a drain's first round of evictions, as it does on a real node. */
  startMs?: number;
  /** From deletion to gone. */
  stopMs?: number;
}

/** Like `lab.kubelets.runPods()`, but pods take time, go unready with their node, and API errors are borne. */
export function startKubelets(view: ClusterView, { startMs = 200, stopMs = 100 }: KubeletTimings = {}) {
  const life = view.newLifetime();
  const firstSeen = new Map<string, number>();

  function hasLasted(pod: Pod, state: string, ms: number): boolean {
    const key = `${pod.metadata.uid} ${state}`;
    const since = firstSeen.get(key) ?? performance.now();
    firstSeen.set(key, since);
    return performance.now() - since >= ms;
  }

  // A StatefulSet reuses the name, so a pod that went before its budget noticed would count as disrupted for 2 minutes.
  const budgetLags = ({ metadata: { name, namespace } }: Pod) =>
    view.budgets.all().some((budget) => budget.metadata.namespace === namespace && budget.status.disruptedPods?.[name]);

  const report = (pod: Pod, status: object) => view.pods.write("PUT", `${podPath(pod)}/status`, { ...pod, status });

  async function tend(pod: Pod): Promise<void> {
    const node = view.nodes.named(pod.spec.nodeName ?? "");
    const { uid, annotations, deletionTimestamp, deletionGracePeriodSeconds } = pod.metadata;
    const wish = annotations?.[kubeletAnnotation];
    if (!node || wish === "ignore") return;
    if (!holds(node, "Ready")) {
      if (holds(pod, "Ready")) await report(pod, unreachableStatus(pod));
    } else if (deletionTimestamp) {
      const takesMs = Math.max(ownStopMs(pod), budgetLags(pod) ? 5000 : stopMs);
      if (deletionGracePeriodSeconds === 0 || !hasLasted(pod, "stopping", takesMs)) return;
      if (controllerOf(pod)?.kind === "Job" && !hasEnded(pod)) await report(pod, killedStatus(pod));
      await view.pods.write("DELETE", podPath(pod), { gracePeriodSeconds: 0, preconditions: { uid } });
    } else if (pod.status.phase === "Pending") {
      if (hasLasted(pod, "starting", startMs)) await report(pod, runningStatus(pod, wish !== "unready"));
    } else if (pod.status.phase === "Running" && holds(pod, "Ready") !== (wish !== "unready")) {
      await report(pod, runningStatus(pod, wish !== "unready"));
    }
  }

  life.repeat(() => Promise.allSettled(view.pods.all().map(tend)));
  return { stop: life.stop };
}

function unreachableStatus({ status }: Pod): object {
  const lastTransitionTime = new Date().toISOString();
  const conditions = status.conditions?.map((each) =>
    each.type === "Ready" ? { ...each, status: "False", lastTransitionTime } : each,
  );
  return { ...status, conditions };
}

/** A Job waits 10 s or more from a pod's end before it retries. No flag shortens that, so the end is dated back. */
function killedStatus(pod: Pod): object {
  const finishedAt = new Date(Date.now() - 15 * 60_000).toISOString();
  const state = { terminated: { exitCode: 143, reason: "Error", finishedAt } };
  const containerStatuses = pod.spec.containers.map(({ name, image }) => ({ name, image, imageID: image, state }));
  return { ...unreachableStatus(pod), phase: "Failed", containerStatuses };
}
