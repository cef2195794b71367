import * as z from "zod";
import { clusterVersion } from "../../cluster/inputs/cluster-version.ts";
import { type Kubelet, kubeletConfig, kubeletStats } from "../../cluster/inputs/kubelet.ts";
import { type Node, nodes } from "../../cluster/inputs/nodes.ts";
import { type KubeObject, nameOf } from "../../cluster/meta.ts";
import type { Reading, Shortfall } from "../../cluster/reading.ts";
import { apiPath, permissionFor, type Resource, resourceName } from "../../cluster/resource.ts";
import { byRunning, oc } from "../../platform/oc.ts";
import { messageOf } from "../../util/errors.ts";
import { limitHeapGrowth } from "../memory.ts";
import type { Source } from "../source.ts";
import { type ApiClient, ApiError, hasStatus, isTransient } from "./api-client.ts";
import { clusterTime } from "./clock.ts";
import { discoverGroups, isGroupAbsent, isResourceAbsent, notOpenShift, servesGroup } from "./discovery.ts";
import { KubeletConfigs } from "./kubelet-configs.ts";
import { listAll, listSomeWhole, project } from "./list.ts";

/** Every pod of the cluster passes through it. */
const compiledStats = z.compile(kubeletStats);

export async function openLiveSource(client: ApiClient): Promise<Source> {
  return liveSource(client, await discoverGroups(client));
}

export function liveSource(client: ApiClient, groups: readonly string[]): Source {
  const discovered = new Map<string, Promise<unknown>>();
  const configs = new KubeletConfigs();
  let knownNodes: readonly Node[] = [];
  const clock = (): ReturnType<typeof clusterTime> =>
    clusterTime({ server: client.now(), local: Date.now() }, knownNodes);

  async function readIn<T extends KubeObject>(resource: Resource<T>, namespace?: string): Promise<T[]> {
    if (!servesGroup(groups, resource) && (await isGroupAbsent(client, resource, discovered))) return [];
    try {
      if (resource.wholeIf) return await listSomeWhole(client, resource, resource.wholeIf);
      if (!resource.name) return (await listAll(client, resource, namespace)).items;
      return [project(resource.schema, await client.get(apiPath(resource, namespace)))];
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      if (error.objectName === resource.name || (await isResourceAbsent(client, resource, discovered))) return [];
      throw error;
    }
  }

  async function read<T extends KubeObject>(resource: Resource<T>): Promise<Reading<T>> {
    const parts = await Promise.all(
      (resource.namespaces ?? [undefined]).map(async (namespace) => {
        try {
          return { namespace, items: await readIn(resource, namespace) };
        } catch (error) {
          const path = apiPath(resource, namespace);
          return { items: [], shortfall: shortfallOf(error, permissionFor(resource, namespace), path) };
        }
      }),
    );
    const reading = joinParts(resource, parts);
    if (resource.kind === clusterVersion.kind && !reading.shortfall && reading.items.length === 0)
      throw notOpenShift(client.server);
    if (resourceName(resource) === nodes.plural) {
      knownNodes = reading.items as readonly KubeObject[] as Node[];
      limitHeapGrowth(knownNodes.length);
    }
    return reading;
  }

  async function readKubelet(node: Node): Promise<Kubelet> {
    const kubelet: Kubelet = { node: nameOf(node) };
    async function ask<T>(endpoint: string, schema: z.ZodType<T>): Promise<T | undefined> {
      const path = `/api/v1/nodes/${encodeURIComponent(kubelet.node)}/proxy/${endpoint}`;
      try {
        return project(schema, await client.getFromKubelet(path));
      } catch (error) {
        kubelet.shortfall = shortfallOf(error, "get nodes/proxy", path);
        if (error instanceof ApiError) kubelet.refusedWith = error.status;
        return undefined;
      }
    }
    kubelet.stats = await ask("stats/summary", compiledStats);
    if (kubelet.stats) kubelet.config = await configs.of(node, kubelet.stats, () => ask("configz", kubeletConfig));
    return kubelet;
  }

  return { read, readKubelet, observedAt: () => clock().time, assumptions: () => [clock().doubt ?? []].flat() };
}

/** A part is one namespace, or the whole cluster. One that was not read names no namespace. */
export function joinParts<T extends KubeObject>(
  resource: Resource<T>,
  parts: readonly { items: T[]; namespace?: string; shortfall?: Shortfall }[],
): Reading<T> {
  return {
    input: resourceName(resource),
    items: ([] as T[]).concat(...parts.map((part) => part.items)),
    shortfall: parts.find((part) => part.shortfall)?.shortfall,
    namespaces: parts.flatMap((part) => part.namespace ?? []),
  };
}

export function shortfallOf(error: unknown, permission: string, path: string): Shortfall {
  return { ...wordsFor(error, permission, path), failed: true, ...(isTransient(error) && { transient: true }) };
}

function wordsFor(error: unknown, permission: string, path: string): Shortfall {
  if (hasStatus(error, 403)) {
    return {
      reason: `this user may not ${permission} (403)`,
      remedy: "Run as a user who has that permission. For the roles that grant it: oc upgrade-preflight rbac",
      denied: permission,
    };
  }
  if (hasStatus(error, 401))
    return { reason: "the credentials were rejected (401)", remedy: "Log in again with oc login." };
  return {
    reason: `could not ${permission}: ${messageOf(error)}`,
    ...byRunning("Run again. If it keeps failing, try", oc`get --raw ${path}`),
  };
}
