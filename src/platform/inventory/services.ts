// Whether each Service has an endpoint, and which workloads stand behind it.
import { qualifiedName } from "../../cluster/meta.ts";
import { covers } from "../../cluster/reading.ts";
import type { Inputs } from "../../cluster/snapshot.ts";
import { cached, groupBy } from "../../util/collections.ts";
import { SelectorIndex } from "../workloads/selector-index.ts";
import type { Workload } from "./workloads.ts";

export const serviceInputs = ["allServices", "allEndpointSlices"] as const;

export interface ServiceState {
  /** Those that are ready. Undefined if its EndpointSlices were not read. */
  endpoints?: number;
  /** The keys of the workloads that it selects. */
  workloads: string[];
}

/** By `namespace/name`. */
export function servicesIn(
  { allServices, allEndpointSlices }: Pick<Inputs, (typeof serviceInputs)[number]>,
  workloads: ReadonlyMap<string, Workload>,
): Map<string, ServiceState> {
  const slices = groupBy(
    allEndpointSlices.items,
    ({ metadata }) => `${metadata.namespace}/${metadata.labels["kubernetes.io/service-name"]}`,
  );
  const states = new Map<string, ServiceState>();
  const selectors = new SelectorIndex<ServiceState>();
  for (const service of allServices.items) {
    const { metadata, spec } = service;
    if (spec.type === "ExternalName" || metadata.deletionTimestamp) continue;
    const own = slices.get(qualifiedName(service)) ?? [];
    // An endpoint that does not say is ready.
    const ready = own
      .flatMap(({ endpoints }) => endpoints)
      .filter(({ conditions }) => conditions.ready !== false).length;
    const endpoints = ready > 0 || covers(allEndpointSlices, metadata.namespace) ? ready : undefined;
    const state = cached(states, qualifiedName(service), () => ({ endpoints, workloads: [] }));
    if (Object.keys(spec.selector).length > 0)
      selectors.add(metadata.namespace, { matchLabels: spec.selector, matchExpressions: [] }, state);
  }
  for (const [key, { ref, labels = {}, pods }] of workloads) {
    const worn = [labels, ...pods.map(({ metadata }) => metadata.labels)];
    for (const state of new Set(worn.flatMap((each) => selectors.matching(ref.namespace, each))))
      state.workloads.push(key);
  }
  return states;
}
