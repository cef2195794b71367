// What answers for a service.

import { isFinished, type Pod } from "../../src/cluster/inputs/pods.ts";
import { type Endpoint, type Service, slicesOf } from "../../src/cluster/inputs/services.ts";
import { nameOf } from "../../src/cluster/meta.ts";
import { ObjectIndex } from "../../src/cluster/object-index.ts";
import { covers } from "../../src/cluster/reading.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { ref, refsNamed } from "../../src/engine/check.ts";
import type { ServiceName } from "../../src/platform/admission/webhooks.ts";
import { isInFlight } from "../../src/platform/nodes/nodes.ts";
import { isCrashing, troubleOf } from "../../src/platform/workloads/pod-trouble.ts";
import { hasLabels } from "../../src/platform/workloads/selectors.ts";
import { isRollingOut } from "../../src/platform/workloads/workloads.ts";
import type { ObjectRef } from "../../src/report/report.ts";
import { groupBy } from "../../src/util/collections.ts";

export const backendInputs = ["services", "endpointSlices", "pods", "nodes"] as const;
type BackendInputs = Pick<Inputs, (typeof backendInputs)[number]>;

export interface Backend extends ServiceName {
  isMissing: boolean;
  /** Undefined where they were not read, or the service is only a name for another host. */
  ready?: Endpoint[];
  /** Ready or not. */
  pods: Pod[];
}

export class Backends {
  readonly #inputs: BackendInputs;
  readonly #services: ObjectIndex<Service>;
  #podsByNamespace?: Map<string, Pod[]>;

  constructor(inputs: BackendInputs) {
    this.#inputs = inputs;
    this.#services = new ObjectIndex(inputs.services.items);
  }

  of({ namespace, name }: ServiceName): Backend {
    const { services, endpointSlices, pods } = this.#inputs;
    const service = this.#services.get(namespace, name);
    const endpoints = slicesOf(endpointSlices.items, { namespace, name }).flatMap((slice) => slice.endpoints);
    const targets = new Set(endpoints.map(({ targetRef }) => targetRef.name));
    const selector = service?.spec.selector ?? {};
    // A pod that has no address yet is in no slice.
    const isSelected = (pod: Pod): boolean =>
      Object.keys(selector).length > 0 && hasLabels(pod.metadata.labels, selector);
    // On a dual-stack cluster each pod is in two slices.
    const ready = groupBy(
      endpoints.filter(({ conditions }) => conditions.ready !== false),
      (endpoint) => endpoint.targetRef.name || endpoint,
    );
    const isKnown = covers(endpointSlices, namespace) && service?.spec.type !== "ExternalName";
    this.#podsByNamespace ??= groupBy(pods.items, ({ metadata }) => metadata.namespace);
    return {
      namespace,
      name,
      isMissing: !service && covers(services, namespace) && endpoints.length === 0,
      ready: isKnown ? [...ready.values()].map(([endpoint]) => endpoint) : undefined,
      pods: (this.#podsByNamespace.get(namespace) ?? []).filter(
        (pod) => !isFinished(pod) && (targets.has(nameOf(pod)) || isSelected(pod)),
      ),
    };
  }

  /** Its pods are being replaced, by their own rollout or by a node's, and none is crashing. */
  isBeingReplaced({ pods }: Backend, now: number): boolean {
    const isBroken = pods.flatMap((pod) => troubleOf(pod) ?? []).some(isCrashing);
    return pods.length > 0 && !isBroken && (isRollingOut(pods, now) || this.#inputs.nodes.items.some(isInFlight));
  }
}

/** The service, and those of its pods that are unwell, with their nodes. */
export function ailingPartsOf({ namespace, name, pods }: Backend): ObjectRef[] {
  const ailing = pods.filter(troubleOf);
  const nodes = ailing.map(({ spec }) => spec.nodeName);
  return [{ kind: "Service", namespace, name }, ...ailing.map((pod) => ref("Pod", pod)), ...refsNamed("Node", nodes)];
}
