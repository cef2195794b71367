// Inputs that are large, and matter only where other inputs point. They wait for those, and read no further.
import type { Inputs, ResourceId } from "../cluster/snapshot.ts";
import { dependsOnGrants, sccOptions } from "../platform/admission/scc-choice.ts";
import { contestsOf } from "../platform/admission/sccs.ts";
import { admissionWebhooksOf, unavailableApis } from "../platform/admission/webhooks.ts";
import { streamNamespacesOf } from "../platform/images/names.ts";
import { cleanerServiceIn } from "../platform/operators/budgets/strimzi.ts";
import { platformWorkloadsOf, workloadInputs } from "../platform/workloads/platform-workloads.ts";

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

export const narrowings: Partial<Record<ResourceId, Narrowing>> = {
  imageRegistry: ofInternalImages,
  imageStreams: ofInternalImages,
  services: ofBackends,
  endpointSlices: ofBackends,
  clusterRoles: ofContests,
  clusterRoleBindings: ofContests,
  roles: ofContests,
  roleBindings: ofContests,
};
