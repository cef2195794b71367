// The config file, waivers and --notify, through the built plugin and the real oc.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, it } from "vitest";
import { stringify } from "yaml";
import { resultIn } from "../fixtures/judge.ts";
import { clusterOffering } from "../fixtures/live.ts";
import { underPressure } from "../fixtures/mid-upgrade.ts";
import { digestOf } from "../fixtures/objects.ts";
import { contents } from "../fixtures/payload.ts";
import { save } from "../fixtures/plugin.ts";
import { signed } from "../fixtures/release-key.ts";
import { sharedLabs } from "../fixtures/watched-lab.ts";
import { describeLab } from "./lab.ts";
import { freePort, listen } from "./ports.ts";
import { startRegistry } from "./registry.ts";

const secret = "T0001/B0002/hush-hush";

/** `answer` may leave a request hanging. */
async function startReceiver(lab, answer = (response) => response.end("ok")) {
  const messages = [];
  const server = createServer(async (request, response) => {
    messages.push({ path: request.url, type: request.headers["content-type"], ...JSON.parse(await text(request)) });
    answer(response);
  });
  const url = `http://127.0.0.1:${await listen(server)}/services/${secret}`;
  lab.onStop(() => server.close().closeAllConnections());
  return { url, messages, told: () => messages.flatMap(({ events }) => events.map(({ type }) => type)) };
}

const configured = (lab, config) => ["--config", save("preflight.yaml", stringify(config), lab.dir)];

describeLab("a team's policy", () => {
  const labWith = sharedLabs(2);
  let registry;
  let release;
  beforeAll(async () => {
    registry = await startRegistry();
    release = await registry.pushRelease("ocp/release", contents, "ocp/art");
  });
  afterAll(() => registry?.stop());
  const offering = () => clusterOffering(release, [registry]);

  it.concurrent("accepts only what is waived, in commands that the real oc takes", async (context) => {
    const cluster = offering();
    const risks = ["Slow", "Loud"].map((name) => ({
      name,
      message: `It is ${name}.`,
      url: `https://risks.invalid/${name}`,
      matchingRules: [{ type: "Always" }],
    }));
    const offer = { release: cluster.version.status.availableUpdates.pop(), risks, status: {} };
    cluster.set(offer, "Recommended", "False", { reason: "MultipleReasons", message: "Two risks" });
    cluster.version.status.conditionalUpdates = [{ release: offer.release, risks, ...offer.status }];
    for (const type of ["Failing", "Invalid", "Progressing"]) cluster.set(cluster.version, type, "True");
    const lab = await labWith(context, cluster);
    const conditions = ["failing", "invalid", "already-updating"].map((code) => `cluster-version/${code}`);
    const judge = (target, ...waived) => lab.judge([...target, "--waive", waived.join()]);

    const partly = await judge(["--to", "4.18.10"], "update-path/risk:ClusterVersion/version:Slow", ...conditions);
    expect(partly).toMatchObject({ code: 2, upgradeCommand: null });

    const accepting = ["--allow-not-recommended", "--allow-upgrade-with-warnings"];
    for (const target of [
      ["--to", "4.18.10"],
      ["--to-image", release.image],
    ]) {
      const { code, upgradeCommand } = await judge(target, "update-path/risk", ...conditions);
      expect([code, upgradeCommand]).toEqual([0, ["oc", "adm", "upgrade", ...target, ...accepting]]);
      for (const flag of accepting)
        expect((await lab.oc(upgradeCommand.slice(1).filter((word) => word !== flag))).code).toBe(1);
      expect((await lab.oc(upgradeCommand.slice(1))).stdout).toContain("Requested update to");
      await lab.patch(cluster.version, { spec: { desiredUpdate: null } });
      const { metadata } = await lab.get(cluster.version);
      await lab.patch(cluster.version, { status: { observedGeneration: metadata.generation } }, "status");
    }
  });

  it.concurrent("leaves the payload unknown when a waived blocker hid its images", async (context) => {
    const cluster = offering();
    const absent = `${registry.host}/ocp/release@${digestOf("absent")}`;
    cluster.version.status.availableUpdates[0].image = absent;
    const lab = await labWith(context, signed(cluster, absent));
    expect(await lab.judge(["--waive", "payload/missing"])).toMatchObject({ code: 3, upgradeCommand: null });

    const barred = offering();
    barred.get("Image", "cluster").spec.registrySources = { blockedRegistries: [`${registry.host}/ocp/art`] };
    await lab.load(barred);
    expect(resultIn(await lab.judge(["--waive", "payload/blocked-by-policy"]), "payload")).toMatchObject({
      status: "unknown",
      gaps: [{ reason: expect.stringContaining("no registry has shown that it has 4 of 5 images") }],
    });
  });

  it.concurrent("guards the named pools at the file's times, and posts what should wake a person", async (context) => {
    const cluster = underPressure();
    cluster.set(cluster.operator("ingress"), "Degraded", "True", { message: "<!channel> @here \u001b[2J" });
    const lab = await labWith(context, cluster);
    const { url, messages, told } = await startReceiver(lab);
    const watcher = lab.watch([
      ...["--auto-pause", "--notify", url, "--waive", "pools/no-capacity"],
      ...configured(lab, {
        guard: { pools: ["worker", "infra"], hazards: { "disk-pressure": { pauseAfter: "1s", resumeAfter: "1s" } } },
      }),
    ]);
    await watcher.sees("paused");
    await lab.setCondition(cluster.node("worker-0"), "DiskPressure", "False");
    await watcher.sees("resumed");
    expect(await watcher.finds("watch/no-such-pool")).toMatchObject({ objects: [{ name: "infra" }] });
    expect(await watcher.stop("SIGTERM")).toMatchObject({ code: 143, stderr: "" });

    expect(told()).toEqual(["finding", "finding", "paused", "resumed", "finished"]);
    expect(messages[0]).toMatchObject({ path: `/services/${secret}`, type: "application/json", cluster: "prod-east" });
    expect(messages[0].text).toContain("&lt;!channel&gt; @\u200bhere \ufffd[2J");
    expect(messages[1].text).toMatch(/^upgrade-preflight on prod-east: Paused the worker pool\. worker-0 /);
    expect(JSON.stringify(watcher.all())).not.toContain(secret);
  });

  it.concurrent("never pauses a pool that the file leaves out, and keeps the file's timeout", async (context) => {
    const cluster = underPressure();
    cluster.addPool("infra");
    const lab = await labWith(context, cluster);
    const watcher = lab.watch(["--auto-pause", ...configured(lab, { guard: { pools: ["infra"], grace: "0s" } })]);
    await watcher.finds("watch/hazard");
    // A later finding shows that the guard has had time to act.
    await lab.patch(cluster.node("worker-2"), { spec: { unschedulable: true } });
    await watcher.finds("nodes/cordoned");
    expect(await watcher.stop("SIGTERM")).toMatchObject({ code: 143, actions: [] });
    expect((await lab.watch(configured(lab, { guard: { timeout: "1ms" } })).ends()).code).toBe(5);
  });

  it.concurrent("pauses while the receiver hangs, and --grace wins over the file", async (context) => {
    const lab = await labWith(context, underPressure());
    const { url, told } = await startReceiver(lab, () => {});
    const config = configured(lab, { guard: { hazards: { "disk-pressure": { pauseAfter: "1h" } } } });
    const watcher = lab.watch(["--auto-pause", "--grace", "1s", "--notify", url, ...config]);
    await watcher.sees("paused");
    expect(told()).not.toContain("paused");
    const { code, stderr } = await watcher.stop("SIGTERM");
    expect([code, stderr]).toEqual([4, expect.stringMatching(/warning: 3 notifications were not delivered/)]);
  });

  it.concurrent("tells of a blind guard, of a blocked run, and of one that could not run", async (context) => {
    const lab = await labWith(context, offering());
    const { url, messages, told } = await startReceiver(lab);
    const env = { UPGRADE_PREFLIGHT_NOTIFY: url };
    expect((await lab.preflight(["--only", "nodes"], { env })).code).toBe(0);
    await lab.patch(lab.cluster.node("worker-1"), { spec: { unschedulable: true } });
    await lab.preflight(["--only", "nodes", "--fail-on", "never"], { env });
    await lab.preflight(["--only", "nodes", "--all-contexts"], { env });
    await lab.preflight(["--token", "wrong"], { env });
    expect(messages.map((message) => message.text)).toEqual([
      expect.stringMatching(/^upgrade-preflight on prod-east: BLOCKED for 4.18.10.\n\[nodes\/cordoned\] worker-1 /),
      expect.stringMatching(/1 of 1 cluster needs a look.\nlab: BLOCKED/),
      expect.stringMatching(/could not run.*rejected the credentials/),
    ]);

    const dead = lab.kubeconfig("preflight", { cluster: { server: `https://127.0.0.1:${await freePort()}` } });
    lab.watch(["--grace", "1s", "--notify", url], dead);
    await lab.waitFor("word of the outage", () => told().includes("disconnected"));
  });

  it.concurrent("never prints the URL, whatever goes wrong with it", async (context) => {
    const lab = await labWith(context, underPressure());
    const { url } = await startReceiver(lab, (response) => response.writeHead(404).end(`no hook ${secret}`));
    for (const [address, code, said] of [
      [url, 2, "(HTTP 404)"],
      [`http://user:hush-hush@127.0.0.1:${await freePort()}/${secret}?key=hush-hush`, 2, "(ECONNREFUSED)"],
      [`hooks.invalid/${secret}`, 1, "is not an http(s) URL"],
    ]) {
      const result = await lab.preflight(["--only", "nodes", "-v", "--notify", address]);
      expect(result).toMatchObject({ code, stderr: expect.stringContaining(said) });
      expect(result.stdout + result.stderr).not.toMatch(/hush-hush|T0001|hooks\.invalid/);
    }
  });
});
