// --via against the real API server, registry and oc.
import { afterAll, beforeAll, expect, it } from "vitest";
import { addAddon, addInstallPlan, addPackage, addRequestCount } from "../fixtures/addons.ts";
import { resultIn } from "../fixtures/judge.ts";
import { clusterOffering, startLive } from "../fixtures/live.ts";
import { config } from "../fixtures/objects.ts";
import { run } from "../fixtures/plugin.ts";
import { signed } from "../fixtures/release-key.ts";
import { minimalCrd } from "./crds.ts";
import { describeLab } from "./lab.ts";
import { startRegistry } from "./registry.ts";

describeLab("two hops", () => {
  let live;
  let registry;
  let first;
  let second;
  const push = (version, previous) => registry.pushRelease("ocp/release", { version, previous }, "ocp/art");
  beforeAll(async () => {
    [live, registry] = await Promise.all([startLive(), startRegistry()]);
    const kinds = ["ClusterServiceVersion", "Subscription", "InstallPlan"];
    await live.apply(kinds.map((kind) => minimalCrd("operators.coreos.com/v1alpha1", { kind, namespaced: true })));
    first = await push("4.19.12", ["4.18.9"]);
    second = await push("4.20.5", ["4.19.12"]);
  });
  afterAll(() => Promise.all([live, registry].map((server) => server?.stop())));

  function offering() {
    const cluster = clusterOffering(first, [registry]);
    cluster.version.status.availableUpdates[0].version = "4.19.12";
    return cluster;
  }

  /** As an administrator would paste it. */
  async function paste(command) {
    const words = await run("sh", ["-c", `printf '%s\\n' ${command.replace(/^.*?\boc /, "")}`]);
    const argv = words.stdout.trimEnd().split("\n");
    const { code, stderr } = await (argv[0] === "upgrade-preflight" ? live.preflight(argv.slice(1)) : live.oc(argv));
    expect(code, stderr).toBe(0);
  }

  it("leads from an add-on's approval and the pause to a first hop that oc accepts", async () => {
    const cluster = offering();
    const addon = addAddon(cluster, "logging", "4.18");
    const plan = addInstallPlan(cluster, addon, "RequiresApproval", "4.19");
    const copy = cluster.add(structuredClone(addon.csv));
    Object.assign(copy.metadata, { namespace: "shop", labels: { "olm.copiedFrom": "logging" } });
    addRequestCount(cluster, "widgets.v1beta1.example.com", "1.33", [["deployer", "helm/3.9", 4]]);
    await live.load(cluster);
    const args = ["--to", "4.20.5", "--via", "auto"];

    const blocked = await live.judge(args);
    expect([blocked.code, resultIn(blocked, "addons").found]).toEqual([2, ["blocker version-limit logging.v1.0.0"]]);
    expect(resultIn(blocked, "removed-apis").found).toEqual(["warning still-called widgets.v1beta1.example.com"]);
    await paste(resultIn(blocked, "addons").findings[0].remedy);
    expect((await live.get(plan)).spec.approved).toBe(true);

    // What OLM would do next.
    await live.remove([addon.csv]);
    const unpaused = await live.judge(args);
    expect(unpaused).toMatchObject({ code: 0, verdict: "ready", upgradeCommand: null });
    expect(resultIn(unpaused, "payload").gaps).toMatchObject([
      { reason: expect.stringContaining("4.20.5"), decisive: false },
    ]);
    await paste(unpaused.steps[0].command);

    await paste(unpaused.steps.find(({ description }) => description.includes("acknowledgement")).command);

    const { upgradeCommand, steps } = await live.judge(args);
    expect(steps.filter(({ description }) => /Pause|acknowledgement/.test(description))).toEqual([]);
    expect((await live.oc(upgradeCommand.slice(1))).stdout).toContain("Requested update to 4.19.12");

    await paste(steps.at(-1).command.split(" && ")[1]);
    expect((await live.get(cluster.pool("worker"))).spec.paused).toBe(false);
  });

  it("reads a gate's cause and an add-on's package, and oc accepts their fixes", async () => {
    const kinds = [
      minimalCrd("config.openshift.io/v1", { kind: "Node" }),
      minimalCrd("packages.operators.coreos.com/v1", { kind: "PackageManifest", namespaced: true, noStatus: true }),
    ];
    await live.apply(kinds);
    const cluster = offering();
    const addon = addAddon(cluster, "mesh", "4.18");
    addPackage(cluster, addon, { "stable-2": { version: "2.0.0", max: "4.20", older: ["1.0.0"] } });
    await live.load(cluster);
    const nodeConfig = config("Node", "cluster", { spec: { cgroupMode: "v1" } });
    await live.apply([nodeConfig]);

    const judged = await live.judge(["--to", "4.19.12"]);
    const found = ["target-config", "addons"].flatMap((id) => resultIn(judged, id).findings);
    expect(found.map(({ code }) => code)).toEqual(["target-config/cgroup-v1", "addons/version-limit"]);
    for (const { remedy } of found) await paste(remedy);
    expect((await live.get(nodeConfig)).spec.cgroupMode).toBe("v2");
    expect((await live.get(addon.subscription)).spec.channel).toBe("stable-2");
  });

  it("judges the second release once --to-image names it", async () => {
    const cluster = offering();
    cluster.pool("worker").spec.paused = true;
    await live.load(signed(cluster, second.image));
    const judge = (release, ...args) => live.judge(["--via", "4.19.12", "--to-image", release.image, ...args]);

    const whole = await judge(second);
    expect(whole).toMatchObject({
      code: 0,
      target: { version: "4.20.5" },
      upgradeCommand: ["oc", "adm", "upgrade", "--to", "4.19.12"],
    });
    expect(resultIn(whole, "payload").gaps).toEqual([]);

    const unreachable = await judge(await push("4.20.1", ["4.19.8"]));
    expect(resultIn(unreachable, "update-path").found).toEqual(["blocker not-a-predecessor version"]);

    await registry.remove("ocp/art", "manifests", second.components.etcd.digest);
    const lacking = await judge(second, "--to", "4.20.6");
    expect(resultIn(lacking, "update-path").found).toEqual(["blocker wrong-image version"]);
    expect(resultIn(lacking, "payload").findings).toMatchObject([
      { code: "payload/missing", id: expect.stringMatching(/:hop-2$/) },
    ]);
  });
});
