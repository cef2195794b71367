// `capture` against the real API server and a real registry. Other lab tests replay theirs through `live.judge`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, it } from "vitest";
import { version } from "../../package.json";
import { formats } from "../../src/cli/flags/parsers.ts";
import { resultIn } from "../fixtures/judge.ts";
import { clusterOffering, startLive } from "../fixtures/live.ts";
import { config, configMap, digestOf, GB, mirrorSet, object, pullSecret } from "../fixtures/objects.ts";
import { auth, contents, login, started } from "../fixtures/payload.ts";
import { entry, plugin, root, run, save, scratch } from "../fixtures/plugin.ts";
import { signed } from "../fixtures/release-key.ts";
import { startFaultProxy } from "./fault-proxy.ts";
import { describeLab } from "./lab.ts";
import { startRegistry } from "./registry.ts";

/** A cluster with two blockers, and the word PLANTED wherever a real one keeps or quotes a secret. */
function withSecrets(cluster, registry) {
  const proxy = (place) => `http://bob:PLANTED'${place}@proxy.invalid:3128`;
  const quoting = (place) => `Get "https://cdn.invalid/a?X-Amz-Signature=PLANTED-${place}": via ${proxy(place)}: EOF`;
  const key = "-----BEGIN PRIVATE KEY-----\nPLANTED\n-----END PRIVATE KEY-----\n";
  const annotations = { "kubectl.kubernetes.io/last-applied-configuration": '{"password":"PLANTED-annotation"}' };
  const env = [{ name: "PASSWORD", value: "PLANTED-env" }];
  const httpGet = { port: 80, httpHeaders: [{ name: "X-Key", value: "PLANTED-probe" }] };
  const containers = [
    { name: "db", image: "registry.invalid/db", env, args: ["PLANTED-arg"], readinessProbe: { httpGet } },
  ];
  const volumes = [{ name: "share", flexVolume: { driver: "cifs", options: { password: "PLANTED-volume" } } }];

  cluster.addApp("shop/db", ["worker-1"], { budget: { minAvailable: 1 }, spec: { containers, volumes } });
  cluster.addApp("shop/web", ["worker-0"]);
  const pod = cluster.breakPod(cluster.get("Pod", "web-0"), { phase: "Pending", waiting: "ErrImagePull" });
  pod.status.containerStatuses[0].state.waiting.message = quoting("pod");
  cluster.fillDisk("master-0", { used: 100 * GB, images: 12 * GB });
  cluster.kubelets["worker-0"].configz.kubeletconfig.staticPodURLHeader = { "X-Key": ["PLANTED-kubelet"] };
  cluster.set(cluster.operator("ingress"), "Degraded", "True", { message: quoting("operator") });
  cluster.set(cluster.operator("network"), "Upgradeable", "False", { message: "Authorization: Bearer PLANTED-header" });
  cluster.set(cluster.node("worker-2"), "NetworkUnavailable", "True", { message: quoting("node") });
  cluster.set(cluster.pool("worker"), "RenderDegraded", "True", { message: quoting("pool") });
  cluster.version.spec.upstream = "https://bob:PLANTED@updates.invalid/graph?token=PLANTED";
  const urls = { httpProxy: proxy("http"), httpsProxy: "http://bob:PLANTED/slash @proxy.invalid:3128" };
  const ignition = { storage: { files: [{ path: "/etc/key", contents: { source: "data:,PLANTED-ignition" } }] } };
  cluster.add(
    config("Proxy", "cluster", { spec: urls, status: { ...urls, noProxy: "127.0.0.1" } }),
    pullSecret({ [registry.host]: { auth: auth() }, "other.invalid": { identitytoken: "PLANTED-pull" } }),
    mirrorSet("unrelated.invalid/app", ["mirror.invalid/app"]),
    object("v1", "Secret", "shop/db", { stringData: { password: "PLANTED-secret" } }),
    configMap("shop/settings", { password: "PLANTED-map" }),
    configMap("openshift-config/user-ca-bundle", { "ca-bundle.crt": registry.ca + key, note: "PLANTED-beside" }),
    object("machineconfiguration.openshift.io/v1", "MachineConfig", "99-key", { spec: { config: ignition } }),
    object("v1", "Event", "openshift-etcd/failed", {
      type: "Warning",
      message: quoting("event"),
      involvedObject: { kind: "Pod", namespace: "openshift-etcd", name: "etcd-guard-master-0" },
    }),
    object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "audit", {
      webhooks: [
        {
          name: "audit.example.com",
          clientConfig: { url: "https://hooks.invalid/PLANTED-webhook" },
          admissionReviewVersions: ["v1"],
          sideEffects: "None",
        },
      ],
    }),
  );
  cluster.get("ConfigMap", "registry-cas").data["pasted.invalid"] = key;
  for (const { metadata } of cluster.objects) metadata.annotations = { ...metadata.annotations, ...annotations };
  return cluster;
}

describeLab("capture", () => {
  let live;
  let registry;
  let release;
  let next;
  let file;
  let taken;
  beforeAll(async () => {
    [live, registry] = await Promise.all([startLive(), startRegistry({ basicAuth: login })]);
    release = await registry.pushRelease("ocp/release", contents);
    next = await registry.pushRelease("ocp/release", { version: "4.18.11", previous: ["4.18.9"] });
    await live.load(withSecrets(signed(clusterOffering(release, [registry]), next.image), registry));
    file = save("prod.gz", "an earlier capture", live.dir);
    taken = await live.preflight(["capture", file]);
    if (process.env.KEEP_CAPTURE) copyFileSync(file, path.join(root, `test/sources/capture/releases/${version}.gz`));
  });
  afterAll(() => Promise.all([live?.stop(), registry?.stop()]));

  const replay = async (...args) => JSON.parse((await plugin(["--from", file, "-o", "json", ...args])).stdout);

  it("replaces the file with a private one, says what it saved, and writes nothing to the cluster", () => {
    expect(taken).toMatchObject({ code: 0, stdout: "" });
    expect(taken.stderr).toMatch(/^Saved \d+ objects, the stats of 6 kubelets and what registries said of /);
    expect(taken.stderr).toContain("not read: there is no route openshift-monitoring/thanos-querier");
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(new Set(live.auditEvents("preflight").map(({ verb }) => verb))).toEqual(new Set(["get", "list"]));
  });

  it("holds no planted secret, and neither does any report", async () => {
    const dir = scratch();
    const reportsTo = (prefix) => formats.map((format) => `--report=${format}=${dir}/${prefix}.${format}`);
    const runs = await Promise.all([
      live.preflight(["-v", ...reportsTo("live")]),
      plugin(["--from", file, ...reportsTo("saved")]),
      plugin(["--from", file, "plan", "-o", "json"]),
    ]);
    expect(runs.map(({ code }) => code)).toEqual([2, 2, 2]);
    const capture = gunzipSync(readFileSync(file)).toString();
    const texts = [
      capture,
      ...[taken, ...runs].map(({ stdout, stderr }) => stdout + stderr),
      ...readdirSync(dir).map((name) => readFileSync(path.join(dir, name), "utf8")),
    ];
    expect(texts).toHaveLength(5 + 2 * formats.length);
    const encoded = pullSecret({ [registry.host]: { auth: auth() } }).data[".dockerconfigjson"].slice(0, 40);
    for (const secret of ["PLANTED", login.password, auth(), encoded, live.token("preflight")])
      expect(texts.flatMap((text) => text.match(new RegExp(`.{0,80}${secret}`)) ?? [])).toEqual([]);
    // The places were read, and only the secret is gone.
    for (const place of ['"name":"99-key"', '"httpsProxy":"http://proxy.invalid:3128"', '"name":"audit.example.com"'])
      expect(capture.includes(place), place).toBe(true);
    expect(runs[0].stdout).toContain("via http://proxy.invalid:3128");
    expect(capture.includes('"kind":"Secret"')).toBe(false);
  });

  it("holds the proof for its own target and settings alone", async () => {
    const newer = { ...mirrorSet(`${registry.host}/ocp`, ["mirror.invalid/ocp"]) };
    newer.metadata.resourceVersion = "999999";
    const [own, byImage, ...others] = await Promise.all([
      replay(),
      replay("--to-image", release.image),
      replay("--to-image", `${registry.host}/ocp/release@${digestOf("other")}`),
      replay("--to-image", release.image.replace("ocp/release", "ocp/elsewhere")),
      replay("--from", save("mirrors.json", newer)),
      replay("--config", save("config.yaml", "nodesReachSources: false")),
    ]);
    for (const report of [own, byImage]) expect(resultIn(report, "payload").summary).toMatch(/^5 of 5 images/);
    for (const report of others) {
      expect(resultIn(report, "payload").summary).toMatch(/^no registry was asked/);
      expect(report.assumptions.join()).toMatch(/The capture's proof.*does not count/);
    }
  });

  it("is judged for another target with --online, given credentials", async () => {
    const credentials = save("auth.json", { auths: { [registry.host]: { auth: auth() } } });
    const report = await replay("--to-image", next.image, "--online", "--registry-config", credentials);
    expect(resultIn(report, "payload")).toMatchObject({ status: "pass", summary: expect.stringMatching(/^5 of 5/) });
  });

  it("goes through a pipe, and keeps the target that it was taken for", async () => {
    const script = '"$0" "$1" capture - --to 4.19.3 --skip payload | "$0" "$1" --from - -o json';
    const env = { KUBECONFIG: live.kubeconfig("preflight") };
    const { stdout } = await run("sh", ["-c", script, process.execPath, entry], { env });
    expect(JSON.parse(stdout).target).toMatchObject({ version: "4.19.3", chosenBy: "flag" });
  });

  it("leaves an existing file, and nothing else, when it fails or is stopped", async () => {
    const dir = scratch();
    const kept = save("kept.gz", "an earlier capture", dir);
    const expectUntouched = () =>
      expect([readdirSync(dir), readFileSync(kept, "utf8")]).toEqual([["kept.gz"], "an earlier capture"]);

    expect(await live.preflight(["capture", kept], { user: "user-b" })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^error: Nothing was saved.*\(403\)/),
    });
    expectUntouched();

    // The limit on a file's size makes the write fail part way, as a full disk would.
    const env = { KUBECONFIG: live.kubeconfig("preflight") };
    const limited = ["-c", 'trap "" XFSZ; ulimit -f 4; exec "$@"', "sh", process.execPath, entry, "capture", kept];
    expect(await run("sh", limited, { env })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^error: Cannot write the capture .*: EFBIG.*\n$/),
    });
    expectUntouched();

    const proxy = await started(startFaultProxy(live, (url) => void (url.includes("/pods") && child.kill("SIGTERM"))));
    const child = spawn(process.execPath, [entry, "capture", kept], {
      env: { KUBECONFIG: live.kubeconfig("preflight", { cluster: { server: proxy.url } }) },
    });
    expect((await once(child, "close"))[0]).toBe(143);
    expectUntouched();
  });

  it("refuses a place that it cannot write before it connects", async () => {
    const dir = scratch();
    mkdirSync(`${dir}/folder`);
    symlinkSync(file, `${dir}/link`);
    const results = await Promise.all(
      ["absent/a.gz", "folder", "link"].map((name) => plugin(["capture", `${dir}/${name}`])),
    );
    expect(results.map(({ code, stderr }) => `${code} ${stderr.replace(/.*: /, "")}`)).toEqual([
      "1 its folder does not exist. Name another file.\n",
      "1 it is not a regular file. Name another file.\n",
      "1 it is not a regular file. Name another file.\n",
    ]);
    expect((await plugin(["capture", file, "--from", file])).stderr).toContain("another flag names it too");
  });
});
