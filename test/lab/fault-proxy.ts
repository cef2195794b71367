import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { request } from "node:https";
import type { Lab } from "./lab.ts";
import { listen } from "./ports.ts";

export type Fault = number | "reset" | "stall" | "cut" | "html";

/** Passes requests to the real API server as the plugin's user, except those for which `faultFor` names a fault. */
export async function startFaultProxy(lab: Lab, faultFor: (url: string) => Fault | undefined) {
  const ca = readFileSync(lab.caFile);
  const requests: { url: string; at: number }[] = [];

  function forward({ url, method, headers: sent }: IncomingMessage, response: ServerResponse, cut: boolean): void {
    const headers = { accept: sent.accept, authorization: `Bearer ${lab.token("preflight")}` };
    request(`${lab.server}${url}`, { method, ca, headers }, (reply) => {
      response.writeHead(reply.statusCode ?? 502, reply.headers);
      if (cut) reply.once("data", (chunk) => response.write(chunk.subarray(0, 40), () => response.destroy()));
      else reply.pipe(response);
    })
      .on("error", () => response.destroy())
      .end();
  }

  const server = createServer((incoming, response) => {
    requests.push({ url: incoming.url ?? "", at: Date.now() });
    const fault = faultFor(incoming.url ?? "");
    if (typeof fault === "number") response.writeHead(fault, fault === 429 ? { "retry-after": "1" } : {}).end();
    else if (fault === "html") response.end("<html>Down for maintenance</html>");
    else if (fault === "reset") response.destroy();
    else if (fault !== "stall") forward(incoming, response, fault === "cut");
  });
  const url = `http://127.0.0.1:${await listen(server)}`;
  return {
    url,
    requests,
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}
