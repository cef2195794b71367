// Would a platform workload come back if it were rolled out now? Admission answers first, and then the scheduler.

import type { PodSpec } from "../../cluster/inputs/pod-spec.ts";
import { isReady, isTerminating, type Pod, pods as podResource } from "../../cluster/inputs/pods.ts";
import { ObjectIndex } from "../../cluster/object-index.ts";
import { covers } from "../../cluster/reading.ts";
import type { AdmissionRefusal, Admitted, Policy } from "../../platform/admission/admission.ts";
import { chargesOf, QuotaRoom } from "../../platform/admission/quotas.ts";
import { type UnmetSelector, unmetSelector } from "../../platform/nodes/unmet-selector.ts";
import { type PlatformWorkload, paceOf } from "../../platform/workloads/platform-workloads.ts";
import { pvcNamesOf } from "../../platform/workloads/workloads.ts";
import { EligibleNodes } from "../model/eligible-nodes.ts";
import type { Model, ModelPod, RehearsalInputs } from "../model/model.ts";
import { ClusterState, type SimNode, type SimPod, simPodOf } from "../simulation/cluster-state.ts";
import { type Halt, haltOf, type Predecessor, type Rollout, type Successor } from "./rolling-update.ts";

/** `isSurge`: it would finish if the old pods stopped first. `isAdded`: the template's own selector is met. */
export type Setback =
  | (Halt & { isSurge: boolean })
  | { kind: "refused"; refusal: AdmissionRefusal; isSurge: false }
  | { kind: "unmet-selector"; unmet: UnmetSelector; isAdded: boolean };

/** A new revision is an object too, which a quota may count. */
const revisionResources = {
  Deployment: "count/replicasets.apps",
  DaemonSet: "count/controllerrevisions.apps",
  StatefulSet: "count/controllerrevisions.apps",
};

export class Restarts {
  readonly #inputs: RehearsalInputs;
  readonly #state: ClusterState;
  readonly #pvcs: ObjectIndex<RehearsalInputs["pvcs"]["items"][number]>;
  readonly #placed = new Map<Pod, SimPod>();

  constructor(inputs: RehearsalInputs, model: Model) {
    this.#inputs = inputs;
    this.#pvcs = new ObjectIndex(inputs.pvcs.items);
    this.#state = new ClusterState(model);
    // A node that is out of service comes back, or is a finding of its own.
    for (const host of this.#state.hosts) this.#state.changeHost(host, { cordoned: false, down: false });
    for (const modelPod of model.pods) {
      const { node, pod, start } = modelPod;
      if (!node || start !== "placed") continue;
      const placed = simPodOf(modelPod, false);
      this.#state.bind(placed, this.#state.hostOf(node));
      if (model.releaseNamespaces.has(pod.metadata.namespace)) this.#placed.set(pod, placed);
    }
  }

  setbackOf(workload: PlatformWorkload, { spec, refusal }: Admitted, { limits }: Policy): Setback | undefined {
    const { ref, template, pods } = workload;
    const old = pods
      .map((pod): Predecessor => ({ pod, placed: this.#placed.get(pod), charges: chargesOf(pod.spec, limits) }))
      .sort(inStoppingOrder);
    const targets = ref.kind === "DaemonSet" ? this.#nodesOf(template.spec, old) : undefined;
    if (targets?.length === 0) return undefined;
    const revisions = limits.filter(({ resource }) => resource === revisionResources[ref.kind]);
    const refused = new QuotaRoom().refusalOf(revisions.map((limit) => ({ limit, amount: 1 }))) ?? refusal;
    if (refused) return { kind: "refused", refusal: refused, isSurge: false };
    if (this.#inputs.nodes.shortfall || !covers(this.#inputs.pods, ref.namespace)) return undefined;

    const groups = targets?.map((host) => [host]) ?? [this.#state.hosts];
    for (const hosts of groups) {
      const nodes = hosts.map(({ node }) => node.object);
      const unmet = unmetSelector(spec, nodes);
      if (unmet) return { kind: "unmet-selector", unmet, isAdded: !unmetSelector(template.spec, nodes) };
    }

    const successors = this.#successorsOf(workload, spec, old, targets);
    const pace = paceOf(workload, successors.length);
    const sharedPvc = ref.kind === "Deployment" ? this.#sharedPvcOf(successors[0]?.pod.modelPod.pod) : undefined;
    const rollout: Rollout = { old, successors, charges: chargesOf(spec, limits), pace, sharedPvc };
    const halt = haltOf(this.#state, rollout);
    if (!halt) return undefined;
    const regardless = haltOf(this.#state, { ...rollout, pace: { surge: 0, unavailable: successors.length } });
    return { ...(regardless ?? halt), isSurge: !regardless && pace.surge > 0 };
  }

  /** The DaemonSet controller goes by the template alone, and does not know what admission will add. */
  #nodesOf(template: PodSpec, old: readonly Predecessor[]): SimNode[] {
    const eligible = new EligibleNodes(this.#state.model.nodes, template, "", []);
    const hosts = old.flatMap(({ placed }) => placed?.host ?? []);
    return hosts.length > 0
      ? [...new Set(hosts)].filter(({ node }) => !eligible.rejections[node.index])
      : eligible.nodes.map((node) => this.#state.hostOf(node));
  }

  #successorsOf(
    { ref, template, replicas = 0 }: PlatformWorkload,
    spec: PodSpec,
    old: readonly Predecessor[],
    targets: readonly SimNode[] | undefined,
  ): Successor[] {
    const blank = podResource.schema.parse({ metadata: { ...ref, labels: template.metadata.labels } });
    // Admission looks the priority up by its class, so only a pod shows it.
    const priority = old[0]?.pod.spec.priority ?? 0;
    const podWith = (volumes: PodSpec["volumes"]): ModelPod =>
      this.#state.model.newPod({ ...blank, spec: { ...spec, priority, volumes } });
    const alike = podWith(spec.volumes);
    return Array.from({ length: targets?.length ?? Math.min(replicas, 10_000) }, (_, index) => {
      // Each pod of a StatefulSet takes over its predecessor's PVCs.
      const volumes = ref.kind === "StatefulSet" ? old[index]?.pod.spec.volumes : undefined;
      return { pod: simPodOf(volumes ? podWith(volumes) : alike, true), only: targets?.[index] };
    });
  }

  #sharedPvcOf(pod: Pod | undefined): string | undefined {
    return (pod ? pvcNamesOf(pod) : []).find((name) => {
      const modes = this.#pvcs.get(pod?.metadata.namespace ?? "", name)?.spec.accessModes;
      return modes?.length === 1 && modes[0] === "ReadWriteOnce";
    });
  }
}

/** The least useful first, and then from the highest ordinal down. */
function inStoppingOrder(a: Predecessor, b: Predecessor): number {
  const use = ({ pod, placed }: Predecessor): number => (!placed ? 0 : isTerminating(pod) ? 1 : isReady(pod) ? 3 : 2);
  return use(a) - use(b) || (a.pod.metadata.name < b.pod.metadata.name ? 1 : -1);
}
