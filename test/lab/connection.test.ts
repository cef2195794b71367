import { chmodSync, copyFileSync, readFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { ApiClient } from "../../src/sources/live/api-client.ts";
import { connect } from "../../src/sources/live/connection.ts";
import { resolveLogin } from "../../src/sources/live/kubeconfig.ts";
import { isTlsTrustError } from "../../src/sources/net/retry.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { startLive } from "../fixtures/live.ts";
import { started } from "../fixtures/payload.ts";
import { save, scratch } from "../fixtures/plugin.ts";
import { startFaultProxy } from "./fault-proxy.ts";
import { describeLab, startLab } from "./lab.ts";
import { createChain } from "./pki.ts";
import { freePort } from "./ports.ts";
import { startProxy, startSecureProxy } from "./proxy.ts";
import { startRegistry } from "./registry.ts";
import { Workspace } from "./workspace.ts";

describeLab("connecting", () => {
  let live;
  beforeAll(async () => {
    live = await startLive();
    await live.load(new Cluster({ now: Date.now() }));
  });
  afterAll(() => live?.stop());

  const run = (args, env) => live.preflight(["--only", "operators", ...args], { env });
  const exitOf = async (args, env) => (await run(args, env)).code;
  const withConfig = (overrides) => ["--kubeconfig", live.kubeconfig("preflight", overrides)];
  const noConfig = { KUBECONFIG: "/nonexistent" };

  it("works from flags alone", async () => {
    const flags = ["-s", live.server, "--token", live.token("preflight")];
    expect(
      await exitOf([...flags, "--certificate-authority", live.caFile, "-n", "x", "--request-timeout=1m"], noConfig),
    ).toBe(0);
    expect(await exitOf([...flags, "--insecure-skip-tls-verify=true"], noConfig)).toBe(0);
    expect(await exitOf([...flags, "--insecure-skip-tls-verify=false"], noConfig)).toBe(1);
  });

  it("uses a client certificate, and a token file beside the kubeconfig", async () => {
    const { certFile, keyFile } = live.clientCertificate("carol", ["system:masters"]);
    expect(await exitOf(withConfig({ user: { "client-certificate": certFile, "client-key": keyFile } }))).toBe(0);
    expect(live.auditEvents("carol")).not.toEqual([]);
    const [, kubeconfig] = withConfig({ user: { tokenFile: "my-token" } });
    save("my-token", `${live.token("preflight")}\n`, path.dirname(kubeconfig));
    expect(await exitOf(["--kubeconfig", kubeconfig])).toBe(0);
  });

  it("runs an exec plugin once, and tells it what kubectl would", async () => {
    const dir = scratch();
    const credential = JSON.stringify({ kind: "ExecCredential", status: { token: live.token("preflight") } });
    const command = save("login", `#!/bin/sh\necho "$KUBERNETES_EXEC_INFO" >> "$LOG"\necho '${credential}'\n`, dir);
    chmodSync(command, 0o755);
    const exec = {
      apiVersion: "client.authentication.k8s.io/v1",
      command,
      interactiveMode: "Never",
      env: [{ name: "LOG", value: `${dir}/log` }],
    };
    expect(await exitOf(withConfig({ user: { exec } }))).toBe(0);
    expect(JSON.parse(readFileSync(`${dir}/log`, "utf8"))).toMatchObject({
      apiVersion: exec.apiVersion,
      spec: { interactive: false },
    });
  });

  it("merges a KUBECONFIG list with the first file winning", async () => {
    const list = (...users) => ({
      KUBECONFIG: ["/nonexistent", ...users.map((user) => live.kubeconfig(user))].join(":"),
    });
    expect(await exitOf([], list("preflight", "user-b"))).toBe(0);
    expect(await exitOf([], list("user-b", "preflight"))).toBe(3);
  });

  it("impersonates", async () => {
    expect(await exitOf(["--as", "dave"])).toBe(3);
    expect(await exitOf(["--as", "dave", "--as-group", "a", "--as-group", "system:masters"])).toBe(0);
  });

  it("goes through the kubeconfig's proxy or the environment's", async () => {
    const proxy = await startProxy();
    onTestFinished(proxy.stop);
    const { port } = new URL(live.server);
    const cluster = (name) => ({ server: `https://${name}.lab.test:${port}`, "tls-server-name": "localhost" });
    expect(await exitOf(withConfig({ cluster: { ...cluster("one"), "proxy-url": proxy.url } }))).toBe(0);
    expect(await exitOf(withConfig({ cluster: cluster("two") }), { HTTPS_PROXY: proxy.url })).toBe(0);
    expect(new Set(proxy.connects())).toEqual(new Set([`one.lab.test:${port}`, `two.lab.test:${port}`]));
  });

  it("uses a pod's service account when there is no kubeconfig", async () => {
    const serviceAccountDir = scratch();
    save("token", await live.serviceAccountToken("ops", "preflight"), serviceAccountDir);
    copyFileSync(live.caFile, path.join(serviceAccountDir, "ca.crt"));
    const env = {
      ...noConfig,
      KUBERNETES_SERVICE_HOST: "127.0.0.1",
      KUBERNETES_SERVICE_PORT: new URL(live.server).port,
    };
    const client = new ApiClient(await connect(resolveLogin({}, { env, serviceAccountDir }), true), 10_000);
    expect(await client.get("/apis")).toMatchObject({ kind: "APIGroupList" });
    expect(live.auditEvents("system:serviceaccount:ops:preflight")).toHaveLength(1);
  });

  describe("trusts whom oc trusts", () => {
    let workspace;
    let chain;
    beforeAll(() => {
      workspace = new Workspace("trust");
      chain = createChain(workspace, ["localhost", "api.lab.test"]);
    });
    afterAll(() => workspace?.stop());

    const ca = (name) => ({ cluster: { "certificate-authority": chain[name].certFile } });
    const folderWith = (name) => path.dirname(save("any-name", chain[name].cert, scratch()));
    const damaged = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
    async function proxied(certificate) {
      const { url } = await started(startSecureProxy(certificate));
      return { host: "api.lab.test", cluster: { ...ca("root").cluster, "proxy-url": url } };
    }

    it.each([
      ["the root", true, () => ca("root")],
      ["the intermediate", true, () => ca("intermediate")],
      ["the server's own certificate", true, () => ca("leaf")],
      ["another intermediate of that root", false, () => ca("sibling")],
      [
        "a CA after a damaged one",
        true,
        () => ({ cluster: { "certificate-authority-data": btoa(damaged + chain.root.cert) } }),
      ],
      [
        "a name that is only the common name",
        false,
        () => ({ ...ca("root"), certificate: chain.root.serverCertificate([]) }),
      ],
      ["no CA", false, () => ({})],
      ["SSL_CERT_FILE", true, () => ({ env: { SSL_CERT_FILE: chain.intermediate.certFile } })],
      ["SSL_CERT_DIR", true, () => ({ env: { SSL_CERT_DIR: `/nonexistent:${folderWith("root")}` } })],
      [
        "SSL_CERT_DIR beside another's file",
        true,
        () => ({ env: { SSL_CERT_FILE: chain.sibling.certFile, SSL_CERT_DIR: folderWith("root") } }),
      ],
      [
        "SSL_CERT_FILE beside a wrong CA",
        false,
        () => ({ ...ca("sibling"), env: { SSL_CERT_FILE: chain.root.certFile } }),
      ],
      ["an https:// proxy of the same CA", true, () => proxied(chain.served)],
      ["an https:// proxy of another CA", false, () => proxied(createChain(workspace, ["localhost"]).served)],
    ])("%s: %s", async (_, connects, arrange) => {
      const { cluster, env = {}, certificate = chain.served, host = "localhost" } = await arrange();
      const front = await started(startFaultProxy(live, () => undefined, { certificate }));
      const noCa = { "certificate-authority": undefined, "certificate-authority-data": undefined };
      const [, kubeconfig] = withConfig({
        cluster: { ...noCa, server: front.url.replace("127.0.0.1", host), ...cluster },
      });
      const oc = await live.oc(["--kubeconfig", kubeconfig, "get", "--raw", "/version"], { env });
      expect(oc).toMatchObject(connects ? { code: 0 } : { stderr: expect.stringMatching(/x509|certificate/) });

      onTestFinished(() => vi.unstubAllEnvs());
      for (const name of ["SSL_CERT_FILE", "SSL_CERT_DIR"]) vi.stubEnv(name, env[name]);
      const client = new ApiClient(await connect(resolveLogin({ kubeconfig }), true), 30_000);
      const ours = await client.get("/version").then(
        () => "connects",
        (error) => (isTlsTrustError(error) ? "refuses" : error),
      );
      expect(ours).toBe(connects ? "connects" : "refuses");
    });
  });

  const failures = {
    "an expired token": [() => ["--token", "sha256~expired-sesame"], "Log in again"],
    "a wrong CA": [
      async () => {
        const other = await startRegistry();
        onTestFinished(other.stop);
        return ["--certificate-authority", other.caFile];
      },
      "is not trusted",
    ],
    "a dead server": [async () => ["--server", `https://127.0.0.1:${await freePort()}`], "ECONNREFUSED"],
    "plain Kubernetes": [
      async () => {
        const plain = await startLab({ openshift: false });
        onTestFinished(plain.stop);
        return ["--kubeconfig", plain.kubeconfig("admin")];
      },
      "not an OpenShift 4 cluster",
    ],
    "a malformed kubeconfig": [
      () => ["--kubeconfig", save("config", "users:\n- token: sesame\n bad: [")],
      "not valid YAML near line",
    ],
    "an unknown context": [() => ["--context", "staging"], 'no context "staging"'],
    "a missing exec plugin": [
      () => withConfig({ user: { exec: { command: "no-such-login" } } }),
      "no-such-login was not found",
    ],
  };
  it.each(Object.keys(failures))("says in one line that it met %s", async (name) => {
    const [args, cause] = failures[name];
    const { code, stdout, stderr } = await run(await args());
    expect([code, stdout]).toEqual([1, ""]);
    expect(stderr).toMatch(/^error: .*\n$/);
    expect(stderr).toContain(cause);
    expect(stderr).not.toContain("sesame");
  });
});
