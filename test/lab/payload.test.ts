// A release and its mirror, with one thing wrong at a time.
import { afterAll, beforeAll, expect, it } from "vitest";
import { estimatedNeeds } from "../../src/platform/disk/need.ts";
import { resultIn } from "../fixtures/judge.ts";
import { clusterOffering, disconnect, startLive } from "../fixtures/live.ts";
import { config, configMap, mirrorSet, object, pullSecret } from "../fixtures/objects.ts";
import {
  auth,
  contents,
  judgeSaved,
  login,
  mirroredCluster,
  payloadIn,
  saveWithDefaults,
  started,
} from "../fixtures/payload.ts";
import { plugin, save } from "../fixtures/plugin.ts";
import { signed, withoutKeys } from "../fixtures/release-key.ts";
import { describeLab } from "./lab.ts";
import { freePort } from "./ports.ts";
import { startProxy } from "./proxy.ts";
import { startRegistry } from "./registry.ts";
import { buildImage, digestOf } from "./release-image.ts";

describeLab("payload", () => {
  let live;
  let source;
  let mirror;
  let release;
  let multi;
  beforeAll(async () => {
    [live, source, mirror] = await Promise.all([startLive(), startRegistry(), startRegistry()]);
    release = await source.pushRelease("ocp/release", contents, "ocp/art");
    multi = await source.pushRelease(
      "ocp/release",
      { ...contents, architectures: ["amd64", "arm64", "s390x"] },
      "ocp/art",
    );
  });
  afterAll(() => Promise.all([live, source, mirror].map((server) => server?.stop())));

  let copies = 0;
  /** A complete mirror of its own for each test to break. */
  async function copyOf(copied = release, registry = mirror) {
    const path = `copy${++copies}`;
    await registry.mirror(copied, `${path}/release`, `${path}/art`);
    const place = `${registry.host}/${path}`;
    return { path, place, cluster: mirroredCluster(copied, [place], [source, registry]) };
  }
  const judge = (cluster, image = release.image, options) => judgeSaved(cluster, image, options);
  async function judgeLive(cluster, args = [], options) {
    await live.load(cluster);
    return payloadIn(await live.judge(["--to-image", release.image, ...args], options));
  }

  it("finds a complete mirror quiet, and answers update-path from the release", async () => {
    const { report, ...payload } = await judgeLive((await copyOf()).cluster);
    expect(payload).toMatchObject({ findings: [], gaps: [] });
    expect(payload.summary).toBe(`5 of 5 images at ${mirror.host}, signed; probed from this machine`);
    expect(report).toMatchObject({ code: 0, target: { version: "4.18.10", kind: "patch" } });
    expect((await live.oc(report.upgradeCommand.slice(1))).code).toBe(0);
  });

  it("names a missing component, with a command that the real oc mends it with", async () => {
    const { path, place, cluster } = await copyOf();
    await mirror.remove(`${path}/art`, "manifests", release.components.etcd.digest);
    const { found, findings, summary } = await judge(cluster);
    expect(found).toEqual([`blocker missing ${place}/art`]);
    expect(findings[0].message).toContain("1 of 5 images (etcd)");
    expect(summary).toMatch(/^4 of 5 images/);

    const env = { SSL_CERT_FILE: save("cas.pem", source.ca + mirror.ca) };
    const mended = await live.oc(findings[0].fixes[0].commands[0].slice(1), { env });
    expect(mended.code, mended.stderr).toBe(0);
    expect((await judge(cluster)).status).toBe("pass");
  });

  it("names a missing layer once for all its images, although the next mirror has it", async () => {
    const [first, second] = [await copyOf(), await copyOf()];
    const base = digestOf(release.components.etcd.blobs[1]);
    await mirror.remove(`${first.path}/art`, "blobs", base);
    const { found, findings } = await judge(mirroredCluster(release, [first.place, second.place], [mirror]));
    expect(found).toEqual([`blocker missing-layer ${first.place}/art`]);
    expect(findings[0].evidence).toMatchObject({ affected: 4, layers: [base] });
  });

  it("wants the manifests of the nodes' architectures, and no others", async () => {
    const { path, place, cluster } = await copyOf(multi);
    const env = { SSL_CERT_FILE: source.caFile };
    expect((await live.oc(["adm", "release", "info", multi.image], { env })).code).toBe(0);
    await mirror.remove(`${path}/art`, "manifests", multi.components.etcd.instances.arm64.digest);
    expect(await judge(cluster, multi.image)).toMatchObject({ status: "pass", found: [] });

    cluster.node("worker-0").status.nodeInfo.architecture = "arm64";
    const { found, findings } = await judge(cluster, multi.image);
    expect(found).toEqual([`blocker missing-architecture ${place}/art`]);
    expect(findings[0].message).toContain("lacks the arm64 manifest of 1 of 5 images (etcd)");
  });

  it("blocks a release that is built for another architecture", async () => {
    const cluster = clusterOffering(release, [source]);
    cluster.node("worker-0").status.nodeInfo.architecture = "ppc64le";
    expect((await judge(cluster)).findings).toMatchObject([
      { code: "payload/missing-architecture", message: expect.stringMatching(/ppc64le nodes.*built for amd64 only/) },
    ]);
  });

  it("gives one finding for all the images without a rule, and the rule that mends it", async () => {
    const path = "whole";
    await mirror.mirror(release, `${path}/release-images`, `${path}/release`);
    const cluster = disconnect(clusterOffering(release, [source, mirror]));
    cluster.add(mirrorSet(`${source.host}/ocp/release`, [`${mirror.host}/${path}/release-images`]));
    const { found, findings } = await judge(cluster);
    expect(found).toEqual([`blocker no-mirror-rule ${source.host}/ocp/art`]);
    expect(findings[0].message).toContain("4 of 5 images");

    cluster.add({ ...JSON.parse(/echo '(.*)'/.exec(findings[0].remedy)[1]), metadata: { name: "added" } });
    expect((await judgeLive(cluster)).status).toBe("pass");
  });

  it("takes a release that is named at its mirror", async () => {
    const { place, cluster } = await copyOf();
    expect(await judge(cluster, `${place}/release@${release.digest}`)).toMatchObject({ status: "pass", found: [] });
  });

  it("blocks an image that is not a release", async () => {
    const image = `${source.host}/ocp/art@${release.components.etcd.digest}`;
    const { found } = await judge(signed(clusterOffering(release, [source]), image), image);
    expect(found).toEqual([`blocker not-a-release ${source.host}/ocp/art`]);
  });

  it("probes an update that is under way", async () => {
    const { path, place, cluster } = await copyOf();
    cluster.startUpdate("4.18.10");
    const { spec, status } = cluster.version;
    for (const named of [spec.desiredUpdate, status.desired, status.history[0]]) named.image = release.image;
    // It is past verification, so keys that nothing has signed with do not matter.
    withoutKeys(cluster).add(
      configMap("openshift-config-managed/release-verification", { "verifier-public-key-a": "" }),
    );
    expect((await judge(cluster, null)).status).toBe("pass");
    expect((await judge(cluster, null, { online: false })).status).toBe("unknown");
    await mirror.remove(`${path}/art`, "manifests", release.components["rhel-coreos"].digest);
    expect((await judge(cluster, null)).found).toEqual([`blocker missing ${place}/art`]);
  });

  it.each([
    ["basicAuth", (secret) => ({ auth: auth(secret) }), login.password],
    ["tokenAuth", (secret) => ({ auth: auth(secret) }), login.password],
    ["tokenAuth", (secret) => ({ identitytoken: secret }), login.identityToken],
  ])("uses the pull secret for %s (%#), and blocks on a wrong one", async (kind, entry, secret) => {
    const registry = await started(startRegistry({ [kind]: login }));
    const { place, cluster } = await copyOf(release, registry);
    const stored = cluster.add(pullSecret({ [registry.host]: entry(secret) }));
    expect((await judge(cluster)).status).toBe("pass");
    stored.data = pullSecret({ [registry.host]: entry(secret), [`${place}/art`]: entry("wrong") }).data;
    const { found, findings } = await judge(cluster);
    expect(found).toEqual([`blocker unauthorized ${place}/art`]);
    expect(findings[0].evidence.affected).toBe(4);
  });

  it("lets --registry-config stand in only for a pull secret that the user may not read", async () => {
    const registry = await started(startRegistry({ basicAuth: login }));
    const { cluster } = await copyOf(release, registry);
    const rbac = (kind, fields) => object("rbac.authorization.k8s.io/v1", kind, "no-secrets", fields);
    const verbs = ["get", "list"];
    const rules = [
      { apiGroups: ["config.openshift.io", "operator.openshift.io"], resources: ["*"], verbs },
      { apiGroups: [""], resources: ["nodes", "configmaps"], verbs },
    ];
    const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "no-secrets" };
    cluster.add(
      pullSecret({ [registry.host]: { auth: auth("stale") } }),
      rbac("ClusterRole", { rules }),
      rbac("ClusterRoleBinding", { roleRef, subjects: [{ kind: "User", name: "user-a" }] }),
    );
    const own = (password) => [
      "--registry-config",
      save("auth.json", { auths: { [registry.host]: { auth: auth(password) } } }),
    ];
    const asUser = async (args) =>
      payloadIn(await live.judge(["--to-image", release.image, "--only", "payload", ...args], { user: "user-a" }));

    expect((await judgeLive(cluster, own())).status).toBe("block");
    expect(await asUser([])).toMatchObject({
      status: "unknown",
      gapText: expect.stringContaining("secrets/pull-secret"),
    });
    expect(await asUser(own("wrong"))).toMatchObject({ status: "unknown", found: [] });
    expect(await asUser(own())).toMatchObject({ status: "pass", gapText: expect.stringContaining("were not tried") });
  });

  it("is unknown for a mirror that this machine cannot reach, and notes it when the next one serves", async () => {
    const dead = `127.0.0.1:${await freePort()}/m`;
    expect(await judge(mirroredCluster(release, [dead], []))).toMatchObject({
      status: "unknown",
      report: { verdict: "incomplete" },
    });
    const { found, status } = await judge(mirroredCluster(release, [dead, (await copyOf()).place], [mirror]));
    expect([status, ...found]).toEqual([
      "pass",
      `note endpoint-failed ${dead}/release`,
      `note endpoint-failed ${dead}/art`,
    ]);
  });

  it("trusts the cluster's CAs only, unless the registry is insecure", async () => {
    const { place } = await copyOf();
    expect(await judge(mirroredCluster(release, [place], []))).toMatchObject({
      status: "unknown",
      found: [`warning untrusted-certificate ${place}/release`],
    });
    const plain = await started(startRegistry({ tls: false }));
    const { cluster } = await copyOf(release, plain);
    cluster.get("Image", "cluster").spec.registrySources = { insecureRegistries: [plain.host] };
    expect((await judge(cluster)).status).toBe("pass");
  });

  it.each([
    [undefined, "pass"],
    ["NeverContactSource", "block"],
  ])("counts the source of a cluster that reaches the public service, with policy %s: %s", async (policy, status) => {
    const cluster = mirroredCluster(release, [`${mirror.host}/empty`], [source, mirror], policy);
    cluster.set(cluster.version, "RetrievedUpdates", "True");
    expect((await judge(cluster)).status).toBe(status);
  });

  it("goes through the cluster's proxy", async () => {
    const [{ path }, proxy] = [await copyOf(), await started(startProxy({ basicAuth: login }))];
    const host = `mirror.lab.test:${mirror.port}`;
    const cluster = mirroredCluster(release, [`${host}/${path}`], [{ host, ca: mirror.ca }]);
    cluster.add(config("Proxy", "cluster", { spec: {}, status: { httpsProxy: proxy.url, noProxy: ".other.test" } }));
    expect(await judgeLive(cluster)).toMatchObject({
      status: "pass",
      summary: expect.stringContaining(`through proxy ${proxy.host}`),
    });
    expect(new Set(proxy.connects())).toEqual(new Set([host]));
  });

  it.each([
    ["allowedRegistries", "release"],
    ["blockedRegistries", "art"],
  ])("blocks where %s rejects the components", async (list, repository) => {
    const cluster = clusterOffering(release, [source]);
    cluster.get("Image", "cluster").spec.registrySources = { [list]: [`${source.host}/ocp/${repository}`] };
    expect((await judge(cluster)).findings).toMatchObject([
      { code: "payload/blocked-by-policy", evidence: { policy: list, affected: 4 } },
    ]);
  });

  it("verifies the certificate of a mirror whose insecure entry lacks its port", async () => {
    const { place } = await copyOf();
    const cluster = mirroredCluster(release, [place], []);
    cluster.get("Image", "cluster").spec.registrySources = { insecureRegistries: [mirror.host.split(":")[0]] };
    expect(await judge(cluster)).toMatchObject({
      status: "unknown",
      found: [`warning untrusted-certificate ${place}/release`],
    });
  });

  it("signs in with an auth that base64 wrapped over lines, as nodes do", async () => {
    const registry = await started(startRegistry({ basicAuth: login }));
    const { cluster } = await copyOf(release, registry);
    cluster.add(pullSecret({ [registry.host]: { auth: `${auth().slice(0, 8)}\n${auth().slice(8)}\n` } }));
    expect((await judge(cluster)).status).toBe("pass");
  });

  it("does not pass an architecture whose manifest is another list", async () => {
    const inner = multi.components.etcd;
    const { mediaType, digest } = inner;
    const entry = { mediaType, digest, size: inner.manifest.length, platform: { architecture: "amd64", os: "linux" } };
    const manifest = Buffer.from(JSON.stringify({ schemaVersion: 2, mediaType, manifests: [entry] }));
    const etcd = { manifest, mediaType, digest: digestOf(manifest), blobs: [], instances: { amd64: inner } };
    const nested = await source.pushRelease("nested/release", { ...contents, components: { etcd } });
    expect((await judge(clusterOffering(nested, [source]), nested.image)).status).toBe("unknown");
  });

  it("asks a registry about saved state only with --online", async () => {
    const args = [
      "--from",
      saveWithDefaults((await copyOf()).cluster),
      "--to-image",
      release.image,
      "--only",
      "payload",
    ];
    expect((await plugin(args)).code).toBe(3);
    expect((await plugin([...args, "--online"])).code).toBe(0);
  });

  it("sizes a master's need by the layers that replace its pods' images", async () => {
    const image = (...layers) => buildImage(layers.map((name) => ({ [name]: name })));
    const kept = image("old base", "dns");
    const components = (base) => ({
      ...Object.fromEntries(["etcd", "api", "tests"].map((name) => [name, image(base, name + base)])),
      "rhel-coreos": image(`os on ${base}`),
      dns: kept,
    });
    const running = await source.pushRelease("sized/release", {
      version: "4.18.9",
      components: components("old base"),
    });
    const target = await source.pushRelease("sized/release", { ...contents, components: components("new base") });
    const cluster = clusterOffering(target, [source]);
    cluster.version.status.history[0].image = running.image;
    for (const name of ["etcd", "api", "dns"]) {
      const containers = [{ name, image: `${source.host}/sized/release@${running.components[name].digest}` }];
      cluster.addPod(`openshift-${name}/${name}`, "master-1", { spec: { containers } });
    }
    for (const node of ["master-0", "worker-0"]) cluster.fillDisk(node, { capacity: 100e9, used: 86e9, images: 1e9 });

    const needs = async (settings) =>
      resultIn((await judge(cluster, null, { settings })).report, "disk")
        .findings.filter(({ evidence }) => evidence.unit === "bytes")
        .map(({ evidence }) => evidence.needLow);
    const { etcd, api, "rhel-coreos": os } = target.components;
    const compressed = [etcd.blobs[1], etcd.blobs[2], api.blobs[2], os.blobs[1]].reduce(
      (sum, blob) => sum + blob.length,
      0,
    );
    // No worker runs a component, so their estimate stands.
    expect(await needs()).toEqual([2 * compressed, 9e9]);
    expect(await needs({ diskNeeds: { ...estimatedNeeds, master: { low: 20e9, high: 20e9 } } })).toEqual([20e9, 9e9]);

    // Pods may still run the images of an abandoned update, which neither list names.
    cluster.version.status.history.unshift({ state: "Partial", image: release.image });
    const { report } = await judge(cluster, target.image);
    expect(resultIn(report, "disk").findings[0].evidence.needLow).toBe(estimatedNeeds.master.low);
  });
});
