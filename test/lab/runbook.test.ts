// static-pods, platform-pods, webhooks and machines on what a real API server serves.
import { execFileSync } from "node:child_process";
import path from "node:path";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { resultIn } from "../fixtures/judge.ts";
import { startLive } from "../fixtures/live.ts";
import { object } from "../fixtures/objects.ts";
import * as platform from "../fixtures/platform.ts";
import { Watcher } from "../fixtures/watcher.ts";
import { minimalCrd } from "./crds.ts";
import { describeLab } from "./lab.ts";
import { waitFor } from "./wait.ts";

const ours = ["static-pods", "platform-pods", "webhooks", "machines"];
const narrowed = /^(services|endpointslices|(cluster)?role(binding)?s)$/;

describeLab("the runbook's checks", () => {
  let live;
  const cluster = new Cluster({ now: Date.now() });
  beforeAll(async () => {
    live = await startLive();
    platform.addPlatformNamespace(cluster, "openshift-console", "console");
    platform.addDeployment(cluster, "openshift-console/console", ["worker-0"], {
      annotations: { "openshift.io/scc": "anyuid" },
      spec: { serviceAccountName: "console" },
    });
    cluster.add(platform.machineConfig("rendered-master-old"), platform.machineConfig("rendered-worker-old"));
    await live.load(cluster);
  });
  afterAll(() => live?.stop());

  async function add(...objects) {
    onTestFinished(() => live.remove(objects));
    await live.apply(objects);
  }
  async function install(apiVersion, kind) {
    const crd = minimalCrd(apiVersion, kind);
    await live.apply(crd);
    await waitFor(`${kind.kind} to be served`, async () =>
      (await live.get(crd)).status.conditions?.some(({ type, status }) => type === "Established" && status === "True"),
    );
  }
  /** With the requests that this run made. */
  async function judge(ids, user = "preflight") {
    const before = live.auditEvents(user).length;
    const report = await live.judge(["--only", ids.join()], { user });
    const read = live
      .auditEvents(user)
      .slice(before)
      .flatMap(({ objectRef }) => objectRef ?? []);
    return { ...report, ...(ids.length === 1 && resultIn(report, ids[0])), read };
  }

  it("pass where an API is missing, and read no endpoints or RBAC without cause", async () => {
    const report = await judge(ours);
    for (const id of ours) expect(resultIn(report, id)).toMatchObject({ status: "pass", findings: [], gaps: [] });
    expect(resultIn(report, "machines").summary).toContain("no Machine API");
    const resources = report.read.map(({ resource }) => resource);
    expect(resources).toContain("machineconfigs");
    expect(resources.filter((resource) => narrowed.test(resource))).toEqual([]);
  });

  it("are unknown where an API is denied, and leave the verdict to any check that can tell", async () => {
    const rule = {
      apiGroups: ["", "config.openshift.io"],
      resources: ["nodes", "clusterversions", "infrastructures"],
      verbs: ["get", "list"],
    };
    await add(...platform.grant("bare", rule, [{ kind: "User", name: "user-a" }]));
    const report = await judge([...ours, "cluster-version"], "user-a");
    expect(report).toMatchObject({ code: 0, verdict: "ready" });
    expect(await judge(ours, "user-a")).toMatchObject({ code: 3, verdict: "incomplete" });
    for (const id of ours) {
      expect(resultIn(report, id)).toMatchObject({ status: "unknown", findings: [] });
      expect(resultIn(report, id).gaps[0].reason).toContain("(403)");
    }
  });

  it("are not run by a watch, which never asks for MachineConfigs", async () => {
    const before = live.auditEvents("preflight").length;
    const watcher = new Watcher(live.kubeconfig("preflight"), ["--skip", "payload"]);
    onTestFinished(() => watcher.stop());
    await watcher.sees("started");
    const read = live
      .auditEvents("preflight")
      .slice(before)
      .map(({ objectRef }) => objectRef?.resource);
    expect(read).toContain("nodes");
    expect(
      read.filter((resource) => /^(machineconfigs|apiservices|certificatesigningrequests)$/.test(resource)),
    ).toEqual([]);
    expect(await live.preflight(["--watch", "--only", "machines"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("does not run the machines check"),
    });
  });

  it("name the master whose installer fails", async () => {
    const etcd = structuredClone(cluster.get("Etcd", "cluster"));
    etcd.status.latestAvailableRevision = 8;
    Object.assign(etcd.status.nodeStatuses[2], {
      targetRevision: 8,
      lastFailedRevision: 8,
      lastFailedCount: 3,
      lastFailedReason: "InstallerFailed",
      lastFailedRevisionErrors: ["installer: copying\nno space left on device\n"],
    });
    await live.apply(etcd);
    expect(await judge(["static-pods"])).toMatchObject({ code: 2, found: ["blocker installer-failing master-2"] });
  });

  it("agree with the API server on who may use a constraint", async () => {
    await install("security.openshift.io/v1", {
      kind: "SecurityContextConstraints",
      plural: "securitycontextconstraints",
      noStatus: true,
    });
    const subjects = [{ kind: "ServiceAccount", namespace: "openshift-console", name: "console" }];
    await add(...platform.stockSccs(), platform.constraint("vendor", { priority: 20 }));
    for (const [namespace, answer, found] of [
      ["shop", "no", []],
      ["openshift-console", "yes", ["warning constraint-would-capture vendor"]],
    ]) {
      await add(...platform.grant(`${namespace}/vendor`, platform.useOf("vendor"), subjects));
      const as = "--as=system:serviceaccount:openshift-console:console";
      const asked = await live.oc([
        "auth",
        "can-i",
        "use",
        "securitycontextconstraints/vendor",
        "-n",
        "openshift-console",
        as,
      ]);
      const result = await judge(["platform-pods"]);
      expect([asked.stdout.trim(), result.found]).toEqual([answer, found]);
      expect(result.read.filter(({ resource }) => resource === "rolebindings")).toMatchObject([
        { namespace: "openshift-console" },
      ]);
    }
  });

  it("find a failed machine, a hasty health check, a joining node's request and a lost config", async () => {
    await install("machine.openshift.io/v1beta1", { kind: "Machine", namespaced: true });
    const subject = "/O=system:nodes/CN=system:node:worker-7.example.com";
    const key = ["-newkey", "ed25519", "-nodes", "-keyout", path.join(live.dir, "node.key")];
    const request = execFileSync("openssl", ["req", "-new", ...key, "-subj", subject], { stdio: "pipe" });
    const spec = {
      request: request.toString("base64"),
      signerName: "kubernetes.io/kube-apiserver-client-kubelet",
      usages: ["digital signature", "client auth"],
    };
    await add(
      platform.machine("worker-0"),
      platform.machine("worker-9", { phase: "Failed" }),
      platform.healthCheck(),
      object("certificates.k8s.io/v1", "CertificateSigningRequest", "csr-a", {
        metadata: { creationTimestamp: cluster.ago(20) },
        spec,
      }),
    );
    await live.remove(cluster.get("MachineConfig", "rendered-master-old"));
    const { found, findings } = await judge(["machines"]);
    expect(found).toEqual([
      "blocker rendered-config-gone rendered-master-old",
      "warning health-check-may-replace workers",
      "warning failed worker-9",
      "warning certificate-pending worker-7.example.com",
    ]);

    for (const { fixes } of [findings[1], findings[2], findings[3]])
      expect(await live.oc(fixes[0].commands[0].slice(1))).toMatchObject({ code: 0 });
    expect((await judge(["machines"])).found).toEqual(found.slice(0, 1));
  });

  it("read a webhook's endpoints, in its namespace only", async () => {
    const backend = new Cluster({ now: Date.now() });
    backend.objects = [];
    platform.addService(
      backend,
      "policy/gate",
      platform.addDeployment(backend, "policy/gate", ["worker-1", "worker-1"]),
    );
    // Nothing here evicts, so the API server never calls it.
    await add(...backend.objects, platform.webhook({ rules: [platform.rule("CREATE", "pods/eviction")] }));
    const { found, read } = await judge(["webhooks"]);
    expect(found).toEqual(["warning lost-in-drain policy"]);
    expect(read.filter(({ resource }) => resource === "endpointslices")).toMatchObject([{ namespace: "policy" }]);

    const [slice] = backend.all("EndpointSlice");
    for (const { conditions } of slice.endpoints) conditions.ready = false;
    await live.apply(slice);
    expect((await judge(["webhooks"])).found).toEqual(["blocker no-endpoint policy"]);
  });

  // With no such service, the API server has no address to call.
  it("find what an uninstalled add-on left behind, which really stops a cordon", async () => {
    const api = { ...platform.apiService("gone.example.com", "policy/gone"), status: undefined };
    const clientConfig = { service: { namespace: "policy", name: "gone" } };
    await add(api, platform.webhook({ clientConfig, rules: [platform.rule("UPDATE", "nodes")] }));
    await waitFor("the aggregator's verdict", async () => (await live.get(api)).status.conditions?.length > 0);
    const { found, findings } = await judge(["webhooks"]);
    expect(found).toEqual(["blocker no-endpoint policy", "warning api-unavailable v1.gone.example.com"]);
    expect(findings[1].evidence.reason).toBe("ServiceNotFound");
    await expect(live.patch(cluster.node("worker-0"), { spec: { unschedulable: true } })).rejects.toThrow(
      /failed calling webhook/,
    );
  });
});
