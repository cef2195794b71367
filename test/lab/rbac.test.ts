// Service accounts that hold exactly the roles that `rbac` prints.

import path from "node:path";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { rbac } from "../../src/cli/run/rbac.ts";
import { resources } from "../../src/cluster/snapshot.ts";
import { extraGrantIds } from "../../src/rbac/grant-ids.ts";
import { replyOf } from "../fixtures/graph.ts";
import { resultIn } from "../fixtures/judge.ts";
import { clusterOffering, startLive } from "../fixtures/live.ts";
import { underPressure } from "../fixtures/mid-upgrade.ts";
import { exposedMounts, mountsOf } from "../fixtures/monitoring.ts";
import { object, pullSecret } from "../fixtures/objects.ts";
import { auth, contents, login } from "../fixtures/payload.ts";
import { plugin, save } from "../fixtures/plugin.ts";
import { Watcher } from "../fixtures/watcher.ts";
import { describeLab } from "./lab.ts";
import { startMonitoring } from "./prometheus.ts";
import { startRegistry } from "./registry.ts";

const probePods = "/api/v1/namespaces/openshift-cluster-version/pods";

describeLab("the roles that rbac prints", () => {
  let live;
  let registry;
  let monitoring;
  const kubeconfigs = {};

  beforeAll(async () => {
    [live, registry] = await Promise.all([startLive(), startRegistry({ basicAuth: login })]);
    monitoring = await startMonitoring(live, [{ alert: "Watchdog", expr: "vector(1)", labels: { severity: "none" } }]);
    const cluster = clusterOffering(await registry.pushRelease("ocp/release", contents), [registry]);
    cluster.add(pullSecret({ [registry.host]: { auth: auth() } }), ...monitoring.objects());
    const mounts = cluster.all("Node").flatMap(({ metadata }) => mountsOf(metadata.name));
    await Promise.all([live.load(cluster), monitoring.expose(exposedMounts(mounts))]);

    const { stdout: input } = await plugin(["rbac", "--grant", "all", "--bind-service-account", "default/all"]);
    const namespaces = new Set(input.match(/(?<=^ {2}namespace: )openshift.*/gm));
    await live.apply([...namespaces].map((name) => object("v1", "Namespace", name)));
    expect(await live.oc(["apply", "--validate=strict", "-f", "-"], { input })).toMatchObject({ code: 0, stderr: "" });

    const withheld = { ...Object.fromEntries(extraGrantIds.map((id) => [`no-${id}`, [id]])), reader: extraGrantIds };
    for (const [name, ids] of Object.entries(withheld)) {
      const extras = extraGrantIds.filter((id) => !ids.includes(id));
      const subjects = [{ kind: "ServiceAccount", namespace: "default", name }];
      const { items } = JSON.parse(rbac({ extras, subjects, format: "json" }));
      await live.apply(items.filter(({ roleRef }) => roleRef));
    }
    for (const name of ["all", ...Object.keys(withheld)]) {
      const token = await live.serviceAccountToken("default", name);
      kubeconfigs[name] = live.kubeconfig("user-a", { user: { token } });
    }
  });
  afterAll(() => Promise.all([live, registry, monitoring].map((server) => server?.stop())));

  const as = (name) => ({ env: { KUBECONFIG: kubeconfigs[name] } });
  const requestsOf = (name) => live.auditEvents(`system:serviceaccount:default:${name}`);
  const deniedTo = (name) =>
    requestsOf(name)
      .filter(({ responseStatus }) => responseStatus?.code === 403)
      .map(({ verb, objectRef: { resource, subresource } }) => [verb, resource, subresource].join(" ").trim());
  const judgeAs = async (name) => JSON.parse((await live.preflight(["-o", "json"], as(name))).stdout);

  it("give the answer that an administrator gets", async () => {
    const [admin, own] = await Promise.all([live.judge(), judgeAs("all")]);
    expect(own).toMatchObject({ verdict: "ready", checks: admin.checks });
    expect(own.checks.filter(({ status }) => status === "unknown")).toEqual([]);
    expect(resultIn(own, "payload").summary).toMatch(/^5 of 5 images/);
    expect(deniedTo("all")).toEqual([]);
  });

  it.each([
    ["no-node-proxy", "ready", []],
    ["no-monitoring", "ready", ["disk pass", "quorum pass", "alerts unknown"]],
    ["no-pull-secret", "incomplete", ["payload unknown"]],
    ["no-machine-configs", "ready", ["target-config pass", "machines unknown"]],
    [
      "reader",
      "incomplete",
      ["payload unknown", "disk unknown", "quorum pass", "target-config pass", "machines unknown", "alerts unknown"],
    ],
  ])("lose only what is said, as %s", async (name, verdict, lost) => {
    const report = await judgeAs(name);
    expect(deniedTo(name).length).toBeGreaterThan(0);
    const touched = report.checks.filter(
      ({ status, gaps }) => status === "unknown" || /403/.test(JSON.stringify(gaps)),
    );
    expect([report.verdict, touched.map(({ id, status }) => `${id} ${status}`)]).toEqual([verdict, lost]);
  });

  it("let the other commands run, with nothing denied", async () => {
    const before = path.join(live.dir, "before.gz");
    const graph = save("graph.json", replyOf(["4.18.9 4.18.10", "4.18.10 4.19.3"]));
    async function answerTo(...args) {
      const { code, stdout, stderr } = await live.preflight([...args, "-o", "json"], as("all"));
      return { code, ...JSON.parse(stdout || JSON.stringify({ stderr })) };
    }
    expect((await live.preflight(["capture", before], as("all"))).code).toBe(0);
    expect(
      await Promise.all([
        answerTo("plan", "--window", "8h"),
        answerTo("fixes"),
        answerTo("status"),
        answerTo("verify", "--before", before),
        answerTo("route", "--to", "4.19", "--graph", graph),
      ]),
    ).toMatchObject([
      { code: 0, windows: [{ controlPlane: true }] },
      { code: 0, verdictAfter: "ready" },
      { code: 0, state: "idle", gaps: [] },
      { code: 0, verdict: "ready" },
      { code: 0, hops: [{ to: "4.18.10" }, { to: "4.19.3" }] },
    ]);
    expect(await answerTo("pause", "worker")).toMatchObject({ code: 0, pools: [{ result: "paused" }] });
    expect(await answerTo("resume", "worker")).toMatchObject({ code: 0, pools: [{ result: "resumed" }] });
    expect(deniedTo("all")).toEqual([]);
  });

  it("let a node be probed, and leave payload unknown without probe", async () => {
    const args = ["--only", "payload", "--probe-node"];
    const probing = live.judge(args, as("all"));
    const pod = await live.waitFor("the pod", async () => (await live.request("GET", probePods)).body.items[0]);
    const container = { name: "release", image: "", imageID: "pulled", ready: false, restartCount: 0 };
    const status = { phase: "Succeeded", containerStatuses: [container] };
    await live.patch({ apiVersion: "v1", kind: "Pod", ...pod }, { status }, "status");
    expect(resultIn(await probing, "payload").found).toEqual(["note node-pulled master-0"]);
    expect(requestsOf("all").map(({ verb }) => verb)).toContain("delete");
    expect(deniedTo("all")).toEqual([]);

    const refused = await live.judge(args, as("no-probe"));
    expect(resultIn(refused, "payload").gaps).toMatchObject([{ input: "node-probe", decisive: true }]);
    expect(deniedTo("no-probe")).toEqual(["create pods"]);
  });

  it("let the guard watch, pause and resume, and only report without pause", async () => {
    await live.load(underPressure());
    function guard(name) {
      const watcher = new Watcher(kubeconfigs[name], ["--skip", "payload", "--auto-pause", "--grace", "1s"]);
      onTestFinished(() => watcher.stop());
      return watcher;
    }
    const powerless = guard("no-pause");
    await powerless.finds("watch/cannot-pause");
    await powerless.sees("would-pause");
    // It says so before it tries the write, and reads the pool only after the refusal.
    await powerless.until("its read of the pool", () => deniedTo("no-pause").includes("get machineconfigpools"));
    await powerless.stop();

    const watcher = guard("all");
    await watcher.sees("paused");
    await watcher.stop();
    expect((await live.preflight(["resume"], as("no-pause"))).code).toBe(1);
    expect(await live.preflight(["resume"], as("all"))).toMatchObject({
      code: 0,
      stdout: "Resumed the worker pool.\n",
    });
    expect(deniedTo("all")).toEqual([]);
    expect(new Set(deniedTo("no-pause"))).toEqual(new Set(["get machineconfigpools", "patch machineconfigpools"]));
    const watched = requestsOf("all").filter(({ verb }) => verb === "watch");
    expect(watched.map(({ objectRef }) => objectRef.resource)).toContain(resources.clusterVersion.plural);
  });

  it("are taken back by their label, as the manual says", async () => {
    const kinds = "clusterrole,clusterrolebinding,role,rolebinding";
    expect((await live.oc(["delete", kinds, "-A", "-l", "upgrade-preflight/grant=probe"])).code).toBe(0);
    const { stdout } = await live.oc(["get", kinds, "-A", "-o", "name"]);
    expect([stdout.includes("upgrade-preflight-probe"), stdout.includes("upgrade-preflight-pause")]).toEqual([
      false,
      true,
    ]);
  });
});
