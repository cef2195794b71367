// A pause belongs to the tool, not to a process, and a person always has the last word.
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { underPressure } from "../fixtures/mid-upgrade.ts";
import { object } from "../fixtures/objects.ts";
import { pausedNote, sharedLabs } from "../fixtures/watched-lab.ts";
import { startFaultProxy } from "./fault-proxy.ts";
import { describeLab } from "./lab.ts";

const guarding = ["--auto-pause", "--grace", "1s"];
/** Several holding times. */
const quietMs = 3000;
const cause = "worker disk-pressure worker-0";

const mend = (lab) => lab.setCondition(lab.cluster.node("worker-0"), "DiskPressure", "False");
const patchPool = (lab, patch) => lab.patch(lab.cluster.pool("worker"), patch);

/** A guard each of whose real writes first goes to `onWrite`, with its number. */
async function interceptedGuard(lab, onWrite) {
  let writes = 0;
  const proxy = await startFaultProxy(lab, (url, method) =>
    method === "PATCH" && !url.includes("dryRun") ? onWrite(++writes) : undefined,
  );
  lab.onStop(proxy.stop);
  return lab.watch(guarding, lab.kubeconfig("preflight", { cluster: { server: proxy.url } }));
}

describeLab("the guard's pause", () => {
  const labWith = sharedLabs(3);

  async function paused(context) {
    const lab = await labWith(context, underPressure());
    const watcher = lab.watch(guarding);
    await watcher.sees("paused");
    return { lab, watcher };
  }

  async function expectQuietSuccessor(lab, watcher) {
    await watcher.stop();
    const successor = lab.watch(guarding);
    await successor.sees("started");
    await sleep(quietMs);
    expect(successor.all("paused", "resumed", "would-pause")).toEqual([]);
    return successor;
  }

  it.concurrent("survives kill -9 before, in and after each write", async (context) => {
    const lab = await labWith(context, underPressure());
    async function killedInWrite(fault) {
      const watcher = await interceptedGuard(lab, () => watcher.stop().then(() => fault));
      await watcher.ends();
      return watcher;
    }
    await killedInWrite("reset");
    expect(await lab.pauseHistory()).toEqual([]);
    await killedInWrite("unanswered");
    await lab.waitFor("the pause to land", async () => (await lab.pool()).spec.paused);

    const holder = lab.watch(guarding);
    expect(await holder.sees("paused")).toMatchObject({ adopted: true, hazard: "disk-pressure", node: "worker-0" });
    await holder.stop();
    await mend(lab);
    await killedInWrite("reset");
    expect(await lab.pauseHistory()).toEqual(["paused+note"]);

    const last = lab.watch(guarding);
    await last.sees("resumed");
    expect(last.actions()).toEqual([`paused ${cause}`, `resumed ${cause}`]);
    expect(await lab.pauseHistory()).toEqual(["paused+note", "running"]);
  });

  it.concurrent("is written once by two guards that decide at the same moment", async (context) => {
    const lab = await labWith(context, underPressure());
    let arrived = 0;
    const together = async (write) => {
      if (write > 1) return;
      arrived++;
      await lab.waitFor("both writes", () => arrived === 2);
    };
    const guards = [await interceptedGuard(lab, together), await interceptedGuard(lab, together)];
    const pauses = await Promise.all(guards.map((guard) => guard.sees("paused")));
    expect(pauses.map(({ adopted }) => adopted).sort()).toEqual([false, true]);
    await mend(lab);
    await Promise.all(guards.map((guard) => guard.sees("resumed")));
    for (const guard of guards) expect(guard.actions()).toEqual([`paused ${cause}`, `resumed ${cause}`]);
    expect(await lab.pauseHistory()).toEqual(["paused+note", "running"]);
  });

  it.concurrent("gets past a conflict, an error and a lost reply, and tells of a node that slipped", async (context) => {
    const lab = await labWith(context, underPressure());
    const watcher = await interceptedGuard(lab, async (write) => {
      if (write === 1) await patchPool(lab, { spec: { maxUnavailable: 2 } });
      if (write === 3) await lab.apply(lab.cluster.advance("worker-1", "draining"));
      return { 2: 500, 3: "unanswered" }[write];
    });
    expect(await watcher.sees("paused")).toMatchObject({ adopted: false });
    expect((await watcher.finds("watch/node-slipped-through")).objects[0].name).toBe("worker-1");
    expect(lab.requests().map(({ responseStatus }) => responseStatus?.code)).toContain(409);
    expect((await lab.pool()).spec).toMatchObject({ paused: true, maxUnavailable: 2 });
    expect(await lab.pauseHistory()).toEqual(["paused+note"]);
  });

  it.concurrent("does not claim or lift a pause that a person wrote a moment earlier", async (context) => {
    const lab = await labWith(context, underPressure());
    const watcher = await interceptedGuard(lab, async () => void (await patchPool(lab, { spec: { paused: true } })));
    await watcher.sees("progress", ({ pools }) => pools.some(({ pausedBy }) => pausedBy === "other"));
    await mend(lab);
    await sleep(quietMs);
    expect(watcher.actions()).toEqual([]);
    expect(await lab.preflight(["resume", "worker"])).toMatchObject({ code: 1 });
    expect(await lab.pauseHistory()).toEqual(["paused"]);
  });

  it.concurrent("goes on watching when it may not write, and pauses once it may", async (context) => {
    const cluster = underPressure();
    const rbac = (kind, fields) => object("rbac.authorization.k8s.io/v1", kind, "watcher", fields);
    const role = (...verbs) => rbac("ClusterRole", { rules: [{ apiGroups: ["*"], resources: ["*"], verbs }] });
    const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "watcher" };
    cluster.add(role("get", "list", "watch"));
    cluster.add(rbac("ClusterRoleBinding", { roleRef, subjects: [{ kind: "User", name: "user-a" }] }));
    const lab = await labWith(context, cluster);
    const watcher = lab.watch(guarding, lab.kubeconfig("user-a"));
    expect(await watcher.sees("started")).toMatchObject({ protectedPools: [] });
    await watcher.finds("watch/cannot-pause");
    await watcher.sees("would-pause");
    const isDenial = ({ verb, requestURI, responseStatus }) =>
      verb === "patch" && !requestURI.includes("dryRun") && responseStatus?.code === 403;
    await lab.waitFor("a denied write", () => lab.auditEvents("user-a").some(isDenial));
    expect(await lab.pauseHistory()).toEqual([]);

    await lab.apply(role("get", "list", "watch", "patch"));
    await watcher.sees("paused");
    await watcher.sees("cleared", ({ finding }) => finding.code === "watch/cannot-pause");
    expect(await lab.pauseHistory()).toEqual(["paused+note"]);
  });

  it.concurrent.for([
    ["leaves the annotation", {}],
    ["removes the annotation", { annotations: { [pausedNote]: null } }],
  ])("is overridden, across a restart too, by a person who unpauses and %s", async ([, metadata], context) => {
    const { lab, watcher } = await paused(context);
    await patchPool(lab, { metadata, spec: { paused: false } });
    await watcher.sees("overridden");
    await lab.waitFor("the pool to record it", async () =>
      JSON.stringify((await lab.pool()).metadata.annotations).includes("disk-pressure"),
    );
    expect(watcher.actions()).toEqual([`paused ${cause}`, `overridden ${cause}`]);
    const successor = await expectQuietSuccessor(lab, watcher);

    await lab.setCondition(lab.cluster.node("worker-0"), "Ready", "False");
    expect(await successor.sees("paused")).toMatchObject({ hazard: "not-ready", adopted: false });
  });

  it.concurrent("is taken over by removing the annotation", async (context) => {
    const { lab, watcher } = await paused(context);
    await patchPool(lab, { metadata: { annotations: { [pausedNote]: null } } });
    expect((await watcher.sees("overridden")).message).toContain("taken over");
    await mend(lab);
    await sleep(quietMs);
    expect(await watcher.stop("SIGINT")).toMatchObject({ code: 130, heldPools: [] });
    expect(await lab.pauseHistory()).toEqual(["paused+note", "paused"]);
  });

  it.concurrent("is not its own once a person has paused anew, although the annotation is there", async (context) => {
    const { lab, watcher } = await paused(context);
    await watcher.stop();
    for (const value of [false, true]) await patchPool(lab, { spec: { paused: value } });
    await mend(lab);
    const successor = await expectQuietSuccessor(lab, watcher);
    expect(await successor.sees("started")).toMatchObject({ excusedPools: ["worker"] });
    expect((await lab.preflight(["resume"])).stdout).toContain("holds no pool");
    expect((await lab.pool()).spec.paused).toBe(true);
  });

  it.concurrent("stays after exit 4, shows in the preflight, and is lifted by the printed command", async (context) => {
    const { lab, watcher } = await paused(context);
    const end = await watcher.stop("SIGTERM");
    expect(end).toMatchObject({ code: 4, exitCode: 4, result: "interrupted", heldPools: ["worker"] });
    const timedOut = lab.watch(["--timeout", "12s"]);
    const { checks } = await lab.judge(["--only", "pools"]);
    expect(checks.flatMap(({ findings }) => findings.map(({ code }) => code))).toContain("pools/left-paused");
    expect(await timedOut.ends()).toMatchObject({ code: 4, result: "timed-out" });

    expect(await lab.preflight(end.resumeCommand.slice(2))).toMatchObject({
      code: 0,
      stdout: "Resumed the worker pool.\n",
    });
    await expectQuietSuccessor(lab, watcher);
    expect(await lab.pauseHistory()).toEqual(["paused+note", "running"]);
  });
});
