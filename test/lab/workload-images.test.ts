// --workload-images against a real API server and registries.
import { readFileSync } from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, it } from "vitest";
import { resultIn } from "../fixtures/judge.ts";
import { clusterOffering, startLive } from "../fixtures/live.ts";
import { config, object } from "../fixtures/objects.ts";
import { auth, login, started } from "../fixtures/payload.ts";
import { plugin } from "../fixtures/plugin.ts";
import { describeLab } from "./lab.ts";
import { freePort } from "./ports.ts";
import { startRegistry } from "./registry.ts";
import { refuse, startFront } from "./registry-front.ts";
import { buildImage, digestOf } from "./release-image.ts";

describeLab("--workload-images", () => {
  let live;
  let open;
  let closed;
  beforeAll(async () => {
    [live, open, closed] = await Promise.all([startLive(), startRegistry(), startRegistry({ tokenAuth: login })]);
    for (const registry of [open, closed]) await registry.pushImage("shop/app", buildImage([{ app: "1" }]), "1");
  });
  afterAll(() => Promise.all([live, open, closed].map((server) => server?.stop())));

  it("asks as a node would, sends a secret only where it belongs, and keeps the answers in a capture", async () => {
    const heard = [];
    const front = (intercept) => started(startFront(open, intercept));
    const bystander = await front((request, response) => {
      heard.push(request.url);
      response.end("{}");
    });
    const elsewhere = `https://${bystander.host.replace("127.0.0.1", "localhost")}`;
    const realm = await front((_, response) =>
      response.writeHead(401, { "www-authenticate": `Bearer realm="${elsewhere}/token"` }).end(),
    );
    const redirect = await front((_, response) => response.writeHead(307, { location: `${elsewhere}/v2/` }).end());
    const unnamed = await front((request, response) => {
      if (request.headers.authorization) heard.push(request.headers.authorization);
      response.setHeader("www-authenticate", 'Basic realm="x"');
      refuse(response, 401, "UNAUTHORIZED");
    });
    const busy = await front((_, response) => response.writeHead(429, { "retry-after": "600" }).end());
    const dead = `127.0.0.1:${await freePort()}`;

    const fronts = [bystander, realm, redirect, unnamed, busy].map(({ host }) => ({ host, ca: open.ca }));
    const cluster = clusterOffering({ image: `${dead}/release@${digestOf(Buffer.from("1"))}` }, [
      open,
      closed,
      ...fronts,
    ]);
    // Every other pod of the fixture is bare, so no name but these is looked up.
    const auths = { [closed.host]: login, [realm.host]: login, [redirect.host]: login };
    const data = { ".dockerconfigjson": Buffer.from(JSON.stringify({ auths })).toString("base64") };
    const imageTagMirrors = [{ source: `${dead}/mirrored`, mirrors: [`${open.host}/shop`, `${unnamed.host}/shop`] }];
    cluster.add(
      object("v1", "Secret", "shop/pull", { type: "kubernetes.io/dockerconfigjson", data }),
      config("ImageTagMirrorSet", "tags", { spec: { imageTagMirrors } }),
    );
    const images = {
      mirrored: `${dead}/mirrored/app:1`,
      private: `${closed.host}/shop/app:1`,
      gone: `${closed.host}/shop/app:2`,
      ...Object.fromEntries(
        Object.entries({ realm, redirect, unnamed, busy, dead: { host: dead } }).map(([name, { host }]) => [
          name,
          `${host}/shop/app:1`,
        ]),
      ),
    };
    for (const [name, image] of Object.entries(images)) {
      const spec = { containers: [{ name: "main", image }], imagePullSecrets: [{ name: "pull" }, { name: "absent" }] };
      cluster.addApp(`shop/${name}`, ["worker-0"], { spec });
    }
    await live.load(cluster);

    const file = path.join(live.dir, "images.gz");
    const flags = ["--only", "images", "-o", "json"];
    const run = await live.preflight(["capture", file, "--judge", "--workload-images", "-v", ...flags]);
    const result = resultIn(JSON.parse(run.stdout), "images");
    expect(result).toMatchObject({ status: "unknown", found: ["warning missing gone"] });
    expect(result.findings[0].evidence.certain).toBe(true);
    expect(result.summary).toContain("registries serve 2 of 8");
    expect(result.gaps.map(({ reason }) => reason).sort()).toEqual(
      expect.arrayContaining([
        expect.stringMatching(`^${unnamed.host} refused`),
        expect.stringMatching(`^${busy.host} limited`),
        expect.stringMatching(`^${dead} gave this machine no usable answer`),
        expect.stringMatching("referred to another address.* 2 images"),
      ]),
    );
    expect(heard).toEqual([]);
    const kept = run.stdout + run.stderr + gunzipSync(readFileSync(file));
    for (const secret of [login.password, auth(), data[".dockerconfigjson"]]) expect(kept).not.toContain(secret);

    expect((await plugin(["--from", file, ...flags])).stdout).toBe(run.stdout);
    expect((await plugin(["--from", file, "--workload-images"])).stderr).toContain("only with --online");
    const unasked = await live.preflight([...flags, "-v"]);
    expect(unasked.stderr).not.toMatch(/shop\/secrets|\/v2\/shop/);
  });

  it("prints the grant for every Secret only when it is named", async () => {
    const printed = async (...args) =>
      (await plugin(["rbac", "-o", "json", ...args])).stdout.includes("upgrade-preflight-workload-secrets");
    expect([
      await printed(),
      await printed("--grant", "all"),
      await printed("--grant", "all,workload-secrets"),
    ]).toEqual([false, false, true]);
  });
});
