// What needs no registry. Nothing here is online, so the real names are never followed.
import { describe, expect, it } from "vitest";
import { imagePolicies } from "../../src/cluster/inputs/signatures.ts";
import { acceptsIdentity, isApplied, requirementsFor } from "../../src/platform/release/image-policies.ts";
import { parseImage } from "../../src/platform/release/image-reference.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { judgeWith, snapshotOf, waiving } from "../fixtures/judge.ts";
import { disconnect } from "../fixtures/live.ts";
import { config, digestOf } from "../fixtures/objects.ts";
import { judgeSaved } from "../fixtures/payload.ts";
import { plugin, save, saveCluster } from "../fixtures/plugin.ts";
import { signed, withoutKeys } from "../fixtures/release-key.ts";
import { imagePolicy } from "../fixtures/signatures.ts";

const organisation = "quay.io/openshift-release-dev";
const release = `${organisation}/ocp-release@${digestOf("target")}`;

function requesting(version, digestSources, tagSources = []) {
  const cluster = disconnect(new Cluster());
  cluster.version.spec.desiredUpdate = { version, image: release };
  const rules = (sources) => sources.map((source) => ({ source, mirrors: ["mirror.invalid/m"] }));
  cluster.add(
    config("ImageDigestMirrorSet", "digests", { spec: { imageDigestMirrors: rules(digestSources) } }),
    config("ImageTagMirrorSet", "tags", { spec: { imageTagMirrors: rules(tagSources) } }),
  );
  return signed(cluster, release);
}
const judge = (cluster) => judgeSaved(cluster, null, { online: false });
const usualRules = [`${organisation}/ocp-release`, `${organisation}/ocp-v4.0-art-dev`];

describe("with no registry", () => {
  it.each([
    [false, "blocker"],
    [true, "warning"],
  ])("names a cluster that has no keys (forced: %s)", async (force, severity) => {
    const cluster = withoutKeys(requesting("4.19.3", usualRules));
    cluster.version.spec.desiredUpdate.force = force;
    expect((await judge(cluster)).found).toEqual([`${severity} no-verification-keys version`]);
  });

  it("says that no signature was verified once the lack of keys is waived", async () => {
    const cluster = withoutKeys(requesting("4.19.3", usualRules));
    const waivers = waiving("payload/no-verification-keys");
    expect((await judge(cluster)).gapText).not.toContain("has no keys");
    expect((await judgeSaved(cluster, null, { online: false, waivers })).gapText).toContain("has no keys");
  });

  it("is unknown, and quiet, when the rules are in order", async () => {
    expect(await judge(requesting("4.19.3", usualRules))).toMatchObject({ status: "unknown", found: [] });
  });

  it("finds that the rules of 4.x miss the components of 5.x", async () => {
    const { found } = await judge(requesting("5.0.1", usualRules));
    expect(found).toEqual([`blocker no-mirror-rule ${organisation}/ocp-v5.0-art-dev`]);
  });

  it("finds a tag rule that hides the digest rule", async () => {
    const { findings } = await judge(requesting("4.19.3", [organisation], [`${organisation}/ocp-release`]));
    expect(findings).toMatchObject([{ code: "payload/no-mirror-rule", objects: [{}, { name: "tags" }] }]);
  });

  it("finds a mirror that is only a host, although the other is in order", async () => {
    const cluster = requesting("4.19.3", usualRules);
    cluster.get("ImageDigestMirrorSet", "digests").spec.imageDigestMirrors[1].mirrors.push("spare.invalid:5000");
    expect((await judge(cluster)).found).toEqual(["blocker malformed-mirror digests"]);
  });

  it("takes no rule for other software as a sign of a disconnected cluster", async () => {
    expect((await judge(requesting("4.19.3", ["quay.io/shop/web", "quay.io/shop"]))).found).toEqual([]);
  });

  it.each([
    ["", 0],
    ["quay.io", 1],
  ])("counts the source behind a cluster proxy whose noProxy is %j", async (noProxy, blockers) => {
    const cluster = requesting("5.0.1", usualRules);
    cluster.add(config("Proxy", "cluster", { status: { httpsProxy: "http://proxy.invalid", noProxy } }));
    expect((await judge(cluster)).found).toHaveLength(blockers);
  });

  it("does not take unread keys for a cluster that verifies nothing", async () => {
    const affected = async (unread) =>
      (await snapshotOf(new Cluster(), { unread })).inputs.payload.items[0].unreadSettings.map(
        ({ affects }) => affects,
      );
    expect(await affected([])).toEqual([]);
    expect(await affected(["configmaps"])).toContain("signature");
  });
});

describe("a probe's result", () => {
  const [mirror, spare] = ["mirror", "spare"].map((host) => `${host}.invalid/m@${digestOf("target")}`);
  const answer = (outcome, image = mirror, detail = "") => ({ image, role: "mirror", outcome, detail });
  const proof = (name, change) => ({
    names: [name],
    image: release,
    route: { endpoints: [mirror] },
    attempts: [answer("served")],
    faults: [],
    layers: {},
    sigstore: [],
    ...change,
  });
  const etcd = (change) => ({ components: [proof("etcd", change)] });
  const lacking = (part, name) => etcd({ faults: [{ part, name, outcome: "missing", detail: "" }] });
  const onNode = (outcome) => ({ node: { node: "master-0", outcome, detail: "" } });
  const affected = { affected: 1, total: 2, images: { etcd: release } };

  function judgeProbe(change) {
    const probe = {
      image: release,
      offline: false,
      release: proof("release"),
      ...etcd(),
      unreadSettings: [],
      ...change,
    };
    return judgeWith("payload")(new Cluster(), { inputs: { payload: { input: "registry", items: [probe] } } });
  }

  it("passes when every image was served", async () => {
    expect(await judgeProbe()).toMatchObject({ status: "pass", found: [], gaps: [] });
  });

  it.each([
    ["missing", "block", etcd({ attempts: [answer("missing")] }), affected],
    ["unauthorized", "block", etcd({ attempts: [answer("unauthorized")] }), affected],
    ["untrusted-certificate", "unknown", etcd({ attempts: [answer("untrusted")] }), { image: mirror }],
    [
      "endpoint-failed",
      "pass",
      etcd({ attempts: [answer("missing", spare), answer("served")] }),
      { attempt: { image: spare } },
    ],
    ["missing-layer", "block", lacking("layer", digestOf("layer")), { layers: [digestOf("layer")] }],
    ["missing-architecture", "block", lacking("listing", "arm64"), { architectures: ["arm64"] }],
    [
      "blocked-by-policy",
      "block",
      etcd({ attempts: [], route: { endpoints: [], forbiddenBy: "allowedRegistries" } }),
      { policy: "allowedRegistries" },
    ],
    [
      "not-a-release",
      "block",
      { components: undefined, contentsFault: { detail: "", final: true } },
      { image: release },
    ],
    ["node-pulled", "pass", onNode("pulled"), { node: "master-0" }],
    ["node-pull-failed", "block", onNode("refused"), { outcome: "refused" }],
    ["node-pull-failed", "unknown", onNode("failed"), { outcome: "failed" }],
  ])("is reported as %s, with the status %s", async (code, status, change, evidence) => {
    expect(await judgeProbe(change)).toMatchObject({ status, findings: [{ code: `payload/${code}`, evidence }] });
  });

  it.each(["missing", "invalid", "wrong-key", "wrong-digest", "wrong-identity"])(
    "blocks on a signature that is %s",
    async (outcome) => {
      const gpg = { outcome, detail: "", searched: ["a store"], storesLeftOut: [], waived: false };
      const sigstore = [{ outcome, detail: "", policy: "openshift", fromTarget: false, digest: digestOf("etcd") }];
      const blocker = { code: `payload/signature-${outcome}`, severity: "blocker" };
      expect((await judgeProbe({ gpg, ...etcd({ sigstore }) })).findings).toMatchObject([
        { ...blocker, evidence: { scheme: "gpg", searched: ["a store"] } },
        { ...blocker, evidence: { scheme: "sigstore", digests: [digestOf("etcd")] } },
      ]);
    },
  );

  it.each([
    ["connect ECONNREFUSED 192.0.2.1:443", "pass"],
    ["HTTP 503", "unknown"],
  ])("with an earlier mirror that failed with %s has the status %s", async (detail, status) => {
    const attempts = [answer("unreachable", spare, detail), answer("served")];
    expect((await judgeProbe(etcd({ attempts }))).status).toBe(status);
  });
});

describe("image policies", () => {
  const image = parseImage(`src.invalid/ocp/art@${digestOf("a")}`);
  const policy = (name, scope, options) => imagePolicies.schema.parse(imagePolicy([scope], name, { name, ...options }));
  const applying = (current, shipped = []) =>
    requirementsFor(image, current, shipped).map(
      ({ policy, fromTarget }) => `${policy.metadata.name}${fromTarget ? " later" : ""}`,
    );

  it("apply by the most specific scope, now and after the update", () => {
    const [wild, host, repository] = [
      policy("w", "*.invalid"),
      policy("h", "src.invalid"),
      policy("r", "src.invalid/ocp/art"),
    ];
    expect(applying([wild, host, policy("x", "src.invalid/ocp/ar")])).toEqual(["h"]);
    expect(applying([host, repository, policy("r2", "src.invalid/ocp/art")])).toEqual(["r", "r2"]);
    expect(applying([host], [repository])).toEqual(["h", "r later"]);
    expect(applying([repository], [repository])).toEqual(["r"]);
  });

  it.each([
    [{}, "src.invalid/ocp/art:1", true],
    [{}, "src.invalid/ocp/art", false],
    [{ matchPolicy: "MatchRepository" }, "src.invalid/ocp/art", true],
    [{ matchPolicy: "ExactRepository", exactRepository: { repository: "a.invalid/b" } }, "a.invalid/b:1", true],
    [
      { matchPolicy: "RemapIdentity", remapIdentity: { prefix: "src.invalid/ocp", signedPrefix: "a.invalid" } },
      "a.invalid/art:1",
      true,
    ],
    [
      { matchPolicy: "RemapIdentity", remapIdentity: { prefix: "src.invalid/ocp", signedPrefix: "a.invalid" } },
      "src.invalid/ocp/art:1",
      false,
    ],
  ])("with identity %j accept %s: %s", (signedIdentity, name, accepted) => {
    expect(acceptsIdentity(policy("p", "src.invalid", { signedIdentity }), image, name)).toBe(accepted);
  });

  it("of a release are left out on a hosted cluster unless they are meant for it", () => {
    const annotations = { "include.release.openshift.io/self-managed-high-availability": "true" };
    const shipped = policy("p", "src.invalid", { annotations });
    expect([isApplied(shipped, false, ""), isApplied(shipped, true, "")]).toEqual([true, false]);
  });
});

it.each([
  [() => ["--probe-node"], "needs a live cluster"],
  [() => ["--registry-config", "auth.json"], "Add --online"],
  [() => ["--online", "--registry-config", "/nonexistent"], "Cannot read --registry-config"],
  [() => ["--online", "--registry-config", save("auth.json", '{"auths": "hunter2')], 'is not JSON with "auths"'],
])("refuses a misused flag in one line (%#)", async (args, phrase) => {
  const { code, stderr } = await plugin(["--from", saveCluster(new Cluster()), ...args()]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^error: .*\n$/)]);
  expect(stderr).toContain(phrase);
  expect(stderr).not.toContain("hunter2");
});
