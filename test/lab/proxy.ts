import { createServer, type IncomingMessage } from "node:http";
import { connect, type Socket } from "node:net";
import { createServer as createTlsServer } from "node:tls";
import type { KeyPair } from "./pki.ts";
import { accepts, freePort, listen } from "./ports.ts";
import type { Credentials } from "./token-service.ts";
import { tool } from "./tools.ts";
import { Workspace } from "./workspace.ts";

export interface LabProxy {
  /** With the credentials in it, if there are any. */
  url: string;
  /** `127.0.0.1:port` */
  host: string;
  /** The `host:port` of each tunnel that was opened, oldest first. */
  connects(): string[];
  stop(): Promise<void>;
}

/**
 * A real tinyproxy that tunnels to loopback and refuses the rest. Clients skip their proxy for a
 * loopback address, so any `NAME.lab.test:PORT` leads to `127.0.0.1:PORT` too.
 */
export function startProxy({ basicAuth }: { basicAuth?: Credentials } = {}): Promise<LabProxy> {
  const workspace = new Workspace("proxy");
  return workspace.orStop(async () => {
    const connects: string[] = [];
    const port = await freePort();
    const allowed = ["^127\\.0\\.0\\.1$", "^localhost$", "\\.lab\\.test$"];
    const config = [
      "Listen 127.0.0.1",
      `Port ${port}`,
      "Timeout 600",
      `Filter "${workspace.write("filter", `${allowed.join("\n")}\n`)}"`,
      "FilterDefaultDeny Yes",
      `Upstream http 127.0.0.1:${await startLoopbackExit(workspace, connects)}`,
      basicAuth ? `BasicAuth ${basicAuth.username} ${basicAuth.password}` : "",
    ];
    workspace.start("tinyproxy", [
      tool("tinyproxy"),
      "-d",
      "-c",
      workspace.write("tinyproxy.conf", `${config.join("\n")}\n`),
    ]);
    await workspace.waitFor("the proxy", () => accepts(port));
    const host = `127.0.0.1:${port}`;
    const userinfo = basicAuth ? `${basicAuth.username}:${basicAuth.password}@` : "";
    return { url: `http://${userinfo}${host}`, host, connects: () => [...connects], stop: () => workspace.stop() };
  });
}

/** The same proxy at an `https://` address, which tinyproxy cannot serve by itself. */
export async function startSecureProxy({ cert, key }: KeyPair): Promise<LabProxy> {
  const proxy = await startProxy();
  const server = createTlsServer({ cert, key }, (client) => {
    const plain = connect(Number(new URL(proxy.url).port), "127.0.0.1");
    client.on("error", () => plain.destroy()).pipe(plain);
    plain.on("error", () => client.destroy()).pipe(client);
  });
  const host = `localhost:${await listen(server)}`;
  return { ...proxy, host, url: `https://${host}`, stop: () => proxy.stop().finally(() => server.close()) };
}

/** Tinyproxy's only way out. It ignores the host, so no name is ever looked up and nothing leaves the machine. */
function startLoopbackExit(workspace: Workspace, connects: string[]): Promise<number> {
  const server = createServer((_, response) => response.writeHead(501).end("The lab's proxy serves only CONNECT"));
  server.on("connect", ({ url = "" }: IncomingMessage, client: Socket, head: Buffer) => {
    const target = connect(Number(url.split(":").at(-1)), "127.0.0.1", () => {
      connects.push(url);
      client.write("HTTP/1.1 200 Connection established\r\n\r\n");
      target.write(head);
      client.pipe(target).pipe(client);
    });
    target.on("error", () =>
      target.bytesWritten > 0 ? client.destroy() : client.end("HTTP/1.1 502 Bad Gateway\r\n\r\n"),
    );
    client.on("error", () => {}).on("close", () => target.destroy());
  });
  workspace.onStop(() => server.close());
  return listen(server);
}
