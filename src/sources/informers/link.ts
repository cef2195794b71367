// The watch's connection to the API server, kept alive through outages and renewed credentials.
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, UserError } from "../../util/errors.ts";
import { parseJson } from "../../util/json.ts";
import { ApiClient, ApiError, hasStatus } from "../live/api-client.ts";
import type { Connection } from "../live/connection.ts";
import { explainFailure, groupsIn, notOpenShift, servesOpenShift } from "../live/discovery.ts";
import { get, type Reply, readAll } from "../net/http.ts";
import { isTlsTrustError } from "../net/retry.ts";
import { WatchClock } from "./watch-clock.ts";

const beatMs = 2000;
const beatDeadlineMs = 8000;
const discoveryMs = 60_000;
const renewalMs = 5000;

export class Link {
  connection: Connection;
  client: ApiClient;
  groups: readonly string[] = [];
  readonly timeoutMs: number;
  readonly clock = new WatchClock();
  readonly #logIn: () => Promise<Connection>;
  #fault?: string = "no contact yet";
  #heardAt = 0;
  #discoveredAt = 0;
  #renewedAt = 0;

  /** `logIn` reads the credentials anew, for the same server. */
  constructor(connection: Connection, logIn: () => Promise<Connection>, timeoutMs: number) {
    this.connection = connection;
    this.client = new ApiClient(connection, timeoutMs);
    this.timeoutMs = timeoutMs;
    this.#logIn = logIn;
  }

  /** By the cluster's clock. */
  now(): number {
    return this.clock.now();
  }

  /** Why the server cannot be taken to be there. Silence counts, as after this machine has slept. */
  outage(): string | undefined {
    return (
      this.#fault ?? (Date.now() - this.#heardAt > 2 * beatDeadlineMs ? "the API server has been silent" : undefined)
    );
  }

  /** A server that is down may be a single node that reboots. One that answers and refuses will not come right. */
  async open(): Promise<void> {
    try {
      await this.#beat().catch(async (error) => {
        if (!hasStatus(error, 403)) throw error;
        // In its first moments a server has read no roles, and refuses even the question whether it is ready.
        await sleep(beatMs);
        await this.#beat();
      });
    } catch (error) {
      if (error instanceof UserError) throw error;
      if (isTlsTrustError(error) || hasStatus(error, 401) || hasStatus(error, 403))
        throw new UserError(explainFailure(this.connection.server, error));
      this.#fault = messageOf(error);
    }
    void this.#keepAlive();
  }

  async renew(): Promise<void> {
    if (Date.now() - this.#renewedAt < renewalMs) return;
    this.#renewedAt = Number.POSITIVE_INFINITY;
    try {
      const connection = await this.#logIn();
      this.connection.agent.destroy();
      this.connection = connection;
      this.client = new ApiClient(connection, this.timeoutMs);
    } catch {
      // The kubeconfig may be half written; the old credentials stay until the next try.
    }
    this.#renewedAt = Date.now();
  }

  async #keepAlive(): Promise<never> {
    for (;;) {
      await sleep(this.#fault ? beatMs / 2 : beatMs);
      try {
        await this.#beat();
      } catch (error) {
        const isRefusal = hasStatus(error, 401) || isTlsTrustError(error);
        this.#fault = hasStatus(error, 401)
          ? "the credentials are rejected; log in again with oc login, and the watch goes on"
          : messageOf(error);
        // Its other connections may be dead without knowing it.
        this.connection.agent.destroy();
        if (isRefusal) await this.renew();
      }
    }
  }

  async #beat(): Promise<void> {
    const discovers = this.#fault !== undefined || Date.now() - this.#discoveredAt > discoveryMs;
    const { server } = this.connection;
    const options = { ...this.connection, timeoutMs: Math.min(this.timeoutMs, beatDeadlineMs) };
    const ask = (path: string): Promise<Reply<unknown>> =>
      get(new URL(server + path), options, async (body) => parseJson(await readAll(body, 20e6)));
    // A server that is starting refuses every user and lacks its custom resources, and neither must be believed.
    if (this.#fault !== undefined && (await ask("/readyz")).status === 500)
      throw new Error("the API server is not ready yet");
    const reply = await ask(discovers ? "/apis" : "/version");
    if (reply.status !== 200 || reply.body === undefined) throw new ApiError(reply);
    if (discovers) {
      const groups = groupsIn(reply.body);
      if (!servesOpenShift(groups)) throw notOpenShift(server);
      // A server that is starting lists only some of its groups.
      this.groups = [...new Set([...this.groups, ...groups])];
      this.#discoveredAt = Date.now();
    }
    this.clock.hearServer(reply.headers.date);
    this.#fault = undefined;
    this.#heardAt = Date.now();
  }
}
