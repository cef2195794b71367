import * as z from "zod";
import { apiRoot, type Resource } from "../../cluster/resource.ts";
import { cached } from "../../util/collections.ts";
import { codeOf, messageOf, UserError } from "../../util/errors.ts";
import { isTlsTrustError } from "../net/retry.ts";
import { type ApiClient, hasStatus, isTransient } from "./api-client.ts";
import { project } from "./list.ts";

const groupList = z.object({
  kind: z.literal("APIGroupList"),
  groups: z.array(z.object({ versions: z.array(z.object({ groupVersion: z.string() })) })),
});
const resourceList = z.object({
  kind: z.literal("APIResourceList"),
  resources: z.array(z.object({ name: z.string() })),
});

/** The served groups, as `group/version`. It is the first request of a run, so its failure means that nothing can be judged. */
export async function discoverGroups(client: ApiClient): Promise<string[]> {
  let groups: string[];
  try {
    groups = groupsIn(await client.get("/apis"));
  } catch (error) {
    throw new UserError(explainFailure(client.server, error));
  }
  if (!servesOpenShift(groups)) throw notOpenShift(client.server);
  return groups;
}

export function groupsIn(discovery: unknown): string[] {
  return project(groupList, discovery).groups.flatMap(({ versions }) =>
    versions.map(({ groupVersion }) => groupVersion),
  );
}

export function servesOpenShift(groups: readonly string[]): boolean {
  return groups.includes("config.openshift.io/v1");
}

export function notOpenShift(server: string): UserError {
  return new UserError(
    `${server} is not an OpenShift 4 cluster: it has no ClusterVersion. Choose another with --context or oc login.`,
  );
}

export function explainFailure(server: string, error: unknown): string {
  if (hasStatus(error, 401))
    return `${server} rejected the credentials (401): the token or certificate is expired or wrong. Log in again with oc login.`;
  if (hasStatus(error, 403)) return `${server} refuses this user (${messageOf(error)}). Log in with oc login.`;
  if (codeOf(error) === "ERR_TLS_CERT_ALTNAME_INVALID") {
    return `The TLS certificate of ${server} is for another name. Check the address, or give the name with --tls-server-name.`;
  }
  if (isTlsTrustError(error)) {
    return `The TLS certificate of ${server} is not trusted (${messageOf(error)}). Give the cluster's CA with --certificate-authority or in the kubeconfig.`;
  }
  return `Cannot reach the API server at ${server}: ${messageOf(error)}. Check the address, the network and any proxy.`;
}

/** Every cluster has these. Discovery that lacks one is incomplete, as a starting server's is, and proves nothing. */
const everyClusterHas = ["", "apps", "batch", "policy", "admissionregistration.k8s.io", "operator.openshift.io"];

export function servesGroup(groups: readonly string[], { group, version }: Resource): boolean {
  if (groups.includes(`${group}/${version}`)) return true;
  return everyClusterHas.includes(group) && !groups.some((served) => served.startsWith(`${group}/`));
}

/** Discovery may leave out a group whose server is away. Its own path then fails, where an absent one's is not found. */
export async function isGroupAbsent(
  client: ApiClient,
  resource: Resource,
  askedBefore: Map<string, Promise<unknown>>,
): Promise<boolean> {
  return isResourceAbsent(client, resource, askedBefore).catch((error: unknown) => {
    if (isTransient(error)) throw error;
    return true;
  });
}

/** A bare 404 may be anyone's; only discovery shows that the cluster lacks an API. */
export async function isResourceAbsent(
  client: ApiClient,
  resource: Resource,
  askedBefore = new Map<string, Promise<unknown>>(),
): Promise<boolean> {
  const root = apiRoot(resource);
  const { resources } = project(resourceList, await cached(askedBefore, root, () => client.get(root)));
  return !resources.some(({ name }) => name === resource.plural);
}
