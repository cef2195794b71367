import { chmodSync, readFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { fleetKubeconfig, startSilentServer } from "../fixtures/fleet.ts";
import { clusterOffering, startLive } from "../fixtures/live.ts";
import { entry, run, save, scratch } from "../fixtures/plugin.ts";
import {
  allFormats,
  describeWith,
  isFold,
  readJunit,
  readMarkdown,
  schemaErrors,
  sharedBrowser,
} from "../fixtures/readers.ts";
import { startReceiver } from "../fixtures/receiver.ts";
import { troubledCluster } from "../fixtures/troubled.ts";
import { startFaultProxy } from "./fault-proxy.ts";
import { describeLab } from "./lab.ts";
import { freePort } from "./ports.ts";
import { startRegistry } from "./registry.ts";

describeLab("a fleet", () => {
  const oddName = "shop/api-prod:6443/kube:admin <b>|@all";
  let live;
  let kubeconfig;
  let whole;
  beforeAll(async () => {
    live = await startLive();
    const registry = await startRegistry();
    live.onStop(registry.stop);
    const release = await registry.pushRelease("ocp/release", { version: "4.18.10", previous: ["4.18.9"] });
    await live.load(troubledCluster(clusterOffering(release, [registry])));
    kubeconfig = fleetKubeconfig(live, {
      "prod-b": {},
      "prod-a": {},
      [oddName]: {},
      denied: { user: { token: live.token("user-a") } },
      expired: { user: { token: "sesame" } },
      gone: { server: `https://carol:sesame@127.0.0.1:${await freePort()}` },
    });
    whole = await allFormats(["--all-contexts"], preflight, live.dir);
  });
  afterAll(() => live?.stop());

  const preflight = (args, file = kubeconfig) => live.preflight(args, { env: { KUBECONFIG: file } });
  async function judge(args, file) {
    const { code, stdout, stderr } = await preflight([...args, "-o", "json"], file);
    if (code === 1) throw new Error(stderr);
    return { code, ...JSON.parse(stdout) };
  }
  async function proxied(faultFor) {
    const proxy = await startFaultProxy(live, faultFor);
    onTestFinished(proxy.stop);
    return proxy;
  }

  it("notifies of the whole cluster, whatever -n shows", async () => {
    const { url, texts } = await startReceiver();
    await preflight(["--contexts", "prod-a", "--only", "disk", "-n", "shop", "--notify", url]);
    expect(texts).toEqual([expect.stringMatching(/prod-a: BLOCKED for 4.18.10. \[disk\/no-room\]/)]);
  });

  it("gives each context a row, groups what they share, and exits with the worst code", () => {
    const { code, document, text } = whole;
    expect([code, document.verdict, schemaErrors("fleet", document)]).toEqual([2, "blocked", []]);
    expect(document.clusters.map((one) => [one.context, one.verdict, one.exitCode, one.report !== null])).toEqual([
      ["denied", "incomplete", 3, true],
      ["expired", "incomplete", 3, false],
      ["gone", "incomplete", 3, false],
      ["prod-a", "blocked", 2, true],
      ["prod-b", "blocked", 2, true],
      [oddName, "blocked", 2, true],
    ]);
    expect(document.clusters[1].error).toContain("rejected the credentials");
    expect(document.shared[0]).toEqual({
      code: "disk/no-room",
      severity: "blocker",
      clusters: ["prod-a", "prod-b", oddName].map((context) => ({ context, findings: ["disk/no-room:Node/master-0"] })),
    });
    expect(text).toMatch(/^(✔ |- )+✖ .* blocked +prod-a +4.18.9 → 4.18.10/m);
    expect(text.match(/master-0 has/g)).toHaveLength(1);
    expect(text).toMatch(/BLOCKED: 3 blocked, 3 incomplete, 0 ready, of 6 clusters\n$/);
    expect(JSON.stringify(whole)).not.toContain("sesame");
  });

  it("writes the matrix in Markdown", () => {
    const { tables, text, kinds, html } = readMarkdown(whole.markdown);
    const disk = tables[0][0].indexOf("disk");
    expect(tables[0].map((row) => row[disk])).toEqual(["disk", "?", "?", "?", "✖", "✖", "✖"]);
    expect([html.every(isFold), kinds.has("link"), text.includes("@")]).toEqual([true, false, false]);
  });

  describeWith("xmllint", "in JUnit", () => {
    it("has a suite for each cluster, and an error for a dead one", () => {
      const value = readJunit(whole.junit);
      expect(value("count(//testsuite)")).toBe("6");
      expect(value('//testsuite[@name="gone"]/testcase/error/@message')).toContain("Cannot reach the API server");
      expect(value(`count(//testsuite[@name="${oddName}"]//failure)`)).toBe("2");
    });
  });

  describeWith("chromium", "in a browser", () => {
    const open = sharedBrowser();
    it("leads from the matrix to each cluster's own charts", async () => {
      const { page, complaints } = await open(whole.files.html);
      expect(await page.locator(".matrix .mark.block").count()).toBe(6);
      expect(await page.locator(".bar:visible").count()).toBe(0);
      await page.getByRole("link", { name: oddName }).click();
      await page.locator("details[open]").waitFor();
      await page.locator("details[open] summary", { hasText: /^Disk$/ }).click();
      expect([await page.locator(".bar:visible").count(), complaints]).toEqual([6, []]);
    });
  });

  it("gives each context the target of the config file, unless a flag names one", async () => {
    const config = save("fleet.yaml", { targets: [{ contexts: ["prod-b", "prdo-c"], to: "4.19.3" }] });
    const flags = ["--contexts", "prod-?", "--only", "operators", "--config", config, "-o", "prometheus"];
    const targetsIn = ({ stdout }) => stdout.match(/(?<=target=")[^"]*/g);
    const filed = await preflight(flags);
    expect([targetsIn(filed), filed.stderr]).toEqual([["4.18.10", "4.19.3"], expect.stringContaining('"prdo-c"')]);
    expect(targetsIn(await preflight([...flags, "--to", "4.18.10"]))).toEqual(["4.18.10", "4.18.10"]);
  });

  it("keeps a cluster that could not be judged in its metrics", async () => {
    const { stdout } = await preflight(["--contexts", "prod-a,expired", "--only", "operators", "-o", "prometheus"]);
    expect(stdout.match(/(?<=^upgrade_preflight_judged).*/gm)).toEqual([
      '{cluster="prod-a"} 1',
      '{cluster="expired"} 0',
    ]);
  });

  it("matches globs, names each context in its command, and ignores the context's namespace", async () => {
    const waivers = ["disk/no-room", "drains/budget-allows-none"].flatMap((code) => ["--waive", code]);
    const flags = ["--contexts", "prod-?,*/kube:*,prod-a", ...waivers];
    const { code, verdict, clusters, shared } = await judge(flags);
    expect([code, verdict, clusters.map(({ context }) => context)]).toEqual([
      0,
      "ready",
      ["prod-a", "prod-b", oddName],
    ]);
    expect(shared.map(({ severity }) => severity)).not.toContain("blocker");
    for (const { context, report } of clusters) {
      expect(report.upgradeCommand).toEqual(["oc", "adm", "upgrade", "--context", context, "--to", "4.18.10"]);
      expect(report.narrowed).toBeUndefined();
    }
  });

  it.each([
    [[], 3],
    [["--allow-unknown", "operators"], 3],
    [["--fail-on", "never"], 0],
  ])("counts a dead cluster as incomplete, and with %j exits %i", async (flags, code) => {
    const fleet = await judge(["--contexts", "prod-a,expired", "--only", "operators", ...flags]);
    expect([fleet.code, fleet.verdict, fleet.clusters[0].verdict]).toEqual([code, "incomplete", "ready"]);
  });

  it.each([
    [["--contexts", "prod-a,stage-*"], 'no context that matches "stage-*"'],
    [["--all-contexts", "--only", "disc"], 'no check "disc"'],
    [["--all-contexts", "--registry-config", "missing.json"], "Cannot read --registry-config"],
  ])("%j is the run's fault, and no cluster's", async (flags, cause) => {
    const { code, stdout, stderr } = await preflight(flags);
    expect([code, stdout]).toEqual([1, ""]);
    expect(stderr).toContain(cause);
  });

  it("compares each cluster with its own baseline, also when it is judged alone", async () => {
    const before = structuredClone(whole.document);
    before.clusters[4].report.checks.find(({ id }) => id === "drains").findings = [];
    const flags = ["--baseline", save("before.json", before), "--only", "drains,disk", "-n", "shop"];
    const markIn = ({ checks }) => checks.flatMap(({ findings }) => findings.map((one) => one.sinceBaseline));
    const { clusters } = await judge(["--contexts", "prod-*", ...flags]);
    expect(clusters.map(({ report }) => markIn(report))).toEqual([["unchanged"], ["new"]]);
    expect(markIn(await judge(["--context", "prod-b", ...flags]))).toEqual(["new"]);
  });

  it("gives up on a cluster that hangs, but not on one where a single request does", async () => {
    const silent = await startSilentServer();
    onTestFinished(silent.stop);
    const afterDiscovery = await proxied((url) => (url === "/apis" ? undefined : "stall"));
    let stalls = 0;
    const once = await proxied((url) => (url.includes("/clusteroperators") && stalls++ === 0 ? "stall" : undefined));
    const file = fleetKubeconfig(live, {
      a: { server: silent.url },
      b: { server: afterDiscovery.url },
      c: { server: once.url },
    });
    const { clusters } = await judge(["--all-contexts", "--only", "operators", "--request-timeout", "2s"], file);
    const hung = expect.stringContaining("no answer within 1.8 s");
    expect(clusters.map(({ error, verdict }) => error ?? verdict)).toEqual([hung, hung, "ready"]);
    expect(stalls).toBe(2);
  });

  it("reads no more clusters at once than it is allowed", async () => {
    let [reading, most] = [0, 0];
    const { url: server } = await proxied(async (url) => {
      if (url !== "/apis") return;
      most = Math.max(most, ++reading);
      await sleep(400);
      reading--;
    });
    const file = fleetKubeconfig(live, { a: { server }, b: { server }, c: { server }, d: { server } });
    const { code } = await judge(["--all-contexts", "--only", "operators", "--concurrency", "2"], file);
    expect([code, most]).toEqual([0, 2]);
  });

  function loggingInWith(script) {
    const credential = JSON.stringify({ kind: "ExecCredential", status: { token: live.token("preflight") } });
    const command = save("login", `#!/bin/sh\n${script}\necho '${credential}'\n`);
    chmodSync(command, 0o755);
    return { user: { exec: { apiVersion: "client.authentication.k8s.io/v1", command } } };
  }

  it("lends a terminal to one credential plugin at a time", async () => {
    const log = path.join(scratch(), "log");
    const member = loggingInWith(`echo in >> ${log}; read -r answer; sleep 0.2; echo "$answer" >> ${log}`);
    const KUBECONFIG = fleetKubeconfig(live, { a: member, b: member, c: member });
    const command = `stty cols 80; ${process.execPath} ${entry} --all-contexts --only operators`;
    const { code, stdout } = await run("script", ["-qec", command, "/dev/null"], {
      env: { KUBECONFIG },
      input: "1\n2\n3\n",
    });
    expect([code, readFileSync(log, "utf8").trim().split("\n")]).toEqual([0, ["in", "1", "in", "2", "in", "3"]]);
    expect(stdout.match(/Logging in to \w/g).map((line) => line.at(-1))).toEqual(["a", "b", "c"]);
  });

  it("does not wait for a credential plugin that nobody can answer", async () => {
    const file = fleetKubeconfig(live, { a: loggingInWith("exec sleep 600"), b: loggingInWith("") });
    const { clusters } = await judge(["--all-contexts", "--only", "operators", "--request-timeout", "2s"], file);
    expect(clusters.map(({ error }) => error)).toEqual([expect.stringContaining("no answer within 2 s"), null]);
  });
});
