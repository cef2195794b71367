// A complete mirror behind a front that misbehaves. No fault may pass for a missing image, nor hide one.
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { requestsPerHost } from "../../src/sources/registry/network.ts";
import { config, configMap, pullSecret } from "../fixtures/objects.ts";
import { auth, contents, judgeSaved, login, mirroredCluster, started } from "../fixtures/payload.ts";
import { describeLab } from "./lab.ts";
import { createChain } from "./pki.ts";
import { startSecureProxy } from "./proxy.ts";
import { quayLimit } from "./quay-limit.ts";
import { startRegistry } from "./registry.ts";
import { refuse, startFront } from "./registry-front.ts";
import { buildImage, buildRelease, digestOf } from "./release-image.ts";
import { Workspace } from "./workspace.ts";

describeLab("a registry's faults", () => {
  const names = Array.from({ length: 40 }, (_, index) => `part${index}`);
  const components = Object.fromEntries(names.map((name) => [name, buildImage([{ base: "" }, { [name]: "" }])]));
  const built = buildRelease({ ...contents, components, componentRepository: "source.invalid/ocp/art" });
  const release = { ...built, image: `source.invalid/ocp/release@${built.digest}` };
  const [manifest, layer] = [components.part7.digest, digestOf(components.part7.blobs[2])];
  let registry;
  beforeAll(async () => {
    registry = await startRegistry({ tokenAuth: login });
    await registry.mirror(release, "m/release", "m/art");
  });
  afterAll(() => registry?.stop());

  async function through(intercept, options, target = release) {
    const front = await started(startFront(registry, intercept));
    const cluster = mirroredCluster(target, [`${front.host}/m`], [front]);
    cluster.add(pullSecret({ [front.host]: { auth: auth() } }));
    return { ...(await judgeSaved(cluster, target.image, options)), front };
  }
  /** The fault hits the first `times` requests whose path has `part`. */
  function at(part, fault, times = Number.POSITIVE_INFINITY) {
    let hits = 0;
    return (request, response, forward) =>
      request.url.includes(part) && hits++ < times ? fault(response, request) : forward();
  }
  const status = (code, headers) => (response) => response.writeHead(code, headers).end();
  const ownNotFound = (response) => refuse(response, 404, "MANIFEST_UNKNOWN");
  const page = (response) => response.writeHead(200, { "content-type": "text/html" }).end("<html>Sign in</html>");

  it("asks for each part once, downloads only the release's last layer, and bounds its requests", async () => {
    const { status, front } = await through((_, __, forward) => setTimeout(forward, 20));
    expect(status).toBe("pass");
    // The running release is not there, which has to be heard twice.
    const asked = front.requests
      .filter(({ url }) => url !== "/v2/" && !url.endsWith(digestOf("4.18.9")))
      .map(({ method, url }) => `${method} ${url}`);
    expect(new Set(asked).size).toBe(asked.length);
    const [config, , last] = release.blobs.map((blob) => `GET /v2/m/release/blobs/${digestOf(blob)}`);
    expect(asked.filter((line) => /^GET.*blobs/.test(line))).toEqual([last, config]);
    expect(asked.filter((line) => line.startsWith("HEAD /v2/m/art"))).toHaveLength(2 * names.length + 1);
    expect(front.load.peak).toBeGreaterThan(1);
    expect(front.load.peak).toBeLessThanOrEqual(requestsPerHost);
  });

  it.each([
    ["a 429", status(429, { "retry-after": "1" })],
    ["a 503", status(503)],
    ["a reset", (response) => response.destroy()],
    ["a bare 404", status(404)],
    ["the registry's own 404", ownNotFound],
    ["a proxy's page", page],
  ])("passes after %s that comes once at each step", async (_, fault) => {
    const seen = new Set();
    const steps = ["/v2/", `/v2/m/art/manifests/${manifest}`, `/v2/m/art/blobs/${layer}`];
    const result = await through(({ url }, response, forward) =>
      steps.includes(url) && !seen.has(url) && seen.add(url) ? fault(response) : forward(),
    );
    expect(result).toMatchObject({ status: "pass", found: [] });
    expect(seen.size).toBe(steps.length);
  });

  it.each([
    ["429s", manifest, status(429), "is limiting requests for 1 of 41 images (part7)"],
    ["bare 404s for a manifest", manifest, status(404), "HTTP 404"],
    ["bare 404s for a layer", layer, status(404), "HTTP 404"],
    ["a page for a layer", layer, page, "something other than that layer"],
    [
      "another image's manifest",
      manifest,
      (response) => response.end(components.part8.manifest),
      "other than that manifest",
    ],
    [
      "an altered list",
      digestOf(release.blobs[2]),
      (response) => response.end(buildRelease(contents).blobs[2]),
      "layer",
    ],
  ])("is unknown after lasting %s", async (_, part, fault, reason) => {
    expect(await through(at(part, fault))).toMatchObject({
      status: "unknown",
      found: [],
      gapText: expect.stringContaining(reason),
    });
  });

  it("is unknown when a mirror that answers is passed over for a later one", async () => {
    const front = await started(startFront(registry, at(manifest, page)));
    const cluster = mirroredCluster(release, [`${front.host}/m`, `${registry.host}/m`], [front, registry]);
    cluster.add(pullSecret({ [front.host]: { auth: auth() }, [registry.host]: { auth: auth() } }));
    expect(await judgeSaved(cluster, release.image)).toMatchObject({
      status: "unknown",
      gapText: expect.stringContaining("no usable answer for 1 of 41 images (part7)"),
    });
  });

  it("gives up on a server that hangs, without waiting for each image", async () => {
    const hang = at("/art/manifests/", () => {});
    const { status, gaps, front } = await through(hang, { timeoutMs: 1500 });
    expect(status).toBe("unknown");
    expect(gaps).toMatchObject([{ reason: expect.stringMatching(/40 of 41 images.*no answer within/) }]);
    expect(new Set(front.requests.map(({ url }) => url).filter((url) => url.includes("/art/"))).size).toBeLessThan(25);
  });

  it("slows down under Quay's limit, and proves a release of real size", async () => {
    const more = Array.from({ length: 150 }, (_, index) => [
      `more${index}`,
      buildImage([{ base: "" }, { [index]: "" }]),
    ]);
    const all = { ...components, ...Object.fromEntries(more) };
    const large = buildRelease({ ...contents, components: all, componentRepository: "source.invalid/ocp/art" });
    await registry.mirror(large, "m/release", "m/art");
    const limit = quayLimit();
    const { status, summary, front } = await through(
      limit.intercept,
      {},
      { ...large, image: `source.invalid/ocp/release@${large.digest}` },
    );
    expect([status, summary]).toEqual(["pass", expect.stringContaining("191")]);
    expect(limit.refused).toBeGreaterThan(0);
    expect(limit.refused).toBeLessThan(front.requests.length / 10);
  });

  function chainFor(names) {
    const workspace = new Workspace("trust");
    onTestFinished(() => workspace.stop());
    return createChain(workspace, names);
  }

  it("trusts an intermediate or the registry's own certificate in additionalTrustedCA, and no other", async () => {
    const chain = chainFor(["127.0.0.1"]);
    const { host } = await started(startFront({ ...registry, certificate: chain.served }));
    const statuses = [];
    for (const { cert } of [chain.intermediate, chain.leaf, chain.sibling]) {
      // The token service has a certificate from the registry's first CA.
      const cluster = mirroredCluster(release, [`${host}/m`], [{ host, ca: cert + registry.ca }]);
      cluster.add(pullSecret({ [host]: { auth: auth() } }));
      statuses.push((await judgeSaved(cluster, release.image)).status);
    }
    expect(statuses).toEqual(["pass", "pass", "unknown"]);
  });

  it("trusts an https:// cluster proxy by the cluster's bundle", async () => {
    const chain = chainFor(["localhost"]);
    const proxy = await started(startSecureProxy(chain.served));
    const host = `mirror.lab.test:${registry.port}`;
    const statuses = [];
    for (const { cert } of [chain.root, chain.sibling]) {
      const cluster = mirroredCluster(release, [`${host}/m`], [{ host, ca: registry.ca }]);
      cluster.add(
        pullSecret({ [host]: { auth: auth() } }),
        config("Proxy", "cluster", { spec: {}, status: { httpsProxy: proxy.url } }),
        configMap("openshift-config-managed/trusted-ca-bundle", { "ca-bundle.crt": cert }),
      );
      statuses.push((await judgeSaved(cluster, release.image)).status);
    }
    expect(statuses).toEqual(["pass", "unknown"]);
  });

  it("signs in again when its token expires", async () => {
    const uses = new Map();
    const { status } = await through(({ headers: { authorization } }, response, forward) => {
      uses.set(authorization, (uses.get(authorization) ?? 0) + 1);
      return authorization && uses.get(authorization) > 45 ? refuse(response, 401, "UNAUTHORIZED") : forward();
    });
    expect(status).toBe("pass");
    expect(uses.size).toBeGreaterThan(4);
  });

  it("follows a redirect to storage on another host, and sends no credential there", async () => {
    const blobs = [release, ...Object.values(components)].flatMap((image) => image.blobs);
    const storage = await started(
      startFront(registry, ({ url, method }, response) =>
        // As a signed URL that is good for one method.
        method === "GET" ? response.end(blobs.find((blob) => url.endsWith(digestOf(blob)))) : status(403)(response),
      ),
    );
    const redirect = (response, { url }) => status(307, { location: `https://${storage.host}${url}` })(response);
    expect((await through(at("/blobs/", redirect))).status).toBe("pass");
    expect(storage.requests.length).toBeGreaterThan(80);
    expect(storage.requests.filter(({ authorization }) => authorization)).toEqual([]);
  });

  it("does not answer a challenge from a host that it was redirected to", async () => {
    const challenge = ({ headers }, response) =>
      status(401, { "www-authenticate": `Bearer realm="https://${headers.host}/token"` })(response);
    const other = await started(startFront(registry, challenge));
    expect((await through(at("/v2/", status(302, { location: `https://${other.host}/v2/` })))).status).toBe("unknown");
    expect(new Set(other.requests.map(({ url, authorization }) => `${url} ${authorization}`))).toEqual(
      new Set(["/v2/ undefined"]),
    );
  });

  it("tries a refused credential on one image only, and does not repeat its echo", async () => {
    const echo = (response) => refuse(response, 401, "UNAUTHORIZED", `no ${login.password} or ${auth()}`);
    const { found, front } = await through(at("/art/", echo));
    expect(found).toEqual([`blocker unauthorized ${front.host}/m/art`]);
    expect(front.requests.filter(({ url }) => url.includes("/art/"))).toHaveLength(2);
  });
});
