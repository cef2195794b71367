import { existsSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { fixOf, manual } from "../../src/engine/fixes.ts";
import { renderFixScript, renderUndoScript } from "../../src/render/fix-scripts.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { object } from "../fixtures/objects.ts";
import { save } from "../fixtures/plugin.ts";
import { describeLab, startLab } from "./lab.ts";
import { tool } from "./tools.ts";

// The API server takes almost any name for a PDB.
const oddName = "it's $(touch ran) `touch ran`\ntouch ran #";
const budgetNamed = (name) =>
  object("policy/v1", "PodDisruptionBudget", `shop/${name}`, { spec: { maxUnavailable: 0, selector: {} } });
const [db, odd] = ["db", oddName].map(budgetNamed);
const labels = { app: "web" };
const template = { metadata: { labels }, spec: { containers: [{ name: "main", image: "registry.invalid/app:1" }] } };
const web = object("apps/v1", "Deployment", "shop/web", { spec: { selector: { matchLabels: labels }, template } });

const change = ({ kind, metadata: { namespace, name } }, path, seen, wanted) => ({
  object: { kind, namespace, name },
  path,
  seen,
  wanted,
});
const relax = (budget) => [
  change(budget, ["spec", "maxUnavailable"], 0, null),
  change(budget, ["spec", "minAvailable"], null, "0%"),
];
const fixes = [
  relax(db),
  relax(odd),
  [change(web, ["spec", "replicas"], 1, 2)],
  [
    change(web, ["spec", "paused"], false, true),
    change(web, ["metadata", "annotations", "example.com/a.b"], null, "<x>"),
    change(web, ["spec", "template", "spec", "tolerations"], null, [{ operator: "Exists", key: "a" }]),
  ],
].map((changes) => ({ title: `Change ${changes[0].object.name}`, risk: "downtime", changes }));
const { version } = new Cluster();

function scripts(clusterId = version.spec.clusterID) {
  const byHand = fixOf(manual(oddName, ["oc", "-n", "shop", "delete", "pdb", "db", oddName]), []);
  const list = {
    cluster: { name: oddName, version: "4.18.9", observedAt: "2026-01-01T00:00:00Z" },
    target: null,
    verdictAfter: "blocked",
    fixes: fixes.map(() => ({ findings: [oddName] })),
    left: [{ id: oddName, severity: "blocker", message: oddName, fixes: [byHand] }],
    mayStall: [],
  };
  const mark = { object: "clusterversion/version", field: ".spec.clusterID", value: clusterId };
  const source = { list, fixes, mark, clusterFlags: ["--request-timeout", "30s"] };
  return { fix: save("fix.sh", renderFixScript(source)), undo: save("undo.sh", renderUndoScript(source)) };
}

describeLab("fix.sh and undo.sh, with the real oc", () => {
  let lab;
  beforeAll(async () => {
    lab = await startLab();
    await lab.apply([version, db, web]);
    await lab.request("POST", "/apis/policy/v1/namespaces/shop/poddisruptionbudgets", odd);
  });
  afterAll(() => lab?.stop());

  const env = () => ({ PATH: `${path.dirname(tool("oc"))}:${process.env.PATH}` });
  const sh = (script) => lab.run("sh", ["-c", 'cd && sh "$0"', script], { env: env() });
  async function specs() {
    const { stdout } = await lab.oc(["-n", "shop", "get", "pdb,deployments", "-o", "json"]);
    return JSON.parse(stdout).items.map(({ spec }) => spec);
  }

  it("are clean under shellcheck", async () => {
    expect(await lab.run(tool("shellcheck"), Object.values(scripts()))).toMatchObject({ code: 0, stdout: "" });
  });

  it("refuse another cluster", async () => {
    const before = await specs();
    for (const script of Object.values(scripts("another")))
      expect(await sh(script)).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("another") });
    expect(await specs()).toEqual(before);
  });

  it("change once, put it all back, and run no cluster text", async () => {
    const { fix, undo } = scripts();
    const before = await specs();
    expect(await sh(fix)).toMatchObject({ code: 0, stderr: "", stdout: expect.not.stringContaining("Skipped") });
    expect(await specs()).toMatchObject([
      { minAvailable: "0%" },
      { minAvailable: "0%" },
      { replicas: 2, paused: true },
    ]);
    const again = await sh(fix);
    expect([again.code, again.stdout.match(/already has/g)?.length]).toEqual([0, 4]);
    expect(await sh(undo)).toMatchObject({ code: 0, stderr: "" });
    expect(await specs()).toEqual(before);
    expect(existsSync(path.join(lab.dir, "ran"))).toBe(false);
  });

  it("skip, saying so, what has changed or gone, and do the rest", async () => {
    await lab.patch(db, { spec: { maxUnavailable: 2 } });
    await lab.remove([web]);
    const { code, stdout } = await sh(scripts().fix);
    expect(code).toBe(0);
    expect(stdout).toContain("Skipped PodDisruptionBudget shop/db: it has changed to maxUnavailable=2");
    expect(stdout).toContain("Skipped Deployment shop/web: it no longer exists.");
    expect(await specs()).toMatchObject([{ maxUnavailable: 2 }, { minAvailable: "0%" }]);
  });
});
