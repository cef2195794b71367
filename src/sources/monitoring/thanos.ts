// Asks the cluster's Thanos querier, through its route, with the user's own token.

import * as z from "zod";
import { list, text } from "../../cluster/fields.ts";
import { type Feed, ingressCa, monitoringNamespace, type Route, thanosRoute } from "../../cluster/inputs/monitoring.ts";
import { conditionAt } from "../../cluster/meta.ts";
import { type Reading, type Shortfall, unread } from "../../cluster/reading.ts";
import { byRunning, oc } from "../../platform/oc.ts";
import { proxyFor, proxyFromEnvironment } from "../../platform/release/proxy.ts";
import { messageOf } from "../../util/errors.ts";
import { parseJson } from "../../util/json.ts";
import { excerpt } from "../../util/wording.ts";
import type { Connection } from "../live/connection.ts";
import { servesGroup } from "../live/discovery.ts";
import { agentFor } from "../net/agents.ts";
import { get, type Reply, readAll } from "../net/http.ts";
import { isTlsTrustError } from "../net/retry.ts";
import { type Trust, trustIn } from "../net/trust.ts";
import type { Source } from "../source.ts";

/** Shorter than the API's: many networks reach the API server and silently drop what goes to the routers. */
export const defaultThanosTimeoutMs = 10_000;

const maxReplyBytes = 100e6;
const maxHosts = 3;
const routeName = `${monitoringNamespace}/${thanosRoute.name}`;
const lookAtRoute = byRunning("Look at it", oc`-n ${monitoringNamespace} describe route thanos-querier`);
const envelope = z.object({ error: text, warnings: list(z.string()) });

interface Destination {
  hosts: string[];
  trust: Trust;
  /** Why the ingress CA is not part of the trust. */
  withoutCa?: Shortfall;
}

export class Thanos {
  readonly #api: Pick<Source, "read">;
  readonly #isRouted: boolean;
  readonly #connection: Connection;
  readonly #timeoutMs: number;
  #destination?: Promise<Destination | Shortfall>;

  constructor(api: Pick<Source, "read">, groups: readonly string[], connection: Connection, timeoutMs: number) {
    this.#api = api;
    this.#isRouted = servesGroup(groups, thanosRoute);
    this.#connection = connection;
    this.#timeoutMs = timeoutMs;
  }

  async read<T>(feed: Feed<T>): Promise<Reading<T>> {
    if (!this.#isRouted) return { input: feed.input, items: [], absent: true };
    const refusal = whyNoToken(this.#connection);
    if (refusal) return unread(feed.input, refusal);
    this.#destination ??= this.#locate();
    const destination = await this.#destination;
    if ("reason" in destination) return unread(feed.input, destination);

    // Side by side and once each, so that dead routers cost one deadline between them.
    const attempts = destination.hosts.map((host) => this.#ask(feed, host, destination));
    const whole = attempts.map(async (attempt) => ((await attempt).shortfall ? Promise.reject() : attempt));
    return Promise.any(whole).catch(async () =>
      (await Promise.all(attempts)).reduce((best, other) => (other.items.length > best.items.length ? other : best)),
    );
  }

  async #locate(): Promise<Destination | Shortfall> {
    const [routes, bundles] = await Promise.all([this.#api.read(thanosRoute), this.#api.read(ingressCa)]);
    if (routes.shortfall) return routes.shortfall;
    const [route] = routes.items;
    if (!route) {
      const look = byRunning("The monitoring operator makes it", oc`describe clusteroperator monitoring`);
      return { reason: `there is no route ${routeName}`, ...look };
    }
    const hosts = hostsOf(route);
    if (hosts.length === 0) return { reason: `route ${routeName} has no usable host`, ...lookAtRoute };
    const bundle = bundles.items[0]?.data["ca-bundle.crt"];
    const trust = trustIn([bundle ?? "", ...this.#connection.roots]);
    return { hosts, trust, withoutCa: bundles.shortfall };
  }

  /** TLS is verified whatever the API's connection does, no client certificate is shown, and no redirect is followed. */
  async #ask<T>(feed: Feed<T>, host: string, { trust, withoutCa }: Destination): Promise<Reading<T>> {
    const url = new URL(`https://${host}${feed.path}`);
    const { headers, proxyUrl } = this.#connection;
    try {
      const proxy = proxyUrl || proxyFor(url, proxyFromEnvironment(process.env));
      const agent = agentFor(url, trust, proxy);
      const reply = await get(url, { agent, headers, timeoutMs: this.#timeoutMs }, async (body) =>
        parseJson(await readAll(body, maxReplyBytes)),
      ).finally(() => agent.destroy());
      return readingOf(feed, reply);
    } catch (error) {
      return unread(feed.input, unreachable(host, error, withoutCa));
    }
  }
}

function whyNoToken({ headers }: Connection): Shortfall | undefined {
  // Thanos would ignore the headers, and answer with the rights of the real user.
  if (Object.keys(headers).some((name) => name.startsWith("impersonate-")))
    return { reason: "Thanos cannot be asked under impersonation", remedy: "Log in as that user, without --as." };
  if (String(headers.authorization).startsWith("Bearer ")) return undefined;
  return {
    reason: "Thanos needs a bearer token, and this login has none",
    remedy: "A client certificate does not pass its route. Log in with oc login, or give --token.",
  };
}

/** A host is cluster text, and must not bring a user, a path or a scheme into the URL. */
function hostsOf({ status }: Route): string[] {
  const hosts = status.ingress
    .filter((ingress) => !conditionAt({ status: ingress }, "Admitted", "False"))
    .map(({ host }) => host)
    .filter((host) => /^[a-z0-9][a-z0-9.-]*(:\d+)?$/i.test(host) && URL.canParse(`https://${host}`));
  return [...new Set(hosts)].slice(0, maxHosts);
}

function readingOf<T>({ input, reply: schema }: Feed<T>, { status, body }: Reply<unknown>): Reading<T> {
  const { error, warnings = [] } = envelope.safeParse(body).data ?? {};
  const items = status === 200 ? schema.safeParse(body).data : undefined;
  if (!items) return unread(input, refused(status, error));
  if (warnings.length === 0) return { input, items };
  const reason = `Thanos answered only in part (${excerpt(warnings.join("; "), 120)})`;
  return { input, items, shortfall: { reason, ...lookAtPods } };
}

const lookAtPods = byRunning("Run again. If it lasts", oc`-n ${monitoringNamespace} get pods`);

function refused(status: number, error: string | undefined): Shortfall {
  if (status === 401) return { reason: "Thanos rejected the token (401)", remedy: "Log in again with oc login." };
  if (status === 403) {
    const grant = byRunning("Have it granted", oc`adm policy add-cluster-role-to-user cluster-monitoring-view USER`);
    return { reason: "this user may not ask Thanos (403)", ...grant, denied: "ask Thanos" };
  }
  if (status >= 300 && status < 400)
    return { reason: `Thanos' route redirects (${status}), and the token does not follow`, ...lookAtRoute };
  if (status === 200) return { reason: "Thanos' route gave a reply that is not Prometheus'", ...lookAtRoute };
  return { reason: `Thanos answered ${status}${error ? ` (${excerpt(error, 120)})` : ""}`, ...lookAtPods };
}

function unreachable(host: string, error: unknown, withoutCa: Shortfall | undefined): Shortfall {
  const cause = excerpt(messageOf(error), 120);
  if (!isTlsTrustError(error)) {
    const remedy = `This machine must reach https://${host}, directly or through HTTPS_PROXY.`;
    return { reason: `Thanos cannot be reached (${cause})`, remedy };
  }
  const reason = `the certificate of Thanos' route is not trusted (${cause})`;
  if (withoutCa) {
    const remedy = `The ingress CA was not read: ${withoutCa.reason}. ${withoutCa.remedy}`;
    return { reason, remedy, endsInCommand: withoutCa.endsInCommand, transient: withoutCa.transient };
  }
  const bundle = `configmap ${ingressCa.namespaces}/${ingressCa.name}`;
  return { reason, remedy: `The token goes only to a host that ${bundle} or the API server's CA vouches for.` };
}
