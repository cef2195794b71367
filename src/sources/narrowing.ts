// Inputs that are large, and matter only where other inputs point. They wait for those, and read no further.

import type { KubeObject } from "../cluster/meta.ts";
import type { Reading } from "../cluster/reading.ts";
import { type Resource, resourceName } from "../cluster/resource.ts";
import type { Inputs, ResourceId } from "../cluster/snapshot.ts";
import { dependsOnGrants, sccOptions } from "../platform/admission/scc-choice.ts";
import { contestsOf } from "../platform/admission/sccs.ts";
import { admissionWebhooksOf, unavailableApis } from "../platform/admission/webhooks.ts";
import { streamNamespacesOf } from "../platform/images/names.ts";
import { cleanerServiceIn } from "../platform/operators/budgets/strimzi.ts";
import { limitedSubscriptions } from "../platform/operators/catalogs.ts";
import { lastMinorReading } from "../platform/release/hazards/matching.ts";
import { currentVersion } from "../platform/release/update-state.ts";
import { compareMinors } from "../platform/release/versions.ts";
import { platformWorkloadsOf, workloadInputs } from "../platform/workloads/platform-workloads.ts";
import { firstOfEach } from "../util/collections.ts";
import type { Source } from "./source.ts";

type Read = <Id extends ResourceId>(...ids: Id[]) => Promise<Pick<Inputs, Id>>;

/** Gives the namespaces that matter. With none, even a cluster-wide kind is not read. */
type Narrowing = (read: Read) => Promise<string[]>;

const ofBackends: Narrowing = async (read) => {
  const inputs = await read("validatingWebhooks", "mutatingWebhooks", "apiServices");
  const backends = [...admissionWebhooksOf(inputs), ...unavailableApis(inputs.apiServices.items)];
  return [...backends.map(({ service }) => service), cleanerServiceIn(inputs)].flatMap(
    (service) => service?.namespace ?? [],
  );
};

const ofContests: Narrowing = async (read) => {
  const inputs = await read("sccs", ...workloadInputs);
  const undecided = platformWorkloadsOf(inputs).map(sccOptions(inputs));
  return [
    ...contestsOf(inputs).map(({ pod }) => pod.metadata.namespace),
    ...undecided.flatMap((options) => (options && dependsOnGrants(options) ? [options.applicant.namespace] : [])),
  ];
};

const ofInternalImages: Narrowing = async (read) => streamNamespacesOf((await read("pods")).pods.items);

const narrowings: Partial<Record<ResourceId, Narrowing>> = {
  imageRegistry: ofInternalImages,
  imageStreams: ofInternalImages,
  services: ofBackends,
  endpointSlices: ofBackends,
  clusterRoles: ofContests,
  clusterRoleBindings: ofContests,
  roles: ofContests,
  roleBindings: ofContests,
};

/** Gives the lists to ask for, where namespaces are not what narrows them. */
type Selection = (read: Read) => Promise<Pick<Resource, "namespaces" | "labelSelector" | "fieldSelector">[]>;

const selections: Partial<Record<ResourceId, Selection>> = {
  // A whole list holds every package of every catalog, and a get by name may answer from any catalog.
  async packageManifests(read) {
    const wanted = limitedSubscriptions(await read("serviceVersions", "subscriptions")).map(({ spec }) => ({
      namespaces: [spec.sourceNamespace],
      labelSelector: `catalog=${spec.source},catalog-namespace=${spec.sourceNamespace}`,
      fieldSelector: `metadata.name=${spec.name}`,
    }));
    return firstOfEach(wanted, (selection) => JSON.stringify(selection));
  },
  async routes(read) {
    const [version] = (await read("clusterVersion")).clusterVersion.items.map(currentVersion);
    return compareMinors(version, lastMinorReading("routes")) <= 0 ? [{}] : [];
  },
};

/** Undefined for an input that is always read whole. */
export async function readNarrowed(
  id: ResourceId,
  resource: Resource,
  source: Pick<Source, "read">,
  read: Read,
): Promise<Reading<KubeObject> | undefined> {
  const input = resourceName(resource);
  const narrowing = narrowings[id];
  if (narrowing) {
    const namespaces = [...new Set(await narrowing(read))];
    if (namespaces.length === 0) return { input, items: [] };
    return source.read(resource.namespaced ? { ...resource, namespaces } : resource);
  }
  const wanted = await selections[id]?.(read);
  if (!wanted) return undefined;
  const parts = await Promise.all(wanted.map((selection) => source.read({ ...resource, ...selection })));
  const shortfall = parts.find((part) => part.shortfall)?.shortfall;
  return {
    input,
    items: parts.flatMap(({ items }) => items),
    // Aggregated APIs serve these, and they hide no blocker, so a passing fault must not cost the verdict.
    shortfall: shortfall && { ...shortfall, transient: undefined },
    lacking: parts.find((part) => part.lacking)?.lacking,
  };
}
