import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { request } from "node:https";
import { buffer } from "node:stream/consumers";
import type { Lab } from "./lab.ts";
import { listen } from "./ports.ts";

export type Fault = number | "reset" | "stall" | "cut" | "html" | "unanswered";

type FaultFor = (url: string, method: string) => Fault | undefined | Promise<Fault | undefined>;

/**
 * Passes requests to the real API server as the plugin's user, except those for which `faultFor` names a fault.
 * A request waits while `faultFor` does. An `unanswered` one is carried out, and its reply is lost.
 */
export async function startFaultProxy(lab: Lab, faultFor: FaultFor) {
  const ca = readFileSync(lab.caFile);
  const requests: { url: string; at: number }[] = [];

  function forward(
    { url, method, headers: sent }: IncomingMessage,
    body: Buffer,
    response: ServerResponse,
    fault?: Fault,
  ): void {
    const headers = {
      accept: sent.accept,
      authorization: `Bearer ${lab.token("preflight")}`,
      ...(sent["content-type"] && { "content-type": sent["content-type"] }),
    };
    request(`${lab.server}${url}`, { method, ca, headers }, (reply) => {
      reply.on("error", () => response.destroy());
      response.on("close", () => reply.destroy());
      if (fault === "unanswered") return void response.destroy();
      // A watch may have nothing to say for a long time.
      response.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
      if (fault === "cut")
        reply.once("data", (chunk) => response.write(chunk.subarray(0, 40), () => response.destroy()));
      else reply.pipe(response);
    })
      .on("error", () => response.destroy())
      .end(body);
  }

  const server = createServer(async (incoming, response) => {
    requests.push({ url: incoming.url ?? "", at: Date.now() });
    const body = await buffer(incoming).catch(() => Buffer.alloc(0));
    const fault = await faultFor(incoming.url ?? "", incoming.method ?? "");
    if (typeof fault === "number") response.writeHead(fault, fault === 429 ? { "retry-after": "1" } : {}).end();
    else if (fault === "html") response.end("<html>Down for maintenance</html>");
    else if (fault === "reset") response.destroy();
    else if (fault !== "stall") forward(incoming, body, response, fault);
  });
  const url = `http://127.0.0.1:${await listen(server)}`;
  return {
    url,
    requests,
    dropConnections: () => server.closeAllConnections(),
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}
