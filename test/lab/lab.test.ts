import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { describeLab, type KubeObject, kubeletAnnotation, type Lab, startLab } from "./lab.ts";
import { startProxy } from "./proxy.ts";
import { startRegistry } from "./registry.ts";
import { buildRelease } from "./release-image.ts";

vi.setConfig({ testTimeout: 90_000, hookTimeout: 150_000 });

const containers = [{ name: "app", image: "app.invalid/app:1" }];
const credentials = { username: "reader", password: "s3cret" };

function node(name: string, address: string): KubeObject {
  return {
    apiVersion: "v1",
    kind: "Node",
    metadata: { name },
    status: {
      addresses: [{ type: "InternalIP", address }],
      allocatable: { cpu: "4", memory: "8Gi", pods: "100" },
      conditions: [{ type: "Ready", status: "True" }],
    },
  };
}

describeLab("the lab", () => {
  let lab: Lab;
  beforeAll(async () => {
    lab = await startLab({ controllers: true });
  });
  afterAll(() => lab?.stop());

  it("holds a ClusterVersion that the real oc reads", async () => {
    const release = (version: string) => ({
      version,
      image: `release.invalid/ocp@${buildRelease({ version }).digest}`,
    });
    await lab.apply({
      apiVersion: "config.openshift.io/v1",
      kind: "ClusterVersion",
      metadata: { name: "version" },
      spec: { clusterID: "0b1e7f0c-3a52-4c0e-9d55-6f1a2b3c4d5e", channel: "stable-4.18" },
      status: {
        desired: release("4.18.9"),
        availableUpdates: [release("4.18.10")],
        observedGeneration: 1,
        versionHash: "lab",
      },
    });
    const result = await lab.oc(["adm", "upgrade"], { user: "preflight" });
    expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining("4.18.10") });
    expect(lab.auditEvents("preflight").map((event) => event.objectRef?.resource)).toContain("clusterversions");
  });

  it("writes and rewrites a static-pod operator's revisions", async () => {
    for (const currentRevision of [7, 8, 3]) {
      const status = { nodeStatuses: [{ nodeName: "master-0", currentRevision }] };
      const metadata = { name: "cluster", creationTimestamp: "2024-05-06T07:08:09Z" };
      const spec = { managementState: "Managed" };
      const [stored] = await lab.apply({
        apiVersion: "operator.openshift.io/v1",
        kind: "Etcd",
        metadata,
        spec,
        status,
      });
      expect(stored).toMatchObject({ metadata, status });
    }
  });

  it("creates, ages, replaces and removes a pod", async () => {
    const metadata = {
      name: "old",
      namespace: "attic",
      creationTimestamp: "2024-05-06T07:08:09Z",
      finalizers: ["lab.test/hold"],
    };
    const pod = { apiVersion: "v1", kind: "Pod", metadata };
    for (const nodeName of ["gone-0", "gone-1"]) {
      await lab.apply({ ...pod, spec: { nodeName, containers }, status: { phase: "Failed" } });
      expect(await lab.get(pod)).toMatchObject({ metadata, spec: { nodeName }, status: { phase: "Failed" } });
    }
    await lab.remove(pod);
    await expect(lab.get(pod)).rejects.toThrow("404");
  });

  it("knows users by token, certificate and service account", async () => {
    const whoami = async (user: Record<string, string>) =>
      (await lab.kubectl(["auth", "whoami"], { env: { KUBECONFIG: lab.kubeconfig("user-a", { user }) } })).stdout;
    const { certFile, keyFile } = lab.clientCertificate("carol", ["auditors"]);
    expect(await whoami({ "client-certificate": certFile, "client-key": keyFile })).toMatch(/carol.*auditors/s);
    expect(await whoami({ token: await lab.serviceAccountToken("ci", "robot") })).toContain("serviceaccount:ci:robot");
    expect((await lab.kubectl(["get", "nodes"], { user: "user-a" })).stderr).toContain("Forbidden");
  });

  it("answers for each node's kubelet", async () => {
    await lab.apply([node("a", "192.0.2.1"), node("b", "192.0.2.2")]);
    const ask = (name: string, path: string) => lab.request("GET", `/api/v1/nodes/${name}/proxy/${path}`);
    lab.kubelets.serve("192.0.2.1", { stats: { node: { nodeName: "a" } }, configz: 500 });
    expect(await ask("a", "stats/summary")).toEqual({ status: 200, body: { node: { nodeName: "a" } } });
    expect((await ask("a", "configz")).status).toBe(500);
    expect((await ask("b", "stats/summary")).status).toBe(503);
    lab.kubelets.serve("192.0.2.2", { stats: "hang", configz: "reset" });
    expect((await ask("b", "configz")).status).toBe(503);
    const hung = await lab.kubectl(["get", "--raw", "/api/v1/nodes/b/proxy/stats/summary", "--request-timeout=1s"]);
    expect(hung.stderr).toMatch(/timeout|deadline/i);
  });

  it("gives a Deployment's budget a real status", async () => {
    const metadata = { name: "web", namespace: "shop" };
    const labels = { app: "web" };
    const selector = { matchLabels: labels };
    const budget = {
      apiVersion: "policy/v1",
      kind: "PodDisruptionBudget",
      metadata,
      spec: { minAvailable: 1, selector },
    };
    const template = { metadata: { labels }, spec: { containers } };
    const deployment = {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata,
      spec: { replicas: 2, selector, template },
    };
    await lab.apply([node("worker-0", "192.0.2.10"), deployment, budget]);
    lab.kubelets.runPods();
    const allows = (count: number) =>
      lab.waitFor(`the budget to allow ${count}`, async () => {
        const { status } = await lab.get<{ status: { disruptionsAllowed: number } }>(budget);
        return status.disruptionsAllowed === count;
      });
    await allows(1);

    const { body } = await lab.request<{ items: KubeObject[] }>("GET", "/api/v1/namespaces/shop/pods");
    const pod = { apiVersion: "v1", kind: "Pod", metadata: { ...metadata, name: body.items[0]?.metadata.name ?? "" } };
    await lab.patch(pod, { metadata: { annotations: { [kubeletAnnotation]: "unready" } } });
    await allows(0);
    expect((await lab.kubectl(["-n", "shop", "delete", "pod", pod.metadata.name])).code).toBe(0);
    await allows(1);
  });

  it.each([
    ["no", {}],
    ["basic", { basicAuth: credentials }],
    ["token", { tokenAuth: credentials }],
  ])("serves a release that the real oc accepts, with %s authentication", async (kind, options) => {
    const registry = await startRegistry(options);
    onTestFinished(registry.stop);
    const release = { version: "4.19.3", previous: ["4.18.9"] };
    const { image, digest } = await registry.pushRelease("ocp/release", release);
    const info = (password: string) => {
      const authFile = join(lab.dir, "auth.json");
      writeFileSync(authFile, JSON.stringify({ auths: { [registry.host]: { auth: btoa(`reader:${password}`) } } }));
      return lab.oc(["adm", "release", "info", image, "-a", authFile, "-o", "json"], {
        env: { SSL_CERT_FILE: registry.caFile },
      });
    };
    const accepted = await info(credentials.password);
    expect(accepted.code, accepted.stderr).toBe(0);
    expect(JSON.parse(accepted.stdout)).toMatchObject({ digest, metadata: release });
    expect(JSON.parse(accepted.stdout).references.spec.tags).toHaveLength(4);
    expect((await info("wrong")).code).toBe(kind === "no" ? 0 : 1);
  });

  it("tunnels to its own servers through the proxy, and nowhere else", async () => {
    const proxy = await startProxy({ basicAuth: credentials });
    onTestFinished(proxy.stop);
    const { port } = new URL(lab.server);
    const through = (url: string, host: string) => {
      const cluster = { server: `https://${host}:${port}`, "proxy-url": url };
      return lab.kubectl(["get", "--raw", "/readyz"], { env: { KUBECONFIG: lab.kubeconfig("admin", { cluster }) } });
    };
    expect((await through(`http://${proxy.host}`, "127.0.0.1")).stderr).toContain("Proxy Authentication Required");
    expect((await through(proxy.url, "elsewhere.invalid")).stderr).toContain("Filtered");
    expect((await through(proxy.url, "127.0.0.1")).stdout).toBe("ok");
    expect((await through(proxy.url, "api.lab.test")).stdout).toBe("ok");
    expect(proxy.connects()).toEqual([`127.0.0.1:${port}`, `api.lab.test:${port}`]);
  });
});
