// How requests for one registry or store leave this machine: with the cluster's trust and through its proxy.
import type { Agent } from "node:http";
import { type ProxySettings, proxyFor, proxyFromEnvironment } from "../../platform/release/proxy.ts";
import { cached } from "../../util/collections.ts";
import { agentFor } from "../net/agents.ts";
import { type Consumer, type Reply, readAll, send } from "../net/http.ts";
import { Pace } from "../net/pace.ts";
import { withRetries } from "../net/retry.ts";
import type { Trust } from "../net/trust.ts";
import { ReferralError } from "./refusals.ts";

const maxRedirects = 5;

/** By origin, for the whole process: a limit counts this machine's requests, whichever hop or cluster they are for. */
const paces = new Map<string, Pace>();

export const readSmall: Consumer<Buffer> = (body) => readAll(body, 8e6);

export interface Request {
  method?: "GET" | "HEAD";
  headers?: Record<string, string>;
  /** Goes to the first origin only. */
  authorization?: string;
  /** Makes it a POST, which follows no redirect: a form holds a credential. */
  form?: URLSearchParams;
}

export interface TransportOptions {
  /** Shared, since building one from the public roots takes far longer than a handshake. */
  trust: Trust;
  /** TLS is not verified, and plain HTTP is allowed. */
  insecure: boolean;
  /** Anybody may have chosen the registry, so it may not send this machine to another host. */
  confined?: boolean;
  proxy: ProxySettings;
  timeoutMs: number;
}

export class Transport {
  readonly insecure: boolean;
  readonly confined: boolean;
  readonly #options: TransportOptions;
  readonly #agents = new Map<string, Agent>();

  constructor(options: TransportOptions) {
    this.insecure = options.insecure;
    this.confined = options.confined ?? false;
    this.#options = options;
  }

  /** The cluster's proxy if it has one; else whatever this machine needs to get out. */
  proxyFor(url: URL): string | undefined {
    const { proxy } = this.#options;
    return proxyFor(url, proxy.httpsProxy || proxy.httpProxy ? proxy : proxyFromEnvironment(process.env));
  }

  /** `redirectedTo` is the host that answered, if it is not the one that was asked. */
  async request<Body>(
    start: URL,
    { method, headers, authorization, form }: Request,
    consume: Consumer<Body>,
  ): Promise<Reply<Body> & { redirectedTo?: string }> {
    let url = start;
    for (let redirects = 0; redirects <= maxRedirects; redirects++) {
      const atHome = url.origin === start.origin;
      const options = {
        method: form ? "POST" : method,
        body: form?.toString(),
        agent: this.#agentFor(url),
        timeoutMs: this.#options.timeoutMs,
        headers: {
          "user-agent": "upgrade-preflight",
          ...headers,
          ...(form && { "content-type": "application/x-www-form-urlencoded" }),
          ...(authorization && atHome && { authorization }),
        },
      };
      const pace = cached(paces, url.origin, () => new Pace());
      const reply = await withRetries(() => pace.run(() => send(url, options, consume)));
      if (form || ![301, 302, 303, 307, 308].includes(reply.status) || !reply.headers.location)
        return atHome ? reply : { ...reply, redirectedTo: url.host };
      if (this.confined) throw new ReferralError();
      url = new URL(reply.headers.location, url);
    }
    throw new Error("too many redirects");
  }

  close(): void {
    for (const agent of this.#agents.values()) agent.destroy();
  }

  #agentFor(url: URL): Agent {
    const tls = { ...this.#options.trust, rejectUnauthorized: !this.insecure };
    return cached(this.#agents, url.origin, () => agentFor(url, tls, this.proxyFor(url)));
  }
}
