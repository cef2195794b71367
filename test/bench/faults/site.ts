// The lab and registry that all fault runs share, and one run of the built plugin through proxies of its own.
import { createServer } from "node:http";
import { connect } from "node:net";
import { startLive } from "../../fixtures/live.ts";
import { entry } from "../../fixtures/plugin.ts";
import { minimalCrd } from "../../lab/crds.ts";
import { startFaultProxy } from "../../lab/fault-proxy.ts";
import { listen } from "../../lab/ports.ts";
import { run } from "../../lab/processes.ts";
import { startRegistry } from "../../lab/registry.ts";
import { startFront } from "../../lab/registry-front.ts";
import { claimFor, startGpg } from "../../lab/signers.ts";
import { nameOf, type Weather } from "./weather.ts";

/** Both lead to the one registry, which keeps a mirror under another path. */
export const [source, mirror] = ["source.lab.test", "mirror.lab.test"];

const login = { username: "puller", password: "open-sesame-7f3a" };

export type Site = Awaited<ReturnType<typeof startSite>>;

export async function startSite() {
  const [live, registry] = await Promise.all([startLive(), startRegistry({ basicAuth: login })]);
  const addonKinds = ["ClusterServiceVersion", "Subscription", "InstallPlan"];
  await live.apply(addonKinds.map((kind) => minimalCrd("operators.coreos.com/v1alpha1", { kind, namespaced: true })));
  const gpg = startGpg();
  const key = gpg.newKey("trusted");
  async function push(version: string, previous: string) {
    const options = { version, previous: [previous], componentRepository: `${source}/ocp/art` };
    const release = await registry.pushRelease("ocp/release", options, "ocp/art");
    const image = `${source}/ocp/release@${release.digest}`;
    return { ...release, image, signature: key.sign(claimFor(release.digest)) };
  }
  const patch = await push("4.18.10", "4.18.9");
  await registry.mirror(patch, "holed/release", "holed/art");
  await registry.remove("holed/art", "blobs", JSON.parse(patch.components.etcd.manifest).layers.at(-1).digest);
  const auth = btoa(`${login.username}:${login.password}`);
  return {
    live,
    registry,
    patch,
    minor: await push("4.19.3", "4.18.9"),
    stranger: await push("4.18.12", "4.18.11"),
    ca: registry.ca,
    keyring: gpg.keyring(key),
    auth,
    secrets: [live.token("preflight"), login.password, auth],
    stop: () => Promise.all([live, registry, gpg].map((server) => server.stop())),
  };
}

/** The cluster names one registry for all runs, so each run's own front is reached as its proxy. No tunnel leaves loopback. */
async function startTunnel(port: number) {
  const server = createServer().on("connect", (_, client) => {
    const front = connect(port, "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
    for (const [from, to] of [
      [client, front],
      [front, client],
    ])
      from.on("error", () => to.destroy()).pipe(to);
  });
  return { url: `http://127.0.0.1:${await listen(server)}`, stop: () => server.close() };
}

export interface RunOptions {
  flags: string[];
  weather: Weather;
  deadlineMs: number;
}

/** `code` is null if the plugin had to be killed. `struck` counts the faults that it met. */
export async function runThrough({ live, registry }: Site, { flags, weather, deadlineMs }: RunOptions) {
  const attempts = new Map<string, number>();
  let struck = 0;
  function faultFor(method = "", url = "") {
    const request = nameOf(method, url);
    const attempt = attempts.get(request) ?? 0;
    attempts.set(request, attempt + 1);
    const fault = weather.faultFor(request, attempt);
    if (fault) struck++;
    return fault;
  }
  // Small pages give these small clusters lists that can break off part-way.
  const options = { certificate: registry.certificate, pageSize: 5 };
  const api = await startFaultProxy(live, (url, method) => faultFor(method, url), options);
  const front = await startFront(registry, (request, response, forward) => {
    const fault = faultFor(request.method, request.url);
    return fault ? fault(request, response, forward) : forward();
  });
  const tunnel = await startTunnel(front.port);
  const cluster = { server: api.url, "certificate-authority": registry.caFile };
  const env = { KUBECONFIG: live.kubeconfig("preflight", { cluster }), HTTPS_PROXY: tunnel.url };
  const clock = `const now = Date.now; Date.now = () => now() + ${weather.localSkewMs}`;
  const skew = weather.localSkewMs ? ["--import", `data:text/javascript,${encodeURIComponent(clock)}`] : [];
  const startedAt = performance.now();
  try {
    const result = await run([process.execPath, ...skew, entry, ...flags], { env, deadlineMs });
    return { ...result, struck, requests: [...attempts.keys()].sort(), tookMs: performance.now() - startedAt };
  } finally {
    for (const server of [api, front, tunnel]) server.stop();
  }
}
