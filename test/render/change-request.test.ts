import { describe, expect, it } from "vitest";
import { renderHtml } from "../../src/render/html/cluster.ts";
import { renderFleetHtml } from "../../src/render/html/fleet.ts";
import { renderFleetMarkdown, renderMarkdown } from "../../src/render/markdown/report.ts";
import { changeRequestOf } from "../../src/render/shared/change-request.ts";
import { commandLine } from "../../src/util/wording.ts";
import { cordonedCluster, fleetOfForty, requestOn } from "../fixtures/change-requests.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { plugin, saveCluster } from "../fixtures/plugin.ts";
import { readMarkdown } from "../fixtures/readers.ts";
import { troubledCluster } from "../fixtures/troubled.ts";

async function outlined(cluster, options) {
  const { report, charts, outlook } = await requestOn(cluster, options);
  const { facts, summary } = changeRequestOf(report, outlook);
  const blocks = summary.flatMap((part) => part.blocks);
  const actions = blocks.flatMap((block) => block.actions ?? []);
  return {
    facts: Object.fromEntries(facts.map(({ label, value }) => [label, value])),
    headings: summary.map(({ heading }) => heading),
    interrupted: blocks.flatMap((block) => block.table?.rows ?? []),
    fixes: blocks.flatMap((block) => (block.numbered ? block.items : [])),
    actions,
    commands: actions.flatMap(({ commands }) => commands),
    markdown: renderMarkdown(report, outlook),
    html: renderHtml(report, charts, outlook),
  };
}
const start = /oc adm upgrade (--context \S+ )?--to/;

describe("a change request", () => {
  it("on a ready cluster leads from the capture to the proof, on the run's context and policy", async () => {
    const { facts, headings, commands } = await outlined(new Cluster(), {
      context: "prod",
      policyFlags: ["--config", "team.yaml"],
    });
    expect(facts).toMatchObject({ From: "4.18.9", To: "4.18.10", "Fixes to make": "none found" });
    expect(facts["Expected duration"]).toMatch(/^\d+ min to /);
    expect(headings).toEqual(["Applications that will be interrupted", "Procedure"]);
    expect(commands).toEqual([
      "oc upgrade-preflight capture before-prod-east.json.gz --to 4.18.10 --config team.yaml --context prod",
      expect.stringContaining("cluster-backup.sh"),
      "oc upgrade-preflight --to 4.18.10 --config team.yaml --context prod",
      "oc adm upgrade --context prod --to 4.18.10",
      "oc upgrade-preflight --watch --to 4.18.10 --config team.yaml --context prod",
      "oc upgrade-preflight verify --before before-prod-east.json.gz --config team.yaml --context prod",
    ]);
  });

  it("lists what `fixes` lists, in its order and with the undo, then what needs a person", async () => {
    const cluster = cordonedCluster(troubledCluster());
    cluster.addApp("pay/api", ["worker-0", "worker-2"], { budget: { minAvailable: 2 } });
    const flags = ["--from", saveCluster(cluster), "--skip", "payload", "--accept", "downtime", "-o", "json"];
    const list = JSON.parse((await plugin(["fixes", ...flags])).stdout);
    const { fixes, commands } = await outlined(cluster);
    expect(list.fixes.length).toBeGreaterThan(1);
    expect(fixes.slice(0, list.fixes.length).map(({ advice: [{ commands, undo }] }) => [commands, undo])).toEqual(
      list.fixes.map(({ commands, undo }) => [commands.map(commandLine), undo.map(commandLine)]),
    );
    expect(fixes.slice(list.fixes.length).map(({ subject }) => subject)).toContain("disk/no-room");
    // The capture holds the budgets as they were, and they are put back before they are compared with it.
    const order = [
      "capture",
      "fixes --dir fixes-prod-east --accept downtime",
      "fix.sh",
      "--watch",
      "undo.sh",
      "verify",
    ];
    expect(commands.flatMap((command) => order.filter((words) => command.includes(words)))).toEqual(order);
  });

  it.each([
    ["blocked", troubledCluster, {}],
    ["incomplete", () => new Cluster(), { unread: ["nodes"] }],
    ["ready without an essential check", () => new Cluster(), { skip: ["drains"] }],
    ["blocked, for two hops", troubledCluster, { target: { version: "4.20.5", via: "4.19.3" } }],
  ])("has no command that starts the update when %s", async (_, cluster, options) => {
    const { actions, markdown, html } = await outlined(cluster(), options);
    expect(actions.filter(({ stops }) => stops)).toHaveLength(1);
    expect(markdown + html).not.toMatch(start);
  });

  it("names the applications that go down, and not one that only lacks a probe", async () => {
    const cluster = troubledCluster();
    cluster.addApp("shop/web", ["worker-0", "worker-2"], { budget: { maxUnavailable: 1 } });
    const { interrupted } = await outlined(cluster);
    expect(interrupted.filter(([namespace]) => namespace !== "platform")).toEqual([
      ["billing", expect.stringMatching(/ ledger$/), "Is down while its only pod restarts"],
      ["shop", expect.stringMatching(/^\w+ db$/), "Is down while its only pod restarts"],
    ]);
  });

  it.each([[{ unread: ["pods"] }], [{ skip: ["workloads"] }]])(
    "does not say that no application goes down with %j",
    async (options) => {
      const { facts, markdown } = await outlined(new Cluster(), options);
      expect(facts["Applications interrupted"]).toBe("not known");
      expect(markdown).not.toContain("None goes down");
    },
  );

  it("gives the command of each object in a table", async () => {
    const cluster = new Cluster();
    for (const name of ["worker-0", "worker-1"]) cluster.fillDisk(name, { capacity: 30e9, used: 22e9, images: 1e9 });
    const { fixes, markdown, html } = await outlined(cluster);
    expect(fixes.map(({ table }) => table.rows.map(([name]) => name))).toEqual([["worker-0", "worker-1"]]);
    expect(readMarkdown(markdown).tables.map(([headings]) => headings[0])).toContain("name");
    for (const text of [markdown, html]) expect(text).toContain("oc debug node/worker-1 ");
  });

  it("is only a report where no rollout is ahead", async () => {
    const { report } = await requestOn(troubledCluster());
    const { facts, summary } = changeRequestOf(report);
    expect([facts, summary.map(({ heading }) => heading)]).toEqual([[], ["Causes and fixes", "Warnings"]]);
    expect(renderMarkdown((await requestOn(new Cluster())).report)).not.toMatch(start);
  });
});

it("a fleet's change request starts only the ready clusters, and fits a ticket", async () => {
  const { fleet, charts, outlooks } = await fleetOfForty();
  const markdown = renderFleetMarkdown(fleet, outlooks);
  for (const text of [markdown, renderFleetHtml(fleet, charts, outlooks)])
    expect(new Set(text.match(/oc adm upgrade --context \S+/g))).toEqual(new Set(["oc adm upgrade --context prod-0"]));
  const [matrix, interrupted] = readMarkdown(markdown).tables;
  expect(matrix).toHaveLength(41);
  expect(matrix.at(-1).slice(0, 5)).toEqual(["gone", "**incomplete**", "not judged", "not known", "not known"]);
  expect(interrupted.map(([namespace]) => namespace)).toContain("billing");
  // GitHub's limit for an issue.
  expect(markdown.length).toBeLessThan(65_536);
});
