// A source that is always current, and that knows when it is not.

import type { Pool } from "../../cluster/inputs/pools.ts";
import type { KubeObject } from "../../cluster/meta.ts";
import type { Reading } from "../../cluster/reading.ts";
import { apiPath, permissionFor, type Resource, resourceName } from "../../cluster/resource.ts";
import { type InputId, type ResourceId, resources } from "../../cluster/snapshot.ts";
import { messageOf, UserError } from "../../util/errors.ts";
import { hasStatus } from "../live/api-client.ts";
import { joinParts, shortfallOf } from "../live/live-source.ts";
import type { Source } from "../source.ts";
import { FeedPoller } from "./feed-poller.ts";
import { Informer } from "./informer.ts";
import type { KubeletPoller } from "./kubelet-poller.ts";
import type { Link } from "./link.ts";

/** Without these there is no telling where the upgrade stands. */
const required: readonly Resource[] = [resources.clusterVersion, resources.operators, resources.nodes, resources.pools];
/** The view is stale when one of these is. */
const core: readonly Resource[] = [...required, resources.pods, resources.budgets];

/** A watch that is taken up again within this time has missed nothing worth saying. */
const blipMs = 2000;

export class WatchedCluster {
  readonly source: Source;
  readonly #link: Link;
  readonly #kubelets: KubeletPoller;
  readonly #informers = new Map<Resource, { namespace?: string; informer: Informer<KubeObject> }[]>();

  constructor(link: Link, kubelets: KubeletPoller, inputs: ReadonlySet<InputId>) {
    this.#link = link;
    this.#kubelets = kubelets;
    for (const [id, resource] of Object.entries(resources) as [ResourceId, Resource][]) {
      if (!inputs.has(id)) continue;
      const watchSeconds = core.includes(resource) ? 15 : 120;
      const informers = (resource.namespaces ?? [undefined]).map((namespace) => ({
        namespace,
        informer: new Informer(link, resource, namespace, watchSeconds),
      }));
      this.#informers.set(resource, informers);
    }
    const feeds = new FeedPoller(link);
    this.source = {
      read: async (resource) => this.read(resource),
      readKubelet: async (node) => kubelets.latest(node),
      readFeed: async (feed) => feeds.latest(feed),
      observedAt: () => link.now(),
      assumptions: () => [],
    };
  }

  async tried(): Promise<void> {
    await Promise.all(this.#all([...this.#informers.keys()]).map(({ tried }) => tried));
  }

  requirePermissions(): void {
    const denied = required.filter((resource) => this.#all([resource]).some(isDenied));
    if (denied.length === 0) return;
    throw new UserError(
      `--watch needs list and watch on ${denied.map(resourceName).join(", ")}. Run as a user who has those permissions.`,
    );
  }

  /** Changes whenever anything in the view does. */
  version(): number {
    return this.#all([...this.#informers.keys()]).reduce(
      (total, { version }) => total + version,
      this.#kubelets.version,
    );
  }

  /** Why the view cannot be trusted. A `blip` is too short to report, and still no time to act. */
  staleness(): { reason: string; blip: boolean } | undefined {
    const outage = this.#link.outage();
    if (outage) return { reason: outage, blip: false };
    const faults = core.flatMap((resource) =>
      this.#all([resource]).flatMap((informer) =>
        informer.fault && (required.includes(resource) || !isDenied(informer)) ? [{ resource, ...informer.fault }] : [],
      ),
    );
    const [oldest] = faults.sort((a, b) => a.since - b.since);
    return (
      oldest && {
        reason: `the watch of ${oldest.resource.plural} is broken: ${messageOf(oldest.error)}`,
        blip: Date.now() - oldest.since < blipMs,
      }
    );
  }

  read<T extends KubeObject>(resource: Resource<T>): Reading<T> {
    const parts = (this.#informers.get(resource) ?? []).map(({ namespace, informer }) => {
      // No upgrade changes the topology. Forgetting it in an outage would have a hosted cluster judged as a standard one.
      const stillHolds = informer.hasWatched && resource.kind === resources.infrastructure.kind;
      // They were parsed with this resource's schema.
      if (!informer.fault || stillHolds) return { namespace, items: informer.items() as T[] };
      const permission = permissionFor({ ...resource, name: undefined }, namespace, "list and watch");
      return {
        items: [],
        shortfall: shortfallOf(informer.fault.error, permission, apiPath(resource, namespace)),
      };
    });
    return joinParts(resource, parts);
  }

  putPool(pool: Pool): void {
    for (const informer of this.#all([resources.pools])) informer.put(pool);
  }

  #all(of: readonly Resource[]): Informer<KubeObject>[] {
    return of.flatMap((resource) => this.#informers.get(resource)?.map(({ informer }) => informer) ?? []);
  }
}

function isDenied({ fault, hasWatched }: Informer<KubeObject>): boolean {
  return !hasWatched && hasStatus(fault?.error, 403);
}
