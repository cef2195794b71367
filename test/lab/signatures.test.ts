import { dump } from "js-yaml";
import { afterAll, beforeAll, expect, it } from "vitest";
import { clusterOffering, startLive } from "../fixtures/live.ts";
import { configMap } from "../fixtures/objects.ts";
import { contents, judgeSaved, mirroredCluster, payloadIn, started } from "../fixtures/payload.ts";
import { withoutKeys } from "../fixtures/release-key.ts";
import { imagePolicy, signatureMap } from "../fixtures/signatures.ts";
import { everydayTools } from "./describe.ts";
import { describeLab } from "./lab.ts";
import { startRegistry } from "./registry.ts";
import { startFront } from "./registry-front.ts";
import { digestOf } from "./release-image.ts";
import { claimFor, startGpg, startSkopeo } from "./signers.ts";
import { signV3 } from "./v3-signature.ts";

const tools = [...everydayTools, "gpg", "gpgconf", "skopeo"];

describeLab(
  "signatures",
  () => {
    let source;
    let mirror;
    let gpg;
    let skopeo;
    let release;
    let trusted;
    let other;
    let key;
    beforeAll(async () => {
      [source, mirror, skopeo] = await Promise.all([startRegistry(), startRegistry(), startSkopeo()]);
      gpg = startGpg();
      [trusted, other, key] = [gpg.newKey("trusted"), gpg.newKey("other"), await skopeo.newKey("trusted")];
      release = await source.pushRelease("ocp/release", contents, "ocp/art");
      await mirror.mirror(release, "m/release", "m/art");
    });
    afterAll(() => Promise.all([source, mirror, gpg, skopeo].map((server) => server?.stop())));

    const good = () => trusted.sign(claimFor(release.digest));
    const mirrored = (path = "m", of = release) => mirroredCluster(of, [`${mirror.host}/${path}`], [mirror]);
    function verifying(cluster, signatures, data = {}) {
      const keys = {
        "verifier-public-key-lab": gpg.keyring(trusted),
        "store-a": "https://store.invalid/sigs",
        ...data,
      };
      withoutKeys(cluster).add(
        configMap("openshift-config-managed/release-verification", keys),
        signatureMap(release.digest, ...signatures),
      );
      return cluster;
    }
    const judge = (cluster, options) => judgeSaved(cluster, release.image, options);
    const altered = (signature) => Buffer.from(signature.toString("latin1").replace('"lab"', '"lax"'), "latin1");

    it("verifies GPG from the live cluster's ConfigMaps, past signatures that are no good", async () => {
      const live = await started(startLive());
      const cluster = verifying(mirrored(), [Buffer.from("junk"), other.sign(claimFor(release.digest)), good()]);
      cluster.add(imagePolicy(["unrelated.invalid/app"], key.keyData));
      await live.load(cluster);
      expect(payloadIn(await live.judge(["--to-image", release.image]))).toMatchObject({
        found: [],
        gaps: [],
        summary: expect.stringContaining(", signed;"),
      });

      await live.load(withoutKeys(mirrored()));
      expect(payloadIn(await live.judge(["--to-image", release.image])).found).toEqual([
        "blocker no-verification-keys version",
      ]);
    });

    it.each([
      ["missing", () => []],
      ["wrong-key", () => [other.sign(claimFor(release.digest))]],
      ["wrong-digest", () => [trusted.sign(claimFor(digestOf("another")))]],
      ["invalid", () => [altered(trusted.sign(claimFor(release.digest), ["--compress-algo", "none"]))]],
      ["invalid", () => [trusted.sign(claimFor(release.digest, { unheardOf: 1 }))]],
      ["invalid", () => [gpg.gpg(["--store"], claimFor(release.digest))]],
    ])("names a GPG signature that is %s (%#), with no registry", async (code, signatures) => {
      const { found, findings } = await judge(verifying(mirrored(), signatures()), { online: false });
      expect(found).toEqual([`blocker signature-${code} version`]);
      expect(findings[0].remedy).not.toContain("force");
    });

    it("accepts a key that has expired since, as the cluster does, but no signature that has", async () => {
      const then = ["--faked-system-time", "20200101T000000!"];
      const old = gpg.newKey("old", then, "1y");
      const judgeOld = (flags) =>
        judge(
          verifying(mirrored(), [old.sign(claimFor(release.digest), flags)], {
            "verifier-public-key-lab": gpg.keyring(other, old),
          }),
        );
      expect((await judgeOld(then)).status).toBe("pass");
      expect((await judgeOld([...then, "--default-sig-expire", "1d"])).found).toEqual([
        "blocker signature-invalid version",
      ]);
    });

    it("verifies a version 3 signature that the real gpg accepts", async () => {
      const signature = await signV3(gpg.gpg(["--export-secret-keys", trusted.user]), claimFor(release.digest));
      expect(gpg.gpg(["--decrypt"], signature).toString()).toBe(claimFor(release.digest));
      expect((await judge(verifying(mirrored(), [signature]))).status).toBe("pass");
      expect((await judge(verifying(mirrored(), [altered(signature)]))).found).toEqual([
        "blocker signature-invalid version",
      ]);
    });

    it("wants a signature from every keyring", async () => {
      const second = { "verifier-public-key-second": gpg.keyring(other) };
      expect((await judge(verifying(mirrored(), [good()], second))).findings[0].message).toContain(
        "verifier-public-key-second",
      );
      expect((await judge(verifying(mirrored(), [good(), other.sign(claimFor(release.digest))], second))).status).toBe(
        "pass",
      );
    });

    it("only warns of a forced request, and wants no signature on a hosted cluster", async () => {
      const forced = verifying(mirrored(), []);
      forced.version.spec.desiredUpdate = { image: release.image, force: true };
      expect((await judge(forced)).found).toEqual(["warning signature-missing version"]);
      expect((await judge(verifying(clusterOffering(release, [source], { shape: "hosted" }), []))).status).toBe("pass");
    });

    it("asks the stores in turn, but only those that the cluster is shown to reach", async () => {
      const path = `${release.digest.replace(":", "=")}/signature-`;
      const files = { [`/full/${path}1`]: other.sign(claimFor(release.digest)), [`/full/${path}2`]: good() };
      const store = await started(
        startFront(source, ({ url }, response) =>
          response.writeHead(files[url] ? 200 : url.startsWith("/shut") ? 403 : 404).end(files[url]),
        ),
      );
      function withStores(cluster, ...names) {
        cluster.add(configMap("openshift-config-managed/trusted-ca-bundle", { "ca-bundle.crt": store.ca }));
        const stores = names.map((name, index) => [`store-${"ab"[index]}`, `https://${store.host}/${name}\n`]);
        return verifying(cluster, [], Object.fromEntries(stores));
      }
      const connected = (...names) => judge(withStores(clusterOffering(release, [source]), ...names));

      expect((await judge(withStores(mirrored(), "full"))).found).toEqual(["blocker signature-missing version"]);
      expect(store.requests).toEqual([]);
      expect((await connected("shut", "full")).status).toBe("pass");
      expect((await connected("empty")).found).toEqual(["blocker signature-missing version"]);
      expect(await connected("empty", "shut")).toMatchObject({ status: "unknown", found: [] });

      const chosen = verifying(mirrored(), []);
      chosen.version.spec.signatureStores = [{ url: `https://${store.host}/full`, ca: { name: "store-ca" } }];
      chosen.add(configMap("openshift-config/store-ca", { "ca.crt": store.ca }));
      expect(await judge(chosen)).toMatchObject({
        status: "unknown",
        gapText: expect.stringContaining("never reads a store's ca"),
      });
      chosen.add(configMap("openshift-config-managed/trusted-ca-bundle", { "ca-bundle.crt": store.ca }));
      expect((await judge(chosen)).status).toBe("pass");
    });

    let copies = 0;
    async function copyOf(copied = release) {
      const path = `copy${++copies}`;
      await mirror.mirror(copied, `${path}/release`, `${path}/art`);
      return { cluster: mirrored(path, copied), place: `${mirror.host}/${path}` };
    }
    const releaseName = () => `${source.host}/ocp/release:4.18.10`;

    it.each([
      ["good", undefined, (place) => key.sign(`${place}/release`, release, releaseName())],
      ["absent", "missing", () => {}],
      [
        "by another key",
        "wrong-key",
        async (place) => (await skopeo.newKey("other")).sign(`${place}/release`, release, releaseName()),
      ],
      [
        "for the mirror's name",
        "wrong-identity",
        (place) => key.sign(`${place}/release`, release, `${place}/release:4.18.10`),
      ],
      [
        "of another image",
        "wrong-digest",
        async (place) => {
          const tagOf = ({ digest }) => `${digest.replace(":", "-")}.sig`;
          await key.sign(`${place}/art`, release.components.etcd, releaseName());
          await skopeo.copy(`${place}/art:${tagOf(release.components.etcd)}`, `${place}/release:${tagOf(release)}`);
        },
      ],
    ])("agrees with the real skopeo on a sigstore signature that is %s", async (_, code, sign) => {
      const { cluster, place } = await copyOf();
      await sign(place);
      cluster.add(imagePolicy([`${source.host}/ocp/release`], key.keyData));
      expect((await judge(cluster)).found).toEqual(code ? [`blocker signature-${code} ${place}/release`] : []);

      const requirement = {
        type: "sigstoreSigned",
        keyData: key.keyData,
        signedIdentity: { type: "matchRepoDigestOrExact" },
      };
      const policy = skopeo.write("policy.json", { default: [requirement] });
      const conf = `[[registry]]\nlocation = "${source.host}/ocp"\nblocked = true\n[[registry.mirror]]\nlocation = "${place}"`;
      const pull = await skopeo.skopeo(
        [
          "--policy",
          policy,
          "copy",
          "--src-tls-verify=false",
          "--remove-signatures",
          `docker://${release.image}`,
          `dir:${policy}.${copies}`,
        ],
        conf,
      );
      expect(pull.stderr.includes("Source image rejected"), pull.stderr).toBe(code !== undefined);
      expect(pull.code).toBe(code ? 1 : 0);
    });

    it("applies the policy that the target brings, to each architecture of its components", async () => {
      const shipped = (name, featureSet, keyData) => {
        const annotations = {
          "include.release.openshift.io/self-managed-high-availability": "true",
          "release.openshift.io/feature-set": featureSet,
        };
        return dump(imagePolicy([`${source.host}/ocp/art`], keyData, { name, annotations }), { skipInvalid: true });
      };
      const manifests = {
        "0000_90_policy.yaml": shipped("openshift", "Default,TechPreviewNoUpgrade", key.keyData),
        "0000_90_preview.yaml": shipped("preview", "TechPreviewNoUpgrade", "bm90IGEga2V5"),
      };
      const target = await source.pushRelease(
        "ocp/release",
        { ...contents, manifests, architectures: ["amd64", "arm64"] },
        "ocp/art",
      );
      const { cluster, place } = await copyOf(target);
      const { etcd, ...others } = target.components;
      const sign = (image) => key.sign(`${place}/art`, image, `${source.host}/ocp/art:any`);
      await Promise.all([...Object.values(others), etcd.instances.amd64].map(sign));
      expect((await judgeSaved(cluster, target.image)).status).toBe("pass");

      cluster.node("worker-0").status.nodeInfo.architecture = "arm64";
      expect((await judgeSaved(cluster, target.image)).findings).toMatchObject([
        {
          code: "payload/signature-missing",
          message: expect.stringMatching(/comes with the update.*1 of 5 images \(etcd\)/),
          evidence: { digests: [etcd.instances.arm64.digest] },
        },
      ]);

      cluster.version.spec.overrides = [{ kind: "ClusterImagePolicy", name: "openshift", unmanaged: true }];
      expect((await judgeSaved(cluster, target.image)).status).toBe("pass");
    });

    it("takes a policy's host without a port for another registry, as the real skopeo does", async () => {
      const hostname = source.host.split(":")[0];
      const transports = { docker: { [hostname]: [{ type: "insecureAcceptAnything" }] } };
      const policy = skopeo.write("allowed.json", { default: [{ type: "reject" }], transports });
      const copy = ["copy", "--src-tls-verify=false", `docker://${release.image}`, `dir:${policy}.out`];
      expect((await skopeo.skopeo(["--policy", policy, ...copy])).stderr).toContain("rejected by policy");

      const allowing = clusterOffering(release, [source]);
      allowing.get("Image", "cluster").spec.registrySources = { allowedRegistries: [hostname] };
      expect((await judge(allowing)).found).toEqual(["blocker blocked-by-policy cluster"]);
      const signing = clusterOffering(release, [source]);
      signing.add(imagePolicy([hostname], key.keyData));
      expect((await judge(signing)).status).toBe("pass");
    });

    it("refuses a message with two signatures, which the cluster cannot read", async () => {
      const twice = trusted.sign(claimFor(release.digest), ["--local-user", other.user]);
      const keys = { "verifier-public-key-lab": gpg.keyring(trusted, other) };
      expect((await judge(verifying(mirrored(), [twice], keys))).found).toEqual(["blocker signature-invalid version"]);
    });

    it("does not pass a release that is named by tag, which no signature can vouch for", async () => {
      await source.pushImage("ocp/release", release, "by-tag");
      const cluster = verifying(clusterOffering(release, [source]), [good()]);
      expect(await judgeSaved(cluster, `${source.host}/ocp/release:by-tag`)).toMatchObject({
        status: "unknown",
        gaps: expect.arrayContaining([
          expect.objectContaining({
            reason: expect.stringContaining("named by tag"),
            remedy: expect.stringContaining("@sha256:"),
          }),
        ]),
      });
    });

    it("is unknown for a signed image whose policy it cannot verify", async () => {
      const { cluster, place } = await copyOf();
      await key.sign(`${place}/release`, release, releaseName());
      const rootOfTrust = { policyType: "PublicKey", publicKey: { keyData: key.keyData, rekorKeyData: key.keyData } };
      cluster.add(imagePolicy([`${source.host}/ocp/release`], "", { rootOfTrust }));
      expect(await judge(cluster)).toMatchObject({ status: "unknown", gapText: expect.stringContaining("Rekor") });
    });
  },
  tools,
);
