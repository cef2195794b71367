// Pods that the update broke: they crash on updated nodes, and their twins on old nodes do not.
import type { View } from "../check/runner.ts";
import { conditionAt, conditionOf, controllerOf, minutesSince, nameOf } from "../cluster/meta.ts";
import type { Node } from "../cluster/nodes.ts";
import { isFinished, isReady, isTerminating, type Pod } from "../cluster/pods.ts";
import { groupBy } from "../collections.ts";
import { listOf } from "../wording.ts";
import { hazardOn } from "./node-hazard.ts";
import type { Hazard, Recovery } from "./policy.ts";
import type { PoolView } from "./pool-views.ts";

/** Pods restart for a while after any reboot, as what they depend on comes back. */
const settlingMinutes = 20;

function workloadOf(pod: Pod): string | undefined {
  const owner = controllerOf(pod);
  if (!owner || owner.kind === "Node") return undefined;
  const hash = pod.metadata.labels["pod-template-hash"];
  const [kind, name] =
    hash && owner.name.endsWith(`-${hash}`)
      ? ["Deployment", owner.name.slice(0, -hash.length - 1)]
      : [owner.kind, owner.name];
  return `${kind} ${pod.metadata.namespace}/${name}`;
}

/** A new revision that crashes is the application's own doing. */
function revisionOf({ metadata: { labels } }: Pod): string {
  return `${labels["pod-template-hash"]} ${labels["controller-revision-hash"]}`;
}

function crashes(pod: Pod, now: number): boolean {
  const containers = [...pod.status.initContainerStatuses, ...pod.status.containerStatuses];
  if (containers.some(({ state }) => state.waiting?.reason === "CrashLoopBackOff")) return true;
  // Between two back-offs it runs, and without a probe it is even ready for a moment.
  const restarted = containers.some(
    ({ restartCount, lastState }) => restartCount >= 3 && minutesSince(lastState.terminated.finishedAt, now) < 6,
  );
  return restarted && (!isReady(pod) || minutesSince(conditionOf(pod, "Ready")?.lastTransitionTime, now) < 0.5);
}

export class CrashingPods {
  /** The workloads that crash on a node which is not yet updated. */
  readonly onOldNodes = new Set<string>();
  readonly #view: View;
  readonly #crashedBefore: ReadonlySet<string>;
  readonly #oldNodes: ReadonlySet<string>;
  readonly #crashingByNode: ReadonlyMap<string, Pod[]>;

  constructor(view: View, pools: readonly PoolView[], crashedBefore: ReadonlySet<string>) {
    this.#view = view;
    this.#crashedBefore = crashedBefore;
    this.#oldNodes = new Set(pools.flatMap(({ waiting }) => waiting.map(nameOf)));
    const crashing = view.inputs.pods.items.filter(
      (pod) => !isTerminating(pod) && !isFinished(pod) && crashes(pod, view.context.now),
    );
    this.#crashingByNode = groupBy(crashing, ({ spec }) => spec.nodeName);
    for (const pod of crashing) if (this.#oldNodes.has(pod.spec.nodeName)) this.onOldNodes.add(workloadOf(pod) ?? "");
  }

  on(node: Node): Hazard[] {
    const { inputs, context } = this.#view;
    const back = conditionAt(node, "Ready", "True");
    if (!back || minutesSince(back.lastTransitionTime, context.now) <= settlingMinutes) return [];
    const broken = (this.#crashingByNode.get(nameOf(node)) ?? []).filter((pod) => {
      const workload = workloadOf(pod);
      if (!workload || this.onOldNodes.has(workload) || this.#crashedBefore.has(workload)) return false;
      // One that was unready long before its node went down was never healthy.
      const unreadyMinutes = isReady(pod)
        ? 0
        : minutesSince(conditionOf(pod, "Ready")?.lastTransitionTime, context.now);
      if (unreadyMinutes > minutesSince(back.lastTransitionTime, context.now) + context.settings.rebootAllowanceMinutes)
        return false;
      const isWellTwin = (other: Pod): boolean =>
        other.metadata.namespace === pod.metadata.namespace &&
        this.#oldNodes.has(other.spec.nodeName) &&
        isReady(other) &&
        workloadOf(other) === workload &&
        revisionOf(other) === revisionOf(pod);
      return inputs.pods.items.some(isWellTwin);
    });
    const workloads = [...new Set(broken.flatMap((pod) => workloadOf(pod) ?? []))].sort();
    if (workloads.length === 0) return [];
    return [
      {
        ...hazardOn(
          node,
          "pods-crashing",
          `has pods of ${listOf(workloads, 3)} crashing since its update, while those on old nodes do not`,
        ),
        workloads: workloads.slice(0, 20),
      },
    ];
  }

  recovery(node: Node, workloads: readonly string[]): Recovery {
    const { pods } = this.#view.inputs;
    if (pods.shortfall) return "unknown";
    const own = groupBy(
      pods.items.filter((pod) => pod.spec.nodeName === nameOf(node) && !isTerminating(pod) && !isFinished(pod)),
      workloadOf,
    );
    if (!workloads.every((workload) => own.has(workload))) return "vanished";
    return workloads.every((workload) => own.get(workload)?.every(isReady)) ? "well" : "ill";
  }
}
