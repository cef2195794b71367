import { connect, createServer, type Socket } from "node:net";
import { listen } from "./ports.ts";

/** A TCP path to a lab's API server, with the faults of a network. */
export async function startRelay(server: string) {
  const sockets = new Set<Socket>();
  let isOpen = true;
  const relay = createServer((client) => {
    if (!isOpen) return void client.destroy();
    const upstream = connect(Number(new URL(server).port), "127.0.0.1");
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ] as const) {
      sockets.add(from);
      from.on("error", () => {}).on("close", () => sockets.delete(from) && to.destroy());
      from.pipe(to);
    }
  });
  const silenced: Socket[] = [];
  function cut(): void {
    isOpen = false;
    for (const socket of [...sockets, ...silenced]) socket.destroy();
  }
  return {
    url: `https://127.0.0.1:${await listen(relay)}`,
    /** Resets every connection, and every new one until `mend`. */
    cut,
    mend() {
      isOpen = true;
    },
    /** The present connections stay open and carry nothing more, as when a firewall forgets them. */
    silence() {
      for (const socket of sockets) silenced.push(socket.unpipe().pause());
      sockets.clear();
    },
    stop() {
      cut();
      relay.close();
    },
  };
}
