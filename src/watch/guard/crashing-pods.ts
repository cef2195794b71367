// Pods that the update broke: they crash on updated nodes, and their twins on old nodes do not.

import type { Node } from "../../cluster/inputs/nodes.ts";
import { isFinished, isReady, isTerminating, type Pod } from "../../cluster/inputs/pods.ts";
import { conditionAt, conditionOf, minutesSince, nameOf } from "../../cluster/meta.ts";
import { describeRef } from "../../engine/findings.ts";
import type { View } from "../../engine/runner.ts";
import { crashes } from "../../platform/workloads/pod-trouble.ts";
import { revisionOf, workloadOf } from "../../platform/workloads/workloads.ts";
import { groupBy } from "../../util/collections.ts";
import { listOf } from "../../util/wording.ts";
import { type Hazard, hazardOn, type Recovery } from "./policy.ts";
import type { PoolView } from "./pool-views.ts";

/** Pods restart for a while after any reboot, as what they depend on comes back. */
const settlingMinutes = 20;

function workloadName(pod: Pod): string | undefined {
  const workload = workloadOf(pod);
  return workload && describeRef(workload);
}

export class CrashingPods {
  /** The workloads that crash, or have crashed before, on a node which is not yet updated. */
  readonly onOldNodes: Set<string>;
  readonly #view: View;
  readonly #oldNodes: ReadonlySet<string>;
  readonly #crashingByNode: ReadonlyMap<string, Pod[]>;

  constructor(view: View, pools: readonly PoolView[], crashedBefore: ReadonlySet<string>) {
    this.#view = view;
    this.onOldNodes = new Set(crashedBefore);
    this.#oldNodes = new Set(pools.flatMap(({ waiting }) => waiting.map(nameOf)));
    const crashing = view.inputs.pods.items.filter(
      (pod) => !isTerminating(pod) && !isFinished(pod) && crashes(pod, view.context.now),
    );
    this.#crashingByNode = groupBy(crashing, ({ spec }) => spec.nodeName);
    for (const pod of crashing) if (this.#oldNodes.has(pod.spec.nodeName)) this.onOldNodes.add(workloadName(pod) ?? "");
  }

  on(node: Node): Hazard[] {
    const { inputs, context } = this.#view;
    const back = conditionAt(node, "Ready", "True");
    const upMinutes = back ? minutesSince(back.lastTransitionTime, context.now) : 0;
    if (upMinutes <= settlingMinutes) return [];
    const broken = (this.#crashingByNode.get(nameOf(node)) ?? []).filter((pod) => {
      const workload = workloadName(pod);
      if (!workload || this.onOldNodes.has(workload)) return false;
      // One that was unready long before its node went down was never healthy.
      const unreadyMinutes = minutesSince(conditionOf(pod, "Ready")?.lastTransitionTime, context.now);
      if (!isReady(pod) && unreadyMinutes > upMinutes + context.settings.rebootAllowanceMinutes) return false;
      const isHealthyTwin = (other: Pod): boolean =>
        other.metadata.namespace === pod.metadata.namespace &&
        this.#oldNodes.has(other.spec.nodeName) &&
        isReady(other) &&
        workloadName(other) === workload &&
        // A new revision that crashes is the application's own doing.
        revisionOf(other) === revisionOf(pod);
      return inputs.pods.items.some(isHealthyTwin);
    });
    const workloads = [...new Set(broken.flatMap((pod) => workloadName(pod) ?? []))].sort();
    if (workloads.length === 0) return [];
    const what = `has pods of ${listOf(workloads, 3)} crashing since its update, while those on old nodes do not`;
    return [{ ...hazardOn(node, "pods-crashing", what), workloads: workloads.slice(0, 20) }];
  }

  recovery(node: Node, workloads: readonly string[]): Recovery {
    const { pods } = this.#view.inputs;
    if (pods.shortfall) return "unknown";
    const own = groupBy(
      pods.items.filter((pod) => pod.spec.nodeName === nameOf(node) && !isTerminating(pod) && !isFinished(pod)),
      workloadName,
    );
    if (!workloads.every((workload) => own.has(workload))) return "vanished";
    return workloads.every((workload) => own.get(workload)?.every(isReady)) ? "healthy" : "unhealthy";
  }
}
