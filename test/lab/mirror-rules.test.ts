import { expect, it } from "vitest";
import { parseImage } from "../../src/platform/release/image-reference.ts";
import { pullRoute } from "../../src/platform/release/pull-route.ts";
import { digestOf } from "../fixtures/objects.ts";
import { contents, judgeSaved, mirroredCluster, started } from "../fixtures/payload.ts";
import { everydayTools } from "./describe.ts";
import { describeLab } from "./lab.ts";
import { startProxy } from "./proxy.ts";
import { startRegistry } from "./registry.ts";
import { startSkopeo } from "./signers.ts";

function seeded(seed) {
  let state = seed;
  const next = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  return { chance: (odds) => next() < odds, pick: (items) => items[Math.floor(next() * items.length)] };
}

/** As the machine-config operator writes it, for at most one list of each kind for a source. */
function registriesConf(rules) {
  return [...new Set(rules.map(({ source }) => source))]
    .flatMap((source) => {
      const own = rules.filter((rule) => rule.source === source);
      return [
        "[[registry]]",
        `${source.startsWith("*") ? "prefix" : "location"} = "${source}"`,
        `blocked = ${own[0].mirrorSourcePolicy === "NeverContactSource"}`,
        ...own.flatMap(({ mirrors, serves }) =>
          mirrors.map((mirror) => `[[registry.mirror]]\nlocation = "${mirror}"\npull-from-mirror = "${serves}-only"`),
        ),
      ];
    })
    .join("\n");
}

describeLab("mirror rules", () => {
  it("lead to the endpoints that the real skopeo tries, in its order", async () => {
    // Every name leads through the proxy to this test's own empty registry.
    const [{ port }, proxy, { skopeo }] = await Promise.all(
      [startRegistry(), startProxy(), startSkopeo()].map(started),
    );
    const host = `src.lab.test:${port}`;
    const sources = [
      host,
      `${host}/ocp`,
      `${host}/oc`,
      `${host}/ocp/release`,
      `${host}/ocp/release/x`,
      "*.lab.test",
      "*.c.lab.test",
    ];
    const repositories = ["ocp/release", "ocp/release-dev", "ocp/release/x", "other/app"];
    const { chance, pick } = seeded(20_251);
    const lengths = new Set();

    for (let round = 0; round < 60; round++) {
      const rules = sources.flatMap((source) => {
        const mirrorSourcePolicy = chance(0.3) ? "NeverContactSource" : "";
        // A wildcard replaces the host's name and keeps its port.
        const mirror = (name) =>
          source.startsWith("*") ? `${name}.mirror.lab.test` : `${name}.lab.test:${port}${pick(["", "/a", "/a/b"])}`;
        return ["digest", "tag"]
          .filter(() => chance(0.3))
          .map((serves) => {
            const mirrors = pick([["m1"], ["m2", "m1"], ["m1", "m3", "m2"]]).map(mirror);
            return { source, serves, mirrors, mirrorSourcePolicy, origin: { kind: "K", name: "n" } };
          });
      });
      const name = `${host}/${pick(repositories)}${chance(0.7) ? `@${digestOf("x")}` : ":1"}`;
      const conf = registriesConf(rules);
      const { stderr } = await skopeo(["--debug", "inspect", "--raw", `docker://${name}`], conf, {
        HTTPS_PROXY: proxy.url,
        HTTP_PROXY: proxy.url,
      });
      // It logs a blocked endpoint before it declines to contact it.
      const tried = [...stderr.matchAll(/Accessing \\"(.*?)\\" failed: (.*)/g)]
        .filter(([, , why]) => !why.includes("is blocked"))
        .map(([, image]) => image);

      const image = parseImage(name);
      const registries = { allowedRegistries: [], blockedRegistries: [], insecureRegistries: [] };
      const { endpoints } = pullRoute(image, image, { rules, registries, proxy: {}, reachesInternet: true });
      expect(endpoints, `${name}\n${conf}`).toEqual(tried);
      lengths.add(tried.length);
    }
    expect([...lengths].sort()).toEqual([0, 1, 2, 3, 4]);
  });

  it("mend a missing layer with the command in the finding", async () => {
    const [source, mirror, { skopeo }] = await Promise.all(
      [startRegistry(), startRegistry(), startSkopeo()].map(started),
    );
    const release = await source.pushRelease("ocp/release", contents, "ocp/art");
    await mirror.mirror(release, "m/release", "m/art");
    await mirror.remove("m/art", "blobs", JSON.parse(release.components.etcd.manifest).layers[1].digest);
    const judge = () => judgeSaved(mirroredCluster(release, [`${mirror.host}/m`], [mirror]), release.image);

    const command = (await judge()).findings[0].fixes.at(-1).commands[0].slice(1);
    const mended = await skopeo(["--insecure-policy", ...command, "--src-tls-verify=false", "--dest-tls-verify=false"]);
    expect(mended.code, mended.stderr).toBe(0);
    expect((await judge()).status).toBe("pass");
  });
}, [...everydayTools, "skopeo"]);
