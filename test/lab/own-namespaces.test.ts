// -n for a user who has only the view role in some namespaces.
import { afterAll, beforeAll, expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { resultIn } from "../fixtures/judge.ts";
import { startLive } from "../fixtures/live.ts";
import { object } from "../fixtures/objects.ts";
import { grant } from "../fixtures/platform.ts";
import { describeLab } from "./lab.ts";

const user = "user-a";
/** What the stock view role has of the kinds that are read. The lab runs no controller that would aggregate it. */
const view = {
  apiGroups: ["", "apps", "batch", "policy"],
  resources: [
    ...["namespaces", "pods", "replicationcontrollers", "persistentvolumeclaims", "resourcequotas", "limitranges"],
    ...["deployments", "replicasets", "statefulsets", "daemonsets", "jobs", "poddisruptionbudgets"],
  ],
  verbs: ["get", "list", "watch"],
};

describeLab("a user who may read only some namespaces", () => {
  let live;
  beforeAll(async () => {
    live = await startLive();
    const cluster = new Cluster({ now: Date.now() });
    for (const name of ["shop", "calm"]) {
      cluster.add(object("v1", "Namespace", name, { metadata: { labels: { team: name } } }));
      cluster.add(...grant(`${name}/view`, view, [{ kind: "User", name: user }]));
    }
    const workers = ["worker-0", "worker-1"];
    cluster.addApp("shop/db", ["worker-1"], { budget: { minAvailable: 1 } });
    const { pods } = cluster.addApp("shop/web", workers, { budget: { maxUnavailable: 1 } });
    cluster.addBudget("shop/web-too", { app: "web" }, { minAvailable: 1 }, pods);
    cluster.addApp("shop/cache", ["worker-2"]);
    const spec = { nodeSelector: { "node-role.kubernetes.io/worker": "" } };
    cluster.addApp("calm/api", workers, { budget: { maxUnavailable: 1 }, spec });
    cluster.addApp("other/ledger", ["worker-0"], { budget: { minAvailable: 1 } });
    await live.load(cluster);
  });
  afterAll(() => live?.stop());

  it("is told what is wrong there, as an administrator is", async () => {
    const idsIn = (report) => report.checks.flatMap(({ findings }) => findings.map(({ id }) => id));
    const own = await live.judge(["-n", "shop"], { user });
    expect([own.code, own.narrowed]).toEqual([2, { namespace: "shop", exists: true, namespaces: ["shop"] }]);
    expect(idsIn(own).sort()).toEqual([
      "drains/budget-allows-none:PodDisruptionBudget/shop/db",
      "drains/overlapping-budgets:PodDisruptionBudget/shop/web-too",
      "workloads/one-replica:Namespace/shop",
    ]);
    const { findings, gaps } = resultIn(own, "drains");
    expect(findings.flatMap(({ evidence }) => evidence.nodes)).not.toContain("worker-2");
    expect(gaps.filter(({ denied }) => !denied)).toEqual([]);
    const whole = await live.judge(["--namespace-selector", "team=shop", "--only", "drains,workloads"]);
    expect(idsIn(whole)).toEqual(expect.arrayContaining(idsIn(own)));
  });

  it.each(["text", "markdown", "html"])("reads of the denials once, in %s", async (format) => {
    const { stdout } = await live.preflight(["-n", "shop,other", "-o", format], { user });
    expect(stdout.match(/403/g)).toHaveLength(1);
    expect(stdout.match(/upgrade-preflight rbac/g)).toHaveLength(1);
    expect(stdout).not.toContain("ledger");
  });

  it.each([[[]], [["--only", "workloads"]]])("is never told that it is ready, with %j", async (flags) => {
    const report = await live.judge(["-n", "calm", ...flags], { user });
    expect([report.code, report.verdict, report.upgradeCommand]).toEqual([3, "incomplete", null]);
    expect([resultIn(report, "drains").found, resultIn(report, "workloads").found]).toEqual([[], []]);
  });
});
