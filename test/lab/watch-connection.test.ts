// What an upgrade does to the watch's connection.
import { copyFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { dated } from "../bench/faults/faults.ts";
import { midUpgrade, underPressure } from "../fixtures/mid-upgrade.ts";
import { object } from "../fixtures/objects.ts";
import { beforeUpgrade } from "../fixtures/upgrade.ts";
import { sharedLabs } from "../fixtures/watched-lab.ts";
import { startFaultProxy } from "./fault-proxy.ts";
import { describeLab } from "./lab.ts";
import { startRelay } from "./relay.ts";

const guarding = ["--auto-pause", "--grace", "1s"];

const press = (lab, status = "True") => lab.setCondition(lab.cluster.node("worker-0"), "DiskPressure", status);

async function watchThrough(lab, starting, args) {
  const { url, stop, ...controls } = await starting;
  lab.onStop(stop);
  return { ...controls, watcher: lab.watch(args, lab.kubeconfig("preflight", { cluster: { server: url } })) };
}

/** An administrator's account, and a kubeconfig that holds a token of it. */
async function logIn(lab, name, seconds) {
  const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "cluster-admin" };
  const subjects = [{ kind: "ServiceAccount", namespace: "default", name }];
  await lab.apply(object("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", name, { roleRef, subjects }));
  return lab.kubeconfig("user-a", { user: { token: await lab.serviceAccountToken("default", name, seconds) } });
}

describeLab("the watch's connection", () => {
  const labWith = sharedLabs(3);

  it.concurrent("notices connections that died in silence", async (context) => {
    const lab = await labWith(context, midUpgrade());
    const { watcher, silence } = await watchThrough(lab, startRelay(lab.server), guarding);
    await watcher.sees("started");
    silence();
    await press(lab);
    await watcher.sees("paused");
    expect(watcher.all("disconnected", "reconnected", "paused").map(({ type }) => type)).toEqual([
      "disconnected",
      "reconnected",
      "paused",
    ]);
  });

  it.concurrent("takes no reboot for overdue because a load balancer's clock is ahead", async (context) => {
    const cluster = midUpgrade();
    cluster.advance("worker-1", "rebooting");
    const lab = await labWith(context, cluster);
    const { watcher } = await watchThrough(
      lab,
      startFaultProxy(lab, () => dated(3 * 3_600_000)),
      guarding,
    );
    const { time } = await watcher.sees("started");
    await sleep(3000);
    expect(await watcher.stop("SIGTERM")).toMatchObject({ code: 143, actions: [] });
    expect(Date.parse(time)).toBeLessThanOrEqual(Date.now());
  });

  it.concurrent("lists again after 410 Gone, and misses neither a change nor a deletion", async (context) => {
    const lab = await labWith(context, midUpgrade());
    const args = [...guarding, "--reboot-allowance", "1s"];
    const { watcher, cut, mend } = await watchThrough(lab, startRelay(lab.server), args);
    await watcher.sees("started");
    cut();
    expect(await watcher.finds("watch/blind")).toMatchObject({ severity: "blocker" });
    await press(lab);
    await lab.remove(lab.cluster.node("worker-2"));
    // A new server has no history from before its start.
    await lab.restartApiServer();
    mend();
    await watcher.sees("paused");
    await watcher.sees("cleared", ({ finding }) => finding.code === "watch/blind");
    expect(watcher.all("progress").at(-1).pools).toContainEqual(expect.objectContaining({ name: "worker", total: 2 }));
    const lists = lab.requests().filter(({ verb, objectRef }) => verb === "list" && objectRef.resource === "nodes");
    expect(lists).toHaveLength(2);
  });

  it.concurrent("neither pauses nor resumes while one watch is broken, and then counts anew", async (context) => {
    const lab = await labWith(context, underPressure());
    let isBroken = false;
    const proxy = startFaultProxy(lab, (url) => (isBroken && url.startsWith("/api/v1/nodes?") ? 500 : undefined));
    const { watcher, dropConnections } = await watchThrough(lab, proxy, ["--auto-pause", "--grace", "4s"]);
    async function blindSpell() {
      const outages = watcher.all("disconnected").length;
      isBroken = true;
      dropConnections();
      await Promise.all([sleep(5000), watcher.until("an outage", () => watcher.all("disconnected").length > outages)]);
      isBroken = false;
      return Date.now();
    }
    await watcher.sees("started");
    let mendedAt = await blindSpell();
    expect(Date.parse((await watcher.sees("paused")).time) - mendedAt).toBeGreaterThanOrEqual(4000);
    await press(lab, "False");
    await sleep(500);
    mendedAt = await blindSpell();
    expect(Date.parse((await watcher.sees("resumed")).time) - mendedAt).toBeGreaterThanOrEqual(4000);
  });

  it.concurrent("still knows a hosted cluster while the watch of its Infrastructure is broken", async (context) => {
    const lab = await labWith(context, beforeUpgrade({ shape: "hosted" }));
    let isBroken = false;
    const proxy = startFaultProxy(lab, (url) => (isBroken && url.includes("/infrastructures?") ? 500 : undefined));
    const { watcher, dropConnections } = await watchThrough(lab, proxy, guarding);
    await watcher.sees("started");
    isBroken = true;
    dropConnections();
    await press(lab);
    await watcher.finds("nodes/disk-pressure");
    await sleep(2000);
    expect(watcher.alarms().join()).not.toContain("quorum");
  });

  it.concurrent("takes a renewed token from the kubeconfig after a 401", async (context) => {
    const lab = await labWith(context, midUpgrade());
    const kubeconfig = await logIn(lab, "first", 86_400);
    const watcher = lab.watch(guarding, kubeconfig);
    await watcher.sees("started");
    await lab.remove(object("v1", "ServiceAccount", "default/first"));
    await watcher.sees("disconnected", ({ reason }) => /rejected|401/.test(reason));
    await press(lab);
    copyFileSync(await logIn(lab, "second", 86_400), kubeconfig);
    await watcher.sees("reconnected");
    await watcher.sees("paused");
    expect(watcher.alarms().join()).not.toContain("credentials-expire");
  });

  it.concurrent("warns at the start of a token that expires before the likely end", async (context) => {
    const lab = await labWith(context, midUpgrade());
    const watcher = lab.watch([], await logIn(lab, "brief", 600));
    expect(await watcher.finds("watch/credentials-expire")).toMatchObject({ severity: "warning" });
  });

  it.concurrent("waits at its start for a server that answers before it is ready", async (context) => {
    const lab = await labWith(context, underPressure());
    let isReady = false;
    // Until it has read its roles, such a server refuses everyone.
    const proxy = startFaultProxy(lab, (url) => (isReady ? undefined : url === "/readyz" ? 500 : 403));
    const { watcher } = await watchThrough(lab, proxy, guarding);
    await watcher.sees("disconnected");
    isReady = true;
    await watcher.sees("paused");
    expect(watcher.all("started")).toMatchObject([{ protectedPools: ["worker"] }]);
  });
});
