// Healthy upgrades, from the request to exit 0. Nothing in them may raise an alarm.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { checks } from "../../checks/index.ts";
import { verifyInputs } from "../../checks/verify/index.ts";
import { apiPath } from "../../src/cluster/resource.ts";
import { resources } from "../../src/cluster/snapshot.ts";
import { watchedInputs } from "../../src/watch/guard/inputs.ts";
import { topologies } from "../fixtures/cluster.ts";
import { beforeUpgrade, budgetFor, expectFinished, gate, startStandIns, workload } from "../fixtures/upgrade.ts";
import { sharedLabs } from "../fixtures/watched-lab.ts";
import { describeLab } from "./lab.ts";
import { osdOn, startRook } from "./stand-ins/rook.ts";

const grace = ["--grace", "3s"];
/** Longer than a finding or a hazard has to last, so that a false one would show. */
const dwellMs = 4000;

function withWorkloads(cluster) {
  const tolerations = [{ key: "node-role.kubernetes.io/master", operator: "Exists" }];
  cluster.add(workload("Deployment", "shop/web", { replicas: 2 }, { tolerations }));
  cluster.add(budgetFor("shop/web", { maxUnavailable: 1 }), workload("DaemonSet", "shop/agent", {}, { tolerations }));
  return cluster;
}

async function outage(lab, watcher) {
  await lab.restartApiServer(() => watcher.sees("disconnected"));
  await watcher.sees("reconnected");
}

/** A watch cache that starts after a list has no history back to it, and so forces a second list. */
async function fillWatchCaches(lab) {
  for (const resource of Object.values(resources)) {
    const path = `${apiPath({ ...resource, name: undefined })}?resourceVersion=0`;
    await lab.waitFor(`the cache of ${path}`, async () => [200, 404].includes((await lab.request("GET", path)).status));
  }
}

describeLab("--watch on a healthy upgrade", () => {
  const labWith = sharedLabs(4, { controllers: true });

  it.concurrent.for(topologies)("stays quiet on a %s cluster, through an API restart", async (shape, context) => {
    const lab = await labWith(context, withWorkloads(beforeUpgrade({ shape })));
    const restarted = gate();
    const hosted = shape === "hosted";
    const upgrade = await startStandIns(lab, {
      async onStage(stage) {
        if (stage !== "network") return;
        await watcher.sees("progress", ({ phase }) => phase === "operators");
        await (hosted ? restarted.opened : sleep(dwellMs));
      },
      onNodeBack: () => restarted.opened,
    });
    const watcher = lab.watch(["--auto-pause", ...grace]);
    expect(await watcher.sees("started")).toMatchObject({
      target: null,
      protectedPools: shape === "standard" ? ["worker"] : [],
    });
    await upgrade.request();
    await watcher.sees("progress", ({ phase, nodes }) =>
      hosted ? phase === "operators" : nodes.some(({ pool, step }) => pool !== "worker" && step === "rebooting"),
    );
    await outage(lab, watcher);
    await sleep(dwellMs);
    restarted.open();

    const end = await expectFinished(lab, watcher);
    expect(watcher.alarms()).toEqual([]);
    expect(watcher.actions()).toEqual([]);
    expect(end.phases.map(({ phase }) => phase)).toEqual(
      expect.arrayContaining(["waiting", "operators", ...(hosted ? [] : ["nodes"]), "settling"]),
    );
    const writes = lab.requests().filter(({ verb }) => !["get", "list", "watch"].includes(verb));
    expect(writes.filter(({ requestURI }) => !requestURI.includes("dryRun=All"))).toEqual([]);
  });

  it.concurrent("starts while a single node is down", async (context) => {
    const lab = await labWith(context, beforeUpgrade({ shape: "single-node" }));
    const back = gate();
    const upgrade = await startStandIns(lab, { onNodeBack: () => back.opened });
    await upgrade.request();
    await upgrade.reaches("down", "master-0");
    let watcher;
    await lab.restartApiServer(() => {
      watcher = lab.watch(["--auto-pause", ...grace]);
      return watcher.sees("disconnected");
    });
    expect(await watcher.sees("started")).toMatchObject({ target: { version: "4.18.10" }, protectedPools: [] });
    expect((await watcher.sees("progress")).pools).toMatchObject([{ name: "master", done: 0, total: 1 }]);
    back.open();
    await expectFinished(lab, watcher);
    expect(watcher.all("finding")).toEqual([]);
  });

  it.concurrent("bears slow drains and slow pods, only reads, and lists each kind once", async (context) => {
    const lab = await labWith(context, withWorkloads(beforeUpgrade()));
    const upgrade = await startStandIns(lab, {
      onStage: (stage) => ["requested", "machine-config"].includes(stage) && sleep(dwellMs),
      kubelets: { startMs: dwellMs + 1000 },
    });
    await fillWatchCaches(lab);
    const startedAt = Date.now();
    const watcher = lab.watch(["--to", "4.18.10", ...grace]);
    await watcher.sees("started");
    await upgrade.request();
    await expectFinished(lab, watcher);
    expect(watcher.alarms()).toEqual([]);
    expect(watcher.actions()).toEqual([]);

    const requests = lab.requests();
    expect(new Set(requests.map(({ verb }) => verb))).toEqual(new Set(["get", "list", "watch"]));
    // With a 429 the server itself asks for the request again.
    const lists = requests.filter(({ verb, responseStatus }) => verb === "list" && responseStatus?.code !== 429);
    // What only the comparison with the start reads is listed then, and once more at the end.
    const watched = watchedInputs(checks);
    const unwatched = [...verifyInputs()].filter((id) => resources[id] && !watched.has(id));
    const uris = lists.map(({ requestURI }) => requestURI);
    for (const id of unwatched) {
      const last = uris.findLastIndex((uri) => uri.startsWith(`${apiPath(resources[id])}?`));
      if (last >= 0) uris.splice(last, 1);
    }
    const isAbsent = (uri) => lists.some((list) => list.requestURI === uri && list.responseStatus?.code === 404);
    const served = uris.filter((uri) => !isAbsent(uri));
    expect(served).toContain("/api/v1/nodes?limit=500");
    expect(served).toEqual([...new Set(served)]);
    // A kind that the cluster lacks may come with the upgrade, so it is asked for again every 30 s.
    const mostTries = 1 + Math.floor((Date.now() - startedAt) / 30_000);
    expect(uris.filter((uri) => uris.filter((other) => other === uri).length > mostTries)).toEqual([]);
  });

  it.concurrent("waits for budgets that close after each node, as Rook's do", async (context) => {
    const cluster = beforeUpgrade();
    const hosts = ["worker-0", "worker-1", "worker-2"];
    cluster.add(...hosts.map(osdOn), workload("Deployment", "openshift-storage/rook-ceph-operator", { replicas: 1 }));
    const lab = await labWith(context, cluster);
    const upgrade = await startStandIns(lab);
    startRook(lab.view, hosts, dwellMs + 1000);
    await lab.waitFor("Rook's budget", () => lab.view.budgets.named("rook-ceph-osd")?.status.disruptionsAllowed);
    const watcher = lab.watch(["--auto-pause", ...grace]);
    await watcher.sees("started");
    await upgrade.request();
    await expectFinished(lab, watcher);
    expect(new Set(upgrade.nodesAt("refused", "worker"))).toEqual(new Set(["worker-1", "worker-2"]));
    expect(watcher.alarms()).toEqual([]);
    expect(watcher.actions()).toEqual([]);
  });
});
