import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { resultIn } from "../fixtures/judge.ts";
import { clusterOffering, disconnect, startLive } from "../fixtures/live.ts";
import { config, mirrorSet, pullSecret } from "../fixtures/objects.ts";
import { plugin, saveCluster } from "../fixtures/plugin.ts";
import { describeLab } from "./lab.ts";
import { freePort } from "./ports.ts";
import { startProxy } from "./proxy.ts";
import { startRegistry } from "./registry.ts";

const contents = { version: "4.18.10", previous: ["4.18.9"] };
const login = { username: "puller", password: "open-sesame" };
const auth = (password) => Buffer.from(`${login.username}:${password}`).toString("base64");

describeLab("payload", () => {
  let live;
  let source;
  let release;
  beforeAll(async () => {
    [live, source] = await Promise.all([startLive(), startRegistry()]);
    release = await source.pushRelease("ocp/release", contents);
  });
  afterAll(() => Promise.all([live?.stop(), source?.stop()]));

  async function started(start, options) {
    const server = await start(options);
    onTestFinished(server.stop);
    return server;
  }
  async function fullMirror(options) {
    const mirror = await started(startRegistry, options);
    await mirror.pushRelease("mirror/release", contents);
    return mirror;
  }
  function mirroredAt(hosts, trusted, policy) {
    const cluster = disconnect(clusterOffering(release, [source, ...trusted]));
    cluster.add(
      mirrorSet(
        `${source.host}/ocp/release`,
        hosts.map((host) => `${host}/mirror/release`),
        policy,
      ),
    );
    return cluster;
  }
  async function judge(cluster) {
    await live.load(cluster);
    const report = await live.judge(["--to-image", release.image]);
    for (const secret of [login.password, auth(login.password)]) expect(JSON.stringify(report)).not.toContain(secret);
    return { ...resultIn(report, "payload"), report };
  }

  it("makes a disconnected cluster with a full mirror ready, by what the release says of itself", async () => {
    const mirror = await fullMirror();
    const { report, summary } = await judge(mirroredAt([mirror.host], [mirror]));
    expect(report).toMatchObject({ code: 0, target: { version: "4.18.10", kind: "patch" } });
    expect(summary).toContain("probed from this machine");
    expect((await live.oc(report.upgradeCommand.slice(1))).code).toBe(0);
  });

  it.each(["basicAuth", "tokenAuth"])("uses the pull secret for %s, and blocks on a wrong one", async (kind) => {
    const mirror = await fullMirror({ [kind]: login });
    const withPassword = (password) => {
      const cluster = mirroredAt([mirror.host], [mirror]);
      cluster.add(pullSecret({ [mirror.host]: { auth: auth(password) } }));
      return judge(cluster);
    };
    expect((await withPassword(login.password)).status).toBe("pass");
    expect((await withPassword("wrong")).found).toEqual([`blocker unauthorized ${mirror.host}/mirror/release`]);
  });

  it("is unknown for a mirror that this machine cannot reach, and notes it when the next one serves", async () => {
    const dead = `127.0.0.1:${await freePort()}`;
    expect(await judge(mirroredAt([dead], []))).toMatchObject({ status: "unknown", report: { code: 3 } });
    const mirror = await fullMirror();
    expect((await judge(mirroredAt([dead, mirror.host], [mirror]))).found).toEqual([
      `note endpoint-failed ${dead}/mirror/release`,
    ]);
  });

  it("trusts the cluster's CAs only, unless the registry is insecure", async () => {
    const mirror = await fullMirror();
    expect(await judge(mirroredAt([mirror.host], []))).toMatchObject({
      status: "unknown",
      found: [`warning untrusted-certificate ${mirror.host}/mirror/release`],
    });
    const plain = await fullMirror({ tls: false });
    const cluster = mirroredAt([plain.host], []);
    cluster.get("Image", "cluster").spec.registrySources = { insecureRegistries: [plain.host] };
    expect((await judge(cluster)).status).toBe("pass");
  });

  it.each([
    [undefined, "pass"],
    ["NeverContactSource", "block"],
  ])("counts the source of a cluster that reaches the public service, with policy %s: %s", async (policy, status) => {
    const empty = await started(startRegistry);
    const cluster = mirroredAt([empty.host], [empty], policy);
    cluster.set(cluster.version, "RetrievedUpdates", "True");
    expect((await judge(cluster)).status).toBe(status);
  });

  it("goes through the cluster's proxy", async () => {
    const [mirror, proxy] = [await fullMirror(), await started(startProxy, { basicAuth: login })];
    const host = `mirror.lab.test:${mirror.port}`;
    const cluster = mirroredAt([host], [{ host, ca: mirror.ca }]);
    cluster.add(config("Proxy", "cluster", { spec: {}, status: { httpsProxy: proxy.url } }));
    expect(await judge(cluster)).toMatchObject({
      status: "pass",
      summary: expect.stringContaining(`through proxy ${proxy.host}`),
    });
    expect(proxy.connects()).toContain(host);
  });

  it("blocks on a registry policy that rejects the release", async () => {
    const cluster = clusterOffering(release, [source]);
    cluster.get("Image", "cluster").spec.registrySources = { allowedRegistries: ["other.invalid"] };
    expect((await judge(cluster)).found).toEqual(["blocker blocked-by-policy cluster"]);
  });

  it("asks a registry about saved state only with --online", async () => {
    const mirror = await fullMirror();
    const cluster = mirroredAt([mirror.host], [mirror]);
    cluster.add(config("Proxy", "cluster", { spec: {} }));
    const args = ["--from", saveCluster(cluster), "--to-image", release.image, "--only", "payload"];
    expect((await plugin(args)).code).toBe(3);
    expect((await plugin([...args, "--online"])).code).toBe(0);
  });
});
