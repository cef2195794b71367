import { describe, expect, it } from "vitest";
import { drainsCheck } from "../../checks/drains/index.ts";
import { fixTerms } from "../../src/cli/run/fixes.ts";
import { fixListOf, solve } from "../../src/engine/fix-list.ts";
import { judge, judgeChanged } from "../../src/engine/fix-trials.ts";
import { withRehearsedFixes } from "../../src/engine/rehearsed-fixes.ts";
import { viewOf } from "../../src/engine/runner.ts";
import { forecastOf } from "../../src/rehearsal/forecast.ts";
import { aboutDrains } from "../bench/forecast/in-process.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { snapshotOf } from "../fixtures/judge.ts";
import { object, ownerOf } from "../fixtures/objects.ts";

/** `edit` stands in for a check that gives other advice. */
async function judged(cluster, edit = (remedy) => remedy) {
  const runs = { count: 0 };
  const run = (inputs, context) => {
    runs.count++;
    const outcome = drainsCheck.run(inputs, context);
    return { ...outcome, findings: outcome.findings.map((found) => ({ ...found, remedy: edit(found.remedy) })) };
  };
  const question = { ...aboutDrains, checks: [{ ...drainsCheck, run }] };
  const before = judge(viewOf(await snapshotOf(cluster), question), question);
  const listed = (terms) => fixListOf(before, solve(before, question, terms), question, terms);
  return {
    runs,
    before,
    findings: () => withRehearsedFixes(before, question, "drains").checks[0].findings,
    list: (accept) => listed(fixTerms(accept)),
  };
}

function withApps(count, budget = { minAvailable: 1 }) {
  const cluster = new Cluster();
  const apps = Array.from({ length: count }, (_, index) =>
    cluster.addApp(`shop/app-${index}`, [`worker-${index % 3}`], { kind: "ReplicaSet", budget }),
  );
  for (const { owner } of apps) {
    const spec = { replicas: 1, strategy: { type: "RollingUpdate" } };
    const deployment = cluster.add(object("apps/v1", "Deployment", `shop/${owner.metadata.name}`, { spec }));
    owner.metadata.ownerReferences = ownerOf(deployment);
  }
  return cluster;
}

describe("a report's fixes", () => {
  it("are rehearsed, and the least risky comes first", async () => {
    const [{ fixes, remedy }] = (await judged(withApps(1), (all) => all.toReversed())).findings();
    expect(fixes).toMatchObject([
      { risk: "none", rehearsed: true, commands: [expect.arrayContaining(["--replicas=2"])] },
      { risk: "downtime", rehearsed: true },
    ]);
    expect(remedy).toMatch(/^Run 2 replicas/);
  });

  it("lose one that does not clear the stall", async () => {
    const useless = {
      title: "Allow more",
      risk: "none",
      changes: [
        {
          object: { kind: "PodDisruptionBudget", namespace: "shop", name: "app-0" },
          path: ["spec", "unhealthyPodEvictionPolicy"],
          seen: null,
          wanted: "AlwaysAllow",
        },
      ],
    };
    const [beside] = (await judged(withApps(1), (all) => [useless, ...all])).findings();
    expect(beside.fixes.map(({ title }) => title)).toEqual(["Run 2 replicas", expect.stringMatching(/^Relax/)]);
    const [alone] = (await judged(withApps(1), () => [useless])).findings();
    expect(alone.fixes).toMatchObject([{ risk: "manual", title: expect.stringContaining("no usual change") }]);
  });

  it("cost a healthy cluster no judgement, and twelve blockers no more than one blocker", async () => {
    const counts = [];
    for (const blockers of [0, 1, 12]) {
      const { findings, runs } = await judged(withApps(blockers));
      expect(findings()).toHaveLength(blockers);
      counts.push(runs.count);
    }
    expect([counts[0], counts[2]]).toEqual([1, counts[1]]);
  });
});

describe("the trial of a fix", () => {
  it.each([
    ["downtime", true],
    ["none", false],
  ])("of risk %s takes over the model: %s, and says what a new judgement would", async (risk, takesOver) => {
    const { before } = await judged(withApps(3));
    const podsOf = ({ view }) => forecastOf(view.inputs, view.context).model.pods;
    const pods = podsOf(before);
    const fix = [...before.proposals.values()][0].find((one) => one.risk === risk);
    const after = judgeChanged(before.view, aboutDrains, [fix]);
    expect(podsOf(after) === pods).toBe(takesOver);
    expect(after.report.checks[0].findings).toHaveLength(2);
    expect(after.report).toEqual(judge(viewOf(after.view, aboutDrains), aboutDrains).report);
    expect(judge(before.view, aboutDrains).report).toEqual(before.report);
  });
});

describe("the list of fixes", () => {
  it("reaches ready without downtime where that can be done, and leaves the snapshot alone", async () => {
    const { list, before } = await judged(withApps(2));
    const copy = structuredClone(before.view.inputs);
    for (const accept of ["none", "downtime"])
      expect(list(accept)).toMatchObject({ verdictAfter: "ready", fixes: [{ risk: "none" }, { risk: "none" }] });
    expect(before.view.inputs).toEqual(copy);
  });

  it.each([
    ["4", "ready"],
    ["3", "blocked"],
  ])("counts the further replicas of two workloads against one quota of %s pods", async (pods, verdictAfter) => {
    const cluster = withApps(2);
    cluster.add(object("v1", "ResourceQuota", "shop/all", { status: { hard: { pods }, used: { pods: "2" } } }));
    const { list } = await judged(cluster);
    expect(list("none").verdictAfter).toBe(verdictAfter);
    const { fixes, verdictAfter: withDowntime } = list("downtime");
    expect(withDowntime).toBe("ready");
    expect(fixes.filter(({ risk }) => risk === "none").length).toBe(Number(pods) - 2);
  });

  it("finds the blocker that stands behind another", async () => {
    const cluster = new Cluster();
    const { pods } = cluster.addApp("shop/db", ["worker-0"], { budget: { minAvailable: 1 } });
    cluster.addBudget("shop/second", { app: "db" }, { minAvailable: 1 }, pods);
    const { list, before } = await judged(cluster);
    expect(before.report.checks[0].findings).toHaveLength(1);
    expect(list("downtime")).toMatchObject({
      verdictAfter: "ready",
      fixes: [
        { findings: ["drains/overlapping-budgets:PodDisruptionBudget/shop/second"] },
        { findings: ["drains/budget-allows-none:PodDisruptionBudget/shop/db"] },
      ],
    });
  });

  it.each([
    [[], ["second"]],
    [["db"], ["db"]],
    [["second"], ["second"]],
    [
      ["db", "second"],
      ["db", "second"],
    ],
  ])("of overlapping budgets, with the status of %j behind its pods, sets aside %j", async (lagging, expected) => {
    const cluster = new Cluster();
    const { pods } = cluster.addApp("shop/db", ["worker-0", "worker-1"], { budget: { minAvailable: 1 } });
    cluster.addBudget("shop/second", { app: "db" }, { minAvailable: 1 }, pods);
    for (const budget of cluster.all("PodDisruptionBudget").filter(({ metadata }) => lagging.includes(metadata.name))) {
      Object.assign(budget.status, { currentHealthy: 1, disruptionsAllowed: 0 });
      cluster.set(budget, "DisruptionAllowed", "False", { reason: "InsufficientPods", minutes: 1 });
    }
    const { fixes, verdictAfter } = (await judged(cluster)).list("downtime");
    const changed = fixes.flatMap(({ commands }) => commands.map((argv) => argv[5]));
    expect([verdictAfter, changed.sort()]).toEqual(["ready", expected]);
  });

  it("follows a budget whose sync no longer fails", async () => {
    const cluster = new Cluster();
    const { budget } = cluster.addApp("shop/batch", ["worker-0", "worker-1"], {
      kind: "Job",
      budget: { maxUnavailable: 1 },
    });
    budget.status = { ...budget.status, currentHealthy: 0, disruptionsAllowed: 0, observedGeneration: 0 };
    cluster.set(budget, "DisruptionAllowed", "False", { reason: "SyncFailed", minutes: 60 });
    expect((await judged(cluster)).list("downtime")).toMatchObject({
      verdictAfter: "ready",
      fixes: [{ title: "Give the budget a plain number" }],
    });
  });
});
