import type { IncomingMessage, ServerResponse } from "node:http";
import { Agent, createServer, request } from "node:https";
import { listen } from "./ports.ts";
import type { Registry } from "./registry.ts";

/** Passes on the real server's reply, or hands it to `relay` to pass on as it likes. */
export type Forward = (relay?: (reply: IncomingMessage) => void) => void;

/** Answers a request itself, or calls `forward`, or does neither and so hangs. */
export type Intercept = (request: IncomingMessage, response: ServerResponse, forward: Forward) => void;

/** A load balancer before a real registry, with that registry's certificate. */
export async function startFront(registry: Registry, intercept: Intercept = (_, __, forward) => forward()) {
  const { cert, key } = registry.certificate ?? {};
  const agent = new Agent({ keepAlive: true, ca: registry.ca });
  const requests: { method?: string; url: string; authorization?: string }[] = [];
  const load = { now: 0, peak: 0 };
  const server = createServer({ cert, key }, (incoming, response) => {
    const { method, url = "", headers } = incoming;
    requests.push({ method, url, authorization: headers.authorization });
    load.peak = Math.max(load.peak, ++load.now);
    response.on("close", () => load.now--);
    intercept(incoming, response, (relay) => {
      request(`https://${registry.host}${url}`, { method, headers, agent }, (reply) => {
        reply.on("error", () => response.destroy());
        if (relay) relay(reply);
        else reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers));
      })
        .on("error", () => response.destroy())
        .end();
    });
  });
  const port = await listen(server);
  return {
    host: `127.0.0.1:${port}`,
    port,
    ca: registry.ca,
    requests,
    load,
    stop() {
      server.close().closeAllConnections();
      agent.destroy();
    },
  };
}

/** An error in the registry's own format. */
export function refuse(response: ServerResponse, status: number, code: string, message = code): void {
  response
    .writeHead(status, { "content-type": "application/json" })
    .end(JSON.stringify({ errors: [{ code, message }] }));
}
