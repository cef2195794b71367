import { connect, createServer } from "node:net";
import { listen } from "../../lab/ports.ts";

/** A TCP path with a round-trip time, so that each handshake pays it as well as each request. */
export async function startSlowLink(lab, roundTripMs) {
  const relay = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port: Number(new URL(lab.server).port), host: "127.0.0.1", noDelay: true });
    // Nothing can be sent until TCP's own handshake is over.
    const openAt = performance.now() + roundTripMs;
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      let queue = Promise.resolve();
      const later = (act) => {
        const delayMs = Math.max(0, openAt - performance.now()) + roundTripMs / 2;
        queue = Promise.all([queue, new Promise((resolve) => setTimeout(resolve, delayMs))]).then(act);
      };
      from.on("error", () => {});
      from.on("data", (chunk) => later(() => to.write(chunk))).on("close", () => later(() => to.destroy()));
    }
  });
  lab.onStop(() => relay.close());
  return `https://127.0.0.1:${await listen(relay)}`;
}
