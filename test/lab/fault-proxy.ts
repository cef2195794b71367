import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { Agent, createServer as createSecureServer, request } from "node:https";
import { buffer } from "node:stream/consumers";
import type { Lab } from "./lab.ts";
import type { KeyPair } from "./pki.ts";
import { listen } from "./ports.ts";
import type { Forward, Intercept } from "./registry-front.ts";

export type Fault = number | "reset" | "stall" | "cut" | "html" | "unanswered" | Intercept;

type FaultFor = (url: string, method: string) => Fault | undefined | Promise<Fault | undefined>;

export interface FaultProxyOptions {
  /** Serve TLS. Only then does a client send its credentials. */
  certificate?: KeyPair;
  /** Cut lists of pods and nodes into pages this small. */
  pageSize?: number;
}

/**
 * Passes requests to the real API server as the plugin's user, except those for which `faultFor` names a fault.
 * A request waits while `faultFor` does. An `unanswered` one is carried out, and its reply is lost.
 */
export async function startFaultProxy(lab: Lab, faultFor: FaultFor, { certificate, pageSize }: FaultProxyOptions = {}) {
  const agent = new Agent({ keepAlive: true, ca: readFileSync(lab.caFile) });
  const requests: { url: string; at: number }[] = [];

  function forward(
    { url, method, headers: sent }: IncomingMessage,
    body: Buffer,
    response: ServerResponse,
    fault?: Fault,
    relay?: Parameters<Forward>[0],
  ): void {
    const headers = {
      accept: sent.accept,
      authorization: `Bearer ${lab.token("preflight")}`,
      ...(sent["content-type"] && { "content-type": sent["content-type"] }),
    };
    const path = pageSize ? url?.replace(/(?<=\/(pods|nodes)\?limit=)\d+/, String(pageSize)) : url;
    request(`${lab.server}${path}`, { method, agent, headers }, (reply) => {
      reply.on("error", () => response.destroy());
      response.on("close", () => reply.destroy());
      if (fault === "unanswered") return void response.destroy();
      if (relay) return relay(reply);
      // A watch may have nothing to say for a long time.
      response.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
      if (fault === "cut")
        reply.once("data", (chunk) => response.write(chunk.subarray(0, 40), () => response.destroy()));
      else reply.pipe(response);
    })
      .on("error", () => response.destroy())
      .end(body);
  }

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    requests.push({ url: incoming.url ?? "", at: Date.now() });
    const body = await buffer(incoming).catch(() => Buffer.alloc(0));
    const fault = await faultFor(incoming.url ?? "", incoming.method ?? "");
    if (typeof fault === "number") response.writeHead(fault, fault === 429 ? { "retry-after": "1" } : {}).end();
    else if (typeof fault === "function")
      fault(incoming, response, (relay) => forward(incoming, body, response, undefined, relay));
    else if (fault === "html") response.end("<html>Down for maintenance</html>");
    else if (fault === "reset") response.destroy();
    else if (fault !== "stall") forward(incoming, body, response, fault);
  }
  const server = certificate
    ? createSecureServer({ cert: certificate.cert, key: certificate.key }, serve)
    : createServer(serve);
  const url = `${certificate ? "https" : "http"}://127.0.0.1:${await listen(server)}`;
  return {
    url,
    requests,
    dropConnections: () => server.closeAllConnections(),
    stop() {
      server.closeAllConnections();
      server.close();
      agent.destroy();
    },
  };
}
