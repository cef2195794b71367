import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import { createSecureContext, TLSSocket } from "node:tls";
import type { Authority } from "./pki.ts";
import type { Workspace } from "./workspace.ts";

/** A JSON body (or its bytes), an HTTP status to fail with, no answer at all, or a dropped connection. */
export type Answer = object | number | "hang" | "reset";

export interface KubeletAnswers {
  /** A function is asked again at each request. */
  stats?: Answer | (() => Answer);
  /** The whole reply: `{ kubeletconfig: … }`. */
  configz?: Answer | (() => Answer);
}

export interface KubeletEndpoints {
  apiServerFlag: string;
  /** Answers for the node with this InternalIP. `undefined` takes it down, as every node is at first. */
  serve(address: string, answers: KubeletAnswers | undefined): void;
}

/** Every connection that the API server makes to a node, a pod or a webhook ends here, and none on the network. */
export async function startKubeletEndpoints(workspace: Workspace, ca: Authority): Promise<KubeletEndpoints> {
  const nodes = new Map<string, KubeletAnswers | undefined>();
  const addresses = new Map<Duplex, string>();
  const secureContext = createSecureContext(ca.serverCertificate(["kubelet.lab.test"]));
  const kubelet = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    answer(nodes.get(addresses.get(request.socket) ?? ""), request, response);
  });
  const egress = createServer().on("connect", (request: IncomingMessage, socket: Socket) => {
    const address = (request.url ?? "").replace(/:\d+$/, "").replace(/[[\]]/g, "");
    socket.on("error", () => {});
    if (!nodes.get(address)) return void socket.end("HTTP/1.1 503 No route to host\r\n\r\n");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    const secure = new TLSSocket(socket, { isServer: true, secureContext });
    addresses.set(secure, address);
    kubelet.emit(
      "connection",
      secure.on("close", () => addresses.delete(secure)),
    );
  });
  const udsName = workspace.path("egress.sock");
  await once(egress.listen(udsName), "listening");
  workspace.onStop(() => {
    egress.close();
    for (const socket of addresses.keys()) socket.destroy();
  });

  const connection = { proxyProtocol: "HTTPConnect", transport: { uds: { udsName } } };
  const config = workspace.write("egress.json", {
    apiVersion: "apiserver.k8s.io/v1beta1",
    kind: "EgressSelectorConfiguration",
    // Webhooks that are given by URL count as "controlplane".
    egressSelections: ["cluster", "controlplane"].map((name) => ({ name, connection })),
  });
  return {
    apiServerFlag: `--egress-selector-config-file=${config}`,
    serve: (address, answers) => void nodes.set(address, answers),
  };
}

function answer(node: KubeletAnswers | undefined, request: IncomingMessage, response: ServerResponse): void {
  const routes: Record<string, KubeletAnswers["stats"]> = { "/stats/summary": node?.stats, "/configz": node?.configz };
  const route = node ? routes[request.url?.split("?")[0] ?? ""] : "reset";
  const reply: Answer = (typeof route === "function" ? route() : route) ?? 404;
  if (reply === "hang") return;
  if (reply === "reset") request.socket.destroy();
  else if (typeof reply === "number")
    response.writeHead(reply, { "content-type": "text/plain" }).end(`kubelet: ${reply}`);
  else
    response
      .writeHead(200, { "content-type": "application/json" })
      .end(Buffer.isBuffer(reply) ? reply : JSON.stringify(reply));
}
