// `route` against a live cluster, whose update service is behind its proxy, and whose Prometheus is real.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { parse } from "yaml";
import { rbac } from "../../src/cli/run/rbac.ts";
import { replyOf, riskOf, serveGraph } from "../fixtures/graph.ts";
import { startLive } from "../fixtures/live.ts";
import { config, configMap, object } from "../fixtures/objects.ts";
import { root } from "../fixtures/plugin.ts";
import { clusterAt } from "../fixtures/route.ts";
import { describeLab } from "./lab.ts";
import { createAuthority } from "./pki.ts";
import { startMonitoring } from "./prometheus.ts";
import { startProxy } from "./proxy.ts";
import { Workspace } from "./workspace.ts";

const blockedEdges = path.join(root, "../shared/captures/samples/blocked-edges");
if (!existsSync(blockedEdges)) console.warn("SKIPPED: the test of real risks' queries needs ../shared/captures.");

describeLab("route", () => {
  let live;
  let monitoring;
  let proxy;
  let authority;
  let KUBECONFIG;
  const workspace = new Workspace("update-service");
  const cluster = clusterAt("4.18.9", { channel: "eus-4.20", offers: ["4.19.3"], now: Date.now() });
  const bundle = (pem) => configMap("openshift-config-managed/trusted-ca-bundle", { "ca-bundle.crt": pem });

  beforeAll(async () => {
    [live, proxy] = await Promise.all([startLive(), startProxy({ basicAuth: { username: "me", password: "sesame" } })]);
    monitoring = await startMonitoring(live);
    authority = createAuthority(workspace);
    cluster.add(config("Proxy", "cluster", { spec: {}, status: { httpsProxy: proxy.url } }), ...monitoring.objects());
    await live.load(cluster);
    // It runs with no more than the roles that rbac prints.
    const subjects = [{ kind: "ServiceAccount", namespace: "default", name: "planner" }];
    const { items } = JSON.parse(rbac({ extras: ["monitoring", "machine-configs"], subjects, format: "json" }));
    const namespaces = new Set(items.flatMap(({ metadata }) => metadata.namespace ?? []));
    await live.apply([...[...namespaces].map((name) => object("v1", "Namespace", name)), ...items]);
    KUBECONFIG = live.kubeconfig("user-a", { user: { token: await live.serviceAccountToken("default", "planner") } });
  });
  afterAll(() => Promise.all([live, monitoring, proxy, workspace].map((server) => server?.stop())));

  /** Makes it the cluster's update service. Only then may the plugin be run. */
  async function serviceWith(risks, trusted = authority.cert) {
    const reply = replyOf(["4.18.9 4.19.3", ["4.19.3 4.20.5", ...risks]]);
    const service = await serveGraph(reply, { tls: authority.serverCertificate(["updates.lab.test"]) });
    cluster.version.spec.upstream = service.url.replace("127.0.0.1", "updates.lab.test");
    await live.apply([cluster.version, bundle(trusted)]);
    async function run(...args) {
      const { code, stdout, stderr } = await live.preflight([...args, "--to", "4.20", "-o", "json"], {
        env: { KUBECONFIG },
      });
      expect(stdout + stderr).not.toContain("sesame");
      return { code, ...JSON.parse(stdout || JSON.stringify({ stderr })) };
    }
    return { ...service, run };
  }

  it("asks the service through the cluster's proxy and trust, and Thanos about the second hop", async () => {
    const { run, requests, port } = await serviceWith([riskOf("Leak", "max(leaking)")]);
    await monitoring.expose(["leaking 0"]);
    const route = await run("route");
    expect(route).toMatchObject({ code: 0, verdict: "ready" });
    expect(route.hops).toMatchObject([
      { to: "4.19.3", channel: "eus-4.20", recommended: true, workersReboot: false },
      { to: "4.20.5", channel: "eus-4.20", recommended: true, workersReboot: true, risks: [{ applies: false }] },
    ]);
    expect(proxy.connects()).toContain(`updates.lab.test:${port}`);
    expect(JSON.stringify(requests)).not.toMatch(new RegExp(`authorization|${cluster.version.spec.clusterID}`));
    const denied = live
      .auditEvents("system:serviceaccount:default:planner")
      .filter((one) => one.responseStatus?.code === 403);
    expect(denied).toEqual([]);

    const { via, target } = await run("--via", "auto", "--only", "update-path");
    expect([via.version, target.version]).toEqual(["4.19.3", "4.20.5"]);

    await monitoring.expose(["leaking 1"]);
    expect(await run("route")).toMatchObject({ code: 2, hops: [{ recommended: true }, { recommended: false }] });
  });

  it("takes a query that Prometheus refuses for unknown, and goes on to the others", async () => {
    const { run } = await serviceWith([riskOf("Broken", "max(("), riskOf("Fine", "vector(0)"), riskOf("Scalar", "0")]);
    const { code, hops } = await run("route");
    expect([code, hops[1].risks.map(({ applies }) => applies)]).toEqual([3, [null, false, null]]);
  });

  it("exits 3, with the command that saves the graph, where the cluster does not trust the service", async () => {
    const { run, requests } = await serviceWith([], createAuthority(workspace).cert);
    const { code, gaps } = await run("route");
    expect([code, requests]).toEqual([3, []]);
    expect(gaps).toMatchObject([
      { reason: expect.stringContaining("not trusted"), remedy: expect.stringContaining("curl") },
    ]);
  });

  it.runIf(existsSync(blockedEdges))("evaluates the queries of real risks", async () => {
    const risks = readdirSync(blockedEdges)
      .map((name) => parse(readFileSync(path.join(blockedEdges, name), "utf8")))
      .filter(({ matchingRules }) => matchingRules?.[0].type === "PromQL");
    const { run } = await serviceWith(risks);
    async function verdictsWith(lines) {
      await monitoring.expose(lines);
      const { code, hops } = await run("route");
      return [code, Object.fromEntries(hops[1].risks.map(({ name, applies }) => [name, applies]))];
    }
    const all = (applies) => Object.fromEntries(risks.map(({ name }) => [name, applies]));
    expect(risks).toHaveLength(4);
    expect(await verdictsWith([])).toEqual([3, all(null)]);
    expect(
      await verdictsWith([
        "ovnkube_controller_ipsec_enabled 0",
        'apiserver_storage_objects{resource="egressips.k8s.ovn.org"} 0',
        'kube_node_role{role="control-plane"} 1',
        'kube_node_role{role="master"} 1',
        'cluster_version{type="initial",version="4.14.2"} 1',
        'cluster_installer{invoker="user"} 1',
      ]),
    ).toEqual([0, all(false)]);
    expect(
      await verdictsWith([
        "ovnkube_controller_ipsec_enabled 1",
        'apiserver_storage_objects{resource="egressips.k8s.ovn.org"} 0',
        'kube_node_role{role="master"} 1',
        'cluster_version{type="initial",version="4.2.1"} 1',
        'cluster_installer{invoker="hypershift"} 1',
      ]),
    ).toEqual([2, all(true)]);
  });
});
