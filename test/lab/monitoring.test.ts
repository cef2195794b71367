import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, expect, it, onTestFinished } from "vitest";
import { etcdMetrics } from "../../src/cluster/inputs/metrics.ts";
import { connect } from "../../src/sources/live/connection.ts";
import { resolveLogin } from "../../src/sources/live/kubeconfig.ts";
import { openMonitoredSource } from "../../src/sources/monitoring/monitored-source.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { resultIn } from "../fixtures/judge.ts";
import { startLive } from "../fixtures/live.ts";
import { midUpgrade } from "../fixtures/mid-upgrade.ts";
import { exposedMounts, mountsOf, series } from "../fixtures/monitoring.ts";
import { configMap, GB, object } from "../fixtures/objects.ts";
import { Watcher } from "../fixtures/watcher.ts";
import { everydayTools } from "./describe.ts";
import { send } from "./http.ts";
import { describeLab } from "./lab.ts";
import { freePort } from "./ports.ts";
import { startMonitoring } from "./prometheus.ts";
import { startProxy } from "./proxy.ts";

const rules = [
  { alert: "Watchdog", expr: "vector(1)", labels: { severity: "none" } },
  { alert: "PodDisruptionBudgetAtLimit", expr: "budget_closed", labels: { severity: "warning" } },
  { alert: "NotYet", expr: "vector(1)", for: "1h", labels: { severity: "critical" } },
];

/** All that the checks read, and no `nodes/proxy`. */
function reader(user, extraGroups) {
  const rbac = (kind, fields) => object("rbac.authorization.k8s.io/v1", kind, user, fields);
  const groups = ["config", "operator", "machineconfiguration", "route"].map((name) => `${name}.openshift.io`);
  const verbs = ["get", "list", "watch"];
  const rules = [
    { apiGroups: [...groups, "policy", ...extraGroups], resources: ["*"], verbs },
    { apiGroups: [""], resources: ["nodes", "pods", "events", "configmaps"], verbs },
  ];
  const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: user };
  return [
    rbac("ClusterRole", { rules }),
    rbac("ClusterRoleBinding", { roleRef, subjects: [{ kind: "User", name: user }] }),
  ];
}

describeLab("the cluster's monitoring", () => {
  const cluster = new Cluster({ now: Date.now() });
  const names = cluster.all("Node").map(({ metadata }) => metadata.name);
  let live;
  let monitoring;
  beforeAll(async () => {
    live = await startLive();
    monitoring = await startMonitoring(live, rules);
    await live.load(cluster);
    await live.apply([
      ...monitoring.objects(),
      ...reader("user-a", ["monitoring.coreos.com"]),
      ...reader("user-b", []),
    ]);
  });
  afterEach(async () => {
    monitoring.intercept = undefined;
    monitoring.requests.length = 0;
    await live.apply(monitoring.objects());
  });
  afterAll(() => Promise.all([monitoring?.stop(), live?.stop()]));

  const check = async (id, args = [], options) => resultIn(await live.judge(["--only", id, ...args], options), id);
  const withConfig = (overrides) => ["--kubeconfig", live.kubeconfig("preflight", overrides)];
  const unknownFor = (words) => ({ status: "unknown", gaps: [{ reason: expect.stringContaining(words) }] });

  it("says why it cannot ask with a certificate or as another user, and sends nothing", async () => {
    const { certFile, keyFile } = live.clientCertificate("carol", ["system:masters"]);
    const certificate = withConfig({ user: { "client-certificate": certFile, "client-key": keyFile } });
    const judged = await live.judge(["--only", "alerts,nodes", ...certificate]);
    expect(judged).toMatchObject({ code: 0, verdict: "ready" });
    expect(resultIn(judged, "alerts")).toMatchObject(unknownFor("bearer token"));
    expect(await check("alerts", ["--as", "user-a"])).toMatchObject(unknownFor("impersonation"));
    expect(monitoring.requests).toEqual([]);
  });

  it("keeps the token from a host that it cannot verify, whatever the API's connection does", async () => {
    await live.apply(monitoring.objects({ bundle: live.clientCertificate("stranger").cert }));
    const flags = ["-s", live.server, "--token", live.token("preflight"), "--insecure-skip-tls-verify"];
    const env = { KUBECONFIG: "/nonexistent", NODE_TLS_REJECT_UNAUTHORIZED: "0" };
    expect(await check("alerts", flags, { env })).toMatchObject(unknownFor("not trusted"));
    expect(monitoring.requests).toEqual([]);
  });

  it("is unknown without the route, or with a bundle that holds no certificate", async () => {
    await live.apply(monitoring.objects({ bundle: "-----BEGIN CERTIFICATE-----\nnonsense" }));
    expect(await check("alerts")).toMatchObject(unknownFor("not trusted"));
    await live.remove(monitoring.objects());
    expect(await check("alerts")).toMatchObject(unknownFor("no route"));
  });

  it("takes no host that is more than a host", async () => {
    await live.apply(monitoring.objects({ hosts: [`thanos@${monitoring.host}`, `${monitoring.host}/else?`] }));
    expect(await check("alerts")).toMatchObject(unknownFor("no usable host"));
    expect(monitoring.requests).toEqual([]);
  });

  it.each([
    ["redirects", (response) => response.writeHead(302, { location: `https://${monitoring.host}/api/next` }).end()],
    ["not Prometheus'", (response) => response.end("<html>Log in</html>")],
    ["only in part", (response) => response.end('{"status":"success","data":{"alerts":[]},"warnings":["store down"]}')],
  ])("is unknown after one request when the reply is: %s", async (words, answer) => {
    monitoring.intercept = (_, response) => answer(response);
    expect(await check("alerts")).toMatchObject(unknownFor(words));
    expect(monitoring.requests).toHaveLength(1);
  });

  it("asks a silent route once for each input, side by side, and the verdict stands", async () => {
    let open = 0;
    let most = 0;
    monitoring.intercept = (_, response) => {
      most = Math.max(most, ++open);
      response.on("close", () => open--);
    };
    const judged = await live.judge(["--only", "disk,quorum,alerts", "--request-timeout", "3s"]);
    expect(judged.verdict).toBe("ready");
    expect(resultIn(judged, "alerts")).toMatchObject(unknownFor("no answer within 3 s"));
    expect([monitoring.requests.length, most]).toEqual([3, 3]);
  });

  it("reports what Prometheus fires, past a dead router and with a bundle that lacks its root", async () => {
    await monitoring.expose([series("budget_closed", { namespace: "shop", poddisruptionbudget: "db" }, 1)]);
    const hosts = [`127.0.0.1:${await freePort()}`, monitoring.host];
    await live.apply(monitoring.objects({ hosts, bundle: monitoring.cert }));
    expect(await check("alerts")).toMatchObject({ status: "warn", found: ["warning update-risk db"], gaps: [] });
    expect(monitoring.requests).toEqual([
      { url: "/api/v1/alerts", authorization: `Bearer ${live.token("preflight")}` },
    ]);
  });

  it("goes through the kubeconfig's proxy, or the environment's", async () => {
    const proxy = await startProxy();
    onTestFinished(proxy.stop);
    const host = monitoring.host.replace("127.0.0.1", "thanos.lab.test");
    await live.apply(monitoring.objects({ hosts: [host] }));
    expect((await check("alerts", withConfig({ cluster: { "proxy-url": proxy.url } }))).status).not.toBe("unknown");
    expect((await check("alerts", [], { env: { HTTPS_PROXY: proxy.url } })).status).not.toBe("unknown");
    expect(proxy.connects().filter((target) => target === host)).toHaveLength(2);
  });

  it("judges disks for a user without nodes/proxy, who is unknown without Thanos too", async () => {
    await monitoring.expose(exposedMounts(names.flatMap((name) => mountsOf(name))));
    expect(await check("disk", [], { user: "user-a" })).toMatchObject({ status: "pass", found: [] });
    const { status, gaps } = await check("disk", [], { user: "user-b" });
    expect(status).toBe("unknown");
    expect(gaps.map(({ reason }) => reason).join()).toMatch(/nodes\/proxy.*may not ask Thanos/);
  });

  it("finds full mounts, and believes no old, failed or foreign series", async () => {
    const elsewhere = { device: "/dev/sdb" };
    await monitoring.expose([
      ...exposedMounts([
        ...mountsOf("master-0", { "/var": { availableBytes: 10 * GB } }),
        ...mountsOf("master-1", { "/boot": { availableBytes: 0.05 * GB } }),
        ...mountsOf("master-2", { "/sysroot": { ...elsewhere, availableBytes: 4 * GB } }),
        ...mountsOf("worker-0", { "/var/lib/containers": { ...elsewhere, failed: true } }),
        ...mountsOf("worker-1", { "/var": null }),
      ]),
      ...exposedMounts(mountsOf("worker-1", { "/var": elsewhere, "/": null, "/boot": null, "/sysroot": null }), {
        time: Date.now() - 150_000,
      }),
      ...exposedMounts(mountsOf("worker-2"), { namespace: "shop" }),
    ]);
    const { found, gaps } = await check("disk", [], { user: "user-a" });
    expect(found).toEqual([
      "blocker past-eviction-line master-0",
      "blocker sysroot-full master-2",
      "warning boot-tight master-1",
    ]);
    expect(gaps[0]).toMatchObject({
      decisive: true,
      reason: expect.stringMatching(/worker-0, worker-1 and worker-2$/),
    });
  });

  it("works out etcd's size and its 99th percentiles", async () => {
    const member = (node, databaseBytes, fast, all) => {
      const labels = { job: "etcd", namespace: "openshift-etcd", pod: `etcd-${node}`, instance: `${node}:9979` };
      return [
        series("etcd_mvcc_db_total_size_in_bytes", labels, databaseBytes),
        series("etcd_server_quota_backend_bytes", labels, 8 * GB),
        ...Object.entries({ 0.008: fast, 0.512: fast, 1.024: all, "+Inf": all }).map(([le, amount]) =>
          series("etcd_disk_wal_fsync_duration_seconds_bucket", { ...labels, le }, amount),
        ),
      ];
    };
    for (const syncs of [0, 1000]) {
      await monitoring.expose([
        ...member("master-0", 7 * GB, syncs, syncs),
        ...member("master-1", GB, syncs * 0.9, syncs),
        ...member("master-2", GB, 0, 0),
      ]);
    }
    const { found, findings } = await check("quorum");
    expect(found).toEqual([
      "warning database-near-quota cluster",
      "warning slow-disk master-1",
      "note take-backup cluster",
    ]);
    expect(findings[1].evidence.fsyncSeconds).toBeCloseTo(0.9728);
  });

  it("finds every figure that it asks for in a real etcd's metrics", async () => {
    const commits = async () =>
      Number(
        /^etcd_disk_backend_commit_duration_seconds_count (.+)$/m.exec((await send(`${live.etcd}/metrics`)).text)[1],
      );
    for (const name of ["first", "second"]) {
      const before = await commits();
      await live.apply(configMap(`default/${name}`));
      // etcd commits in batches, some time after it has answered. Two readings with none between them give no rate.
      await expect.poll(commits, { timeout: 30_000 }).toBeGreaterThan(before);
      const lines = (await send(`${live.etcd}/metrics`)).text.split("\n").filter((line) => line.startsWith("etcd_"));
      await monitoring.expose(lines.map((line) => line.replace(/^(\w+)(?:\{(.*)\})?/, '$1{job="etcd",pod="real",$2}')));
    }
    const connection = await connect(resolveLogin({ kubeconfig: live.kubeconfig("preflight") }), true);
    onTestFinished(() => connection.agent.destroy());
    const { items } = await (await openMonitoredSource(connection, 30_000, 30_000)).readFeed(etcdMetrics);
    const figures = ["databaseBytes", "inUseBytes", "quotaBytes", "commitSeconds"];
    const real = items.find(({ pod }) => pod === "real");
    expect(figures.filter((figure) => !(real[figure] > 0))).toEqual([]);
    // The lab's etcd never syncs its log, so that histogram is there and empty.
    const page = (await send(`${live.etcd}/metrics`)).text;
    for (const name of etcdMetrics.path.match(/etcd_\w+/g)) expect(page).toMatch(new RegExp(`^${name}[ {]`, "m"));
  });

  it("a watch reports an alert, and takes no disk figures from Prometheus to pause on", async () => {
    await live.load(midUpgrade());
    await monitoring.expose([
      series("budget_closed", { namespace: "shop", poddisruptionbudget: "db" }, 1),
      ...exposedMounts(names.flatMap((name) => mountsOf(name, { "/var": { availableBytes: GB } }))),
    ]);
    const watcher = new Watcher(live.kubeconfig("user-a"), ["--only", "disk,alerts", "--grace", "1s"]);
    onTestFinished(() => watcher.stop());
    expect((await watcher.finds("alerts/update-risk")).evidence.alert).toBe("PodDisruptionBudgetAtLimit");
    expect((await watcher.finds("watch/input-unread")).evidence.check).toBe("disk");
    await sleep(1500);
    expect(watcher.actions()).toEqual([]);
    // Once for the check, and once for the state that the end is compared with.
    expect(monitoring.requests.map(({ url }) => url)).toEqual(["/api/v1/alerts", "/api/v1/alerts"]);
  });
}, [...everydayTools, "prometheus"]);
