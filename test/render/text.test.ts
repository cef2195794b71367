import { existsSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { explain, topics } from "../../src/cli/run/explain.ts";
import { problemEntries } from "../../src/render/shared/entries.ts";
import { renderText } from "../../src/render/text/report.ts";
import { quoted } from "../../src/util/wording.ts";
import { wrap } from "../../src/util/wrap.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { report } from "../fixtures/judge.ts";
import { mco } from "../fixtures/objects.ts";
import { piped, plugin, root } from "../fixtures/plugin.ts";
import { overlong, rowsOf } from "../fixtures/rows.ts";

const terminal = { colour: false, columns: 80 };

function degrade(cluster, name, reason) {
  Object.assign(cluster.node(name).metadata.annotations, { [mco("state")]: "Degraded", [mco("reason")]: reason });
}

it("says one cause once, and keeps another cause of the same code apart", async () => {
  const cluster = new Cluster({ workers: 9 });
  const names = Array.from({ length: 8 }, (_, index) => `worker-${index}`);
  for (const name of names) degrade(cluster, name, `failed to drain node: ${name} after 1 hour`);
  degrade(cluster, "worker-8", "unexpected on-disk state");
  const judged = await report(cluster);
  const entries = problemEntries(judged.checks).filter(({ lead }) => lead.code === "nodes/degraded");
  expect(entries.map(({ findings }) => findings.length).sort()).toEqual([1, 8]);
  const text = renderText(judged, { colour: false });
  expect(text.match(/failed to drain|unexpected on-disk/g)).toHaveLength(2);
  expect(text).toMatch(/Likewise worker-1, .* and worker-7\./);
  expect(renderText(judged, { colour: false, all: true }).match(/failed to drain/g)).toHaveLength(8);
});

it("gives budgets a table, and names every blocker past its end", async () => {
  const cluster = new Cluster();
  const teams = Array.from({ length: 30 }, (_, index) => `team-${String(index).padStart(2, "0")}`);
  for (const team of teams) cluster.addApp(`${team}/db`, ["worker-1"], { budget: { minAvailable: 1 } });
  const text = renderText(await report(cluster), terminal);
  expect(text).toMatch(/NAMESPACE +NAME +WANTED +HEALTHY +NODES HELD\n +team-00 +db +1 +1 +worker-1\n/);
  expect(text.match(/Fix: /g)).toHaveLength(1);
  expect(teams.filter((team) => !text.includes(team))).toEqual([]);
  expect(overlong(text, 80)).toEqual([]);
});

it("quotes the error that ends a long condition of several lines", async () => {
  const cluster = new Cluster();
  const step = `syncing quay.invalid/release@sha256:${"ab12".repeat(16)} failed:`;
  const message = `${Array.from({ length: 20 }, (_, index) => `${index} ${step}`).join("\n")}\nx509: certificate has expired`;
  cluster.set(cluster.operator("ingress"), "Degraded", "True", { message });
  const text = renderText(await report(cluster), { colour: false });
  expect(text).toContain("@sha256:ab12ab12ab12… failed: x509: certificate has expired.");
  expect(quoted(`at ${"ab12".repeat(8)}`)).toBe(`at ${"ab12".repeat(8)}`);
});

it("says that pools are still rolling, where there is no target", async () => {
  const cluster = new Cluster();
  cluster.version.status.availableUpdates = [];
  expect(renderText(await report(cluster), terminal)).toContain("No target");
  cluster.renderConfigs();
  cluster.advance("worker-0", "draining");
  const text = renderText(await report(cluster), { colour: false });
  expect(text).toMatch(/^Mid-rollout: .*worker has updated 0 of 3 nodes/m);
  expect(text).not.toContain("No target");
});

it.each([
  ["Save it: oc get --raw /api/v1/pods > pods.json", ["Save it:", "oc get --raw /api/v1/pods > pods.json"]],
  [
    "Then run oc adm upgrade channel fast. If not, wait.",
    ["Then run", "oc adm upgrade channel fast.", "If not, wait."],
  ],
  ["Use oc login again and see what it says", ["Use oc login again", "and see what it says"]],
])("wraps prose around the command in %j", (text, lines) => {
  expect(wrap(text, 20)).toEqual(lines);
});

it("counts every unknown check in its last line, and those that the verdict needs", async () => {
  const whole = await report(new Cluster());
  const checks = whole.checks.map((one) => (/^(disk|alerts)$/.test(one.id) ? { ...one, status: "unknown" } : one));
  expect(renderText({ ...whole, checks }, terminal)).toMatch(/, 2 checks unknown \(the verdict needs 1\)\n$/);
});

it("breaks an image's name only where its digest was shortened", () => {
  expect(wrap("Pull mirror.test/ocp/release@sha256:abc…", 20)).toEqual([
    "Pull mirror.test/",
    "ocp/",
    "release@sha256:abc…",
  ]);
  expect(wrap("Pull mirror.test/ocp/release@sha256:abc", 20)).toHaveLength(2);
});

it("wraps every page of explain, and loses no word", () => {
  for (const topic of [undefined, ...topics.map(({ id }) => id)]) {
    const text = explain(topic, terminal);
    const code = topics.flatMap(({ page }) => page.split(/^ *```.*\n/m).filter((_, index) => index % 2)).join("");
    expect(overlong(text, 80).filter((line) => !code.includes(line))).toEqual([]);
    expect(text.split(/\s+/)).toEqual(explain(topic, { colour: false }).split(/\s+/));
  }
});

it("keeps an error on one line in a pipe", async () => {
  const { stderr } = await plugin(["explain", "nothing"], piped);
  expect(stderr).toMatch(/^error: .{80,}\n$/);
});

const captures = path.join(root, "../shared/captures");
if (!existsSync(captures)) console.warn("SKIPPED: the row limits on real captures need ../shared/captures.");

describe.skipIf(!existsSync(captures))("at 100 columns", () => {
  it.each([
    ["states/4.16.0-ec2-control-plane-updated-pdb-prohibits-draining", 60],
    ["must-gather-4.18.tar.gz", 50],
  ])("the report on %s takes at most %i rows", async (name, rows) => {
    const { stdout } = await plugin(["--from", path.join(captures, name)], { env: { COLUMNS: "100" } });
    expect(stdout).toContain("collect-script");
    expect(overlong(stdout, 100)).toEqual([]);
    expect(rowsOf(stdout, 100)).toBeLessThanOrEqual(rows);
  });
});
