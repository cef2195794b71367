// How requests for one registry leave this machine: with the nodes' trust and through their proxy.
import type { Agent } from "node:http";
import type { Readable } from "node:stream";
import { rootCertificates } from "node:tls";
import { agentFor } from "../net/agents.ts";
import { get, type Reply } from "../net/http.ts";
import { withRetries } from "../net/retry.ts";
import type { ImageReference } from "../platform/image-reference.ts";
import { inScopes } from "../platform/mirrors.ts";
import { proxyFor, proxyFromEnvironment } from "../platform/proxy.ts";
import type { PullSettings } from "./pull-settings.ts";

const maxRedirects = 5;

export type Consumer<Body> = (body: Readable, status: number) => Promise<Body>;

export class Transport {
  /** TLS is not verified, and plain HTTP is allowed. */
  readonly insecure: boolean;
  readonly #settings: PullSettings;
  readonly #ca: string[];
  readonly #timeoutMs: number;
  readonly #agents = new Map<string, Agent>();

  constructor(image: ImageReference, settings: PullSettings, timeoutMs: number) {
    const ownCA = settings.registryCAs.get(image.host.replace(/:(\d+)$/, "..$1"));
    this.insecure = inScopes(settings.registries.insecureRegistries, image);
    this.#settings = settings;
    // Certificates that only this machine trusts are left out: they would not help a node.
    this.#ca = [...rootCertificates, ...settings.trustBundles, ...(ownCA ? [ownCA] : [])];
    this.#timeoutMs = timeoutMs;
  }

  /** The cluster's proxy if it has one; else whatever this machine needs to get out. */
  proxyFor(url: URL): string | undefined {
    const { proxy } = this.#settings;
    return proxyFor(url, proxy.httpsProxy || proxy.httpProxy ? proxy : proxyFromEnvironment(process.env));
  }

  /** Follows redirects. The authorization goes to the first origin only. */
  async get<Body>(
    start: URL,
    headers: { accept?: string; authorization?: string },
    consume: Consumer<Body>,
  ): Promise<Reply<Body>> {
    let url = start;
    for (let redirects = 0; redirects <= maxRedirects; redirects++) {
      const { authorization, accept = "*/*" } = headers;
      const sent = {
        "user-agent": "upgrade-preflight",
        accept,
        ...(authorization && url.origin === start.origin && { authorization }),
      };
      const options = { agent: this.#agentFor(url), headers: sent, timeoutMs: this.#timeoutMs };
      const reply = await withRetries(() => get(url, options, consume));
      if (![301, 302, 303, 307, 308].includes(reply.status) || !reply.headers.location) return reply;
      url = new URL(reply.headers.location, url);
    }
    throw new Error("too many redirects");
  }

  close(): void {
    for (const agent of this.#agents.values()) agent.destroy();
  }

  #agentFor(url: URL): Agent {
    const agent =
      this.#agents.get(url.origin) ??
      agentFor(url, { ca: this.#ca, rejectUnauthorized: !this.insecure }, this.proxyFor(url));
    this.#agents.set(url.origin, agent);
    return agent;
  }
}
