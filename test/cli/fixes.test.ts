import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { fixListSchema } from "../../src/report/fixes.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { plugin, save, saveCluster, scratch } from "../fixtures/plugin.ts";

const run = (cluster, ...flags) => plugin(["fixes", "--from", saveCluster(cluster), "--skip", "payload", ...flags]);

async function fixes(cluster, ...flags) {
  const { code, stdout } = await run(cluster, "-o", "json", ...flags);
  return { code, ...fixListSchema.parse(JSON.parse(stdout)) };
}

function withDatabase() {
  const cluster = new Cluster();
  cluster.addApp("shop/db", ["worker-0"], { budget: { minAvailable: 1 } });
  return cluster;
}

it("has nothing to do on a healthy cluster", async () => {
  expect(await fixes(new Cluster())).toMatchObject({ code: 0, verdictAfter: "ready", fixes: [], left: [] });
  expect((await run(new Cluster())).stdout).toContain("READY: nothing to fix");
});

it("uses a fix that costs downtime only if that is accepted", async () => {
  const id = "drains/budget-allows-none:PodDisruptionBudget/shop/db";
  expect(await fixes(withDatabase())).toMatchObject({ code: 2, verdictAfter: "blocked", fixes: [], left: [{ id }] });
  expect((await run(withDatabase())).stdout).toContain("With --accept downtime, 1 more would be fixed.");
  expect(await fixes(withDatabase(), "--accept", "downtime")).toMatchObject({
    code: 0,
    verdict: "blocked",
    verdictAfter: "ready",
    fixes: [{ risk: "downtime", rehearsed: true, findings: [id] }],
    left: [],
  });
});

it("also clears the stall that awaits a paused pool", async () => {
  const cluster = withDatabase();
  cluster.pool("worker").spec.paused = true;
  const flags = ["--only", "drains"];
  const waiting = await plugin(["fixes", "--from", saveCluster(cluster), "-o", "json", ...flags]);
  expect(JSON.parse(waiting.stdout)).toMatchObject({ verdictAfter: "ready", mayStall: [{ severity: "warning" }] });
  expect(await fixes(cluster, "--accept", "downtime")).toMatchObject({ fixes: [{ rehearsed: true }], mayStall: [] });
});

it("names a finalizer that may hold a drain, and changes nothing for it", async () => {
  const cluster = new Cluster();
  cluster.addApp("shop/web", ["worker-0"]).pods[0].metadata.finalizers = ["example.invalid/keep"];
  expect(await fixes(cluster, "--accept", "downtime")).toMatchObject({
    fixes: [],
    mayStall: [{ code: "drains/custom-finalizer" }],
  });
});

it("is never ready on what was not read", async () => {
  const cluster = withDatabase();
  cluster.kubelets = {};
  expect(await fixes(cluster, "--accept", "downtime")).toMatchObject({
    code: 3,
    verdictAfter: "incomplete",
    unknown: [{ id: "disk" }],
  });
});

it("writes the fixes that are left only as comments", async () => {
  const dir = path.join(scratch(), "new");
  await run(withDatabase(), "--dir", dir);
  const mentions = readFileSync(path.join(dir, "fix.sh"), "utf8").match(/^.*oc -n shop.*$/gm);
  expect(mentions?.length).toBeGreaterThan(0);
  expect(mentions?.filter((line) => !line.startsWith("#"))).toEqual([]);
});

it("keeps an undo.sh that exists, unless told to overwrite it", async () => {
  const undo = save("undo.sh", "the way back");
  const flags = ["--accept", "downtime", "--dir", path.dirname(undo)];
  expect(await run(withDatabase(), ...flags)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--overwrite"),
  });
  expect([readFileSync(undo, "utf8"), existsSync(undo.replace("undo", "fix"))]).toEqual(["the way back", false]);
  expect((await run(withDatabase(), ...flags, "--overwrite")).code).toBe(0);
  expect(readFileSync(undo, "utf8")).toContain('{"spec":{"minAvailable":1}}');
});

it.each([
  [["-n", "shop"], "does not go with fixes"],
  [["--namespace-selector", "team=a"], "does not go with fixes"],
  [["--accept", "manual"], "downtime"],
  [["--overwrite"], "goes with --dir"],
])("refuses %j", async (flags, message) => {
  expect(await run(new Cluster(), ...flags)).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
});
