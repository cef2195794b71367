import {
  condition,
  controllerOf,
  hasEnded,
  holds,
  isKeptByFinalizer,
  type Node,
  ownStopMs,
  type Pod,
  type Stored,
} from "./kinds.ts";
import { type ClusterView, canaryNamespace } from "./view.ts";

/**
 * Gives a function that waits until the controllers, the scheduler and the kubelets have nothing left to do.
 * Silence alone could be a starved process, so it also wants no visible work owed, and an answer from each.
 */
export function settler(view: ClusterView, quietMs = 250): () => Promise<void> {
  let shared: Promise<void> | undefined;
  let round = 0;

  async function settle(): Promise<void> {
    for (;;) {
      await view.life.until(() => performance.now() - view.lastChange >= quietMs && !workIsOwed(view));
      const { lastChange } = view;
      await sendCanaries(view, `canary-${round++}`);
      if (view.lastChange === lastChange && !workIsOwed(view)) return;
    }
  }

  return () => {
    shared ??= settle().finally(() => {
      shared = undefined;
    });
    return shared;
  };
}

/** Work queues are first in, first out: once these two are handled, so is what came before them. */
async function sendCanaries(view: ClusterView, name: string): Promise<void> {
  const metadata = { name, namespace: canaryNamespace };
  const spec = { nodeSelector: { "lab.test/nowhere": "true" }, containers: [{ name, image: "images.invalid/canary" }] };
  const canaries = [
    { apiVersion: "v1", kind: "Pod", metadata, spec },
    { apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata, spec: { minAvailable: 0 } },
  ];
  await view.life.insist(() => view.lab.apply(canaries));
  await view.life.until(
    () => condition(view.pods.named(name) ?? {}, "PodScheduled") && view.budgets.named(name)?.status.observedGeneration,
  );
  await view.life.insist(() => view.lab.remove(canaries));
  await view.life.until(() => !view.pods.named(name) && !view.budgets.named(name));
}

function workIsOwed(view: ClusterView): boolean {
  const pods = view.pods.all();
  const live = pods.filter((pod) => !pod.metadata.deletionTimestamp && !hasEnded(pod));
  const replicasOf = (owner: Stored) => live.filter((pod) => controllerOf(pod)?.uid === owner.metadata.uid).length;
  const isLive = (namespace: string | undefined, name: string) =>
    live.some(({ metadata }) => metadata.namespace === namespace && metadata.name === name);
  return (
    view.writesInFlight > 0 ||
    pods.some((pod) => isInTransit(pod, view.nodes.named(pod.spec.nodeName ?? ""))) ||
    view.nodes.all().some(taintsLag) ||
    view.replicaSets.all().some((set) => replicasOf(set) !== set.spec.replicas) ||
    view.jobs.all().some((job) => !holds(job, "FailureTarget") && replicasOf(job) !== job.spec.parallelism) ||
    view.budgets
      .all()
      .some(({ metadata, status }) =>
        Object.keys(status.disruptedPods ?? {}).some((pod) => isLive(metadata.namespace, pod)),
      )
  );
}

function isInTransit(pod: Pod, node: Node | undefined): boolean {
  if (!node) return pod.status.phase === "Pending" && !condition(pod, "PodScheduled");
  if (!holds(node, "Ready")) return holds(pod, "Ready");
  if (pod.metadata.deletionTimestamp) return !isKeptByFinalizer(pod) && ownStopMs(pod) === 0;
  return pod.status.phase === "Pending";
}

function taintsLag(node: Node): boolean {
  const has = (name: string) =>
    node.spec.taints?.some(({ key, effect }) => key === `node.kubernetes.io/${name}` && effect === "NoSchedule") ??
    false;
  const isDown = has("unreachable") || has("not-ready");
  return has("unschedulable") !== Boolean(node.spec.unschedulable) || isDown === holds(node, "Ready");
}
