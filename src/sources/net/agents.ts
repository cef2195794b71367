import http from "node:http";
import https from "node:https";
import type { ConnectionOptions } from "node:tls";
import { HttpProxyAgent, HttpsProxyAgent } from "hpagent";
import { SocksProxyAgent } from "socks-proxy-agent";
import type { Trust } from "./trust.ts";

export type TlsOptions = Partial<Trust> & Pick<ConnectionOptions, "servername" | "rejectUnauthorized">;

/** Keeps connections to one server open, through a proxy if one is given. */
export function agentFor(url: URL, tls: TlsOptions, proxy: string | undefined): http.Agent {
  // Stated outright, so that NODE_TLS_REJECT_UNAUTHORIZED cannot switch verification off.
  const options = { keepAlive: true, ...tls, rejectUnauthorized: tls.rejectUnauthorized !== false };
  const secure = url.protocol === "https:";
  if (!proxy) return secure ? new https.Agent(options) : new http.Agent(options);
  // The parser's own error would quote the password.
  if (!URL.canParse(proxy)) throw new Error("the proxy setting is not a valid URL");
  if (proxy.startsWith("socks")) return new TlsSocksAgent(proxy, options);
  // As in Go, an https:// proxy is verified with the same CAs as the server.
  const { servername: _, ...proxyRequestOptions } = options;
  const proxied = { ...options, proxy, proxyRequestOptions };
  return secure ? new HttpsProxyAgent(proxied) : new HttpProxyAgent(proxied);
}

/** Its parent takes TLS settings from each request only, and Go resolves names at the proxy. */
class TlsSocksAgent extends SocksProxyAgent {
  readonly #tls: TlsOptions;

  constructor(proxy: string, options: TlsOptions & http.AgentOptions) {
    super(proxy.replace(/^socks5:/, "socks5h:"), options);
    this.#tls = options;
  }

  override connect(
    ...[request, options]: Parameters<SocksProxyAgent["connect"]>
  ): ReturnType<SocksProxyAgent["connect"]> {
    return super.connect(request, { ...options, ...this.#tls });
  }
}
