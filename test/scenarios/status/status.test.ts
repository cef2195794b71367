// After a deliberate change, rewrite the outputs and read the diff: npm run goldens
import { expect, it } from "vitest";
import { pools } from "../../../src/cluster/inputs/pools.ts";
import { pausePatch } from "../../../src/cluster/pause-record.ts";
import { renderYaml } from "../../../src/render/data.ts";
import { renderFleetStatusText, renderStatusText } from "../../../src/render/text/status.ts";
import { applyPatch } from "../../fixtures/guarded.ts";
import { statusIn } from "../../fixtures/status.ts";
import { states, workersRolling } from "./states.ts";

const terminal = { colour: false, columns: 80 };

it.for(Object.keys(states))("%s", async (name) => {
  const { status, reads } = await statusIn(states[name]());
  const text = renderStatusText(status, terminal, []);
  await expect.soft(text).toMatchFileSnapshot(`${name}.txt`);
  expect(status.state).toBe(name.split("-")[0]);
  expect([status.holding.length > 0, reads.includes("pods")]).toEqual(Array(2).fill(status.state === "stuck"));
  expect(text.split("\n").reduce((rows, line) => rows + (Math.ceil(line.length / 80) || 1), 0)).toBeLessThanOrEqual(24);
});

it("gives the cause first in the document, with commands for the same cluster", async () => {
  const { status } = await statusIn(states["stuck-drain"](), { clusterFlags: ["--context", "east"] });
  await expect(await renderYaml(status)).toMatchFileSnapshot("stuck-drain.yaml");
});

it.each(["clusterversions", "clusteroperators", "machineconfigpools", "nodes"])(
  "is unknown without %s",
  async (kind) => {
    const { status } = await statusIn(states.idle(), { unread: [kind] });
    expect([status.state, status.gaps.map(({ input }) => input.split(".")[0])]).toEqual(["unknown", [kind]]);
  },
);

it("reads only the draining node's pods for a long drain that nothing refuses", async () => {
  const { status, reads } = await statusIn(workersRolling("draining", 40));
  expect([status.state, reads.filter((read) => read.startsWith("pods"))]).toEqual([
    "progressing",
    ["pods spec.nodeName=worker-1"],
  ]);
});

it("is not idle while a faulty selector leaves nodes behind", async () => {
  const cluster = workersRolling(undefined);
  cluster.pool("worker").status.configuration.name = "rendered-worker-new";
  cluster.addPool("infra", { nodeSelector: { matchExpressions: [{ key: "infra", operator: "exists" }] } });
  expect((await statusIn(cluster)).status.holding.map(({ code }) => code)).toEqual(["pools/invalid-node-selector"]);
});

it.each([
  [{ people: [{ time: "2026-03-02T08:00:00Z", reason: "CHG-1042" }] }, /pause command at .*: "CHG-1042"/],
  [{ window: { until: "2026-03-02T05:00:00Z" } }, /window ending at 2026-03-02T05:00:00Z.* a later --until/],
  [
    { soak: { release: "4.18.10", seconds: 1800, nodes: [{ name: "worker-0" }] } },
    /30 min soak of worker-0.* finishes/,
  ],
])("explains a pause for %j", async (cause, explanation) => {
  const cluster = workersRolling(undefined);
  applyPatch(cluster.pool("worker"), pausePatch(pools.schema.parse(cluster.pool("worker")), cause, cluster.now));
  const { status } = await statusIn(cluster);
  expect(status.state).toBe("paused");
  expect(renderStatusText(status, terminal, []).replaceAll("\n", " ")).toMatch(explanation);
});

it("gives a fleet a row a cluster, the worst first", async () => {
  const names = ["idle", "progressing-operators", "paused-by-hand", "stuck-pool", "progressing-bare-metal"];
  const clusters = await Promise.all(
    names.map(async (name, index) => {
      const { status } = await statusIn(states[name]());
      return { context: `prod-${index}`, state: status.state, error: null, status };
    }),
  );
  clusters.push({ context: "edge", state: "unknown", error: "The API server does not answer.", status: null });
  const text = renderFleetStatusText({ schemaVersion: 1, state: "stuck", clusters }, terminal);
  await expect(text).toMatchFileSnapshot("fleet.txt");
});
