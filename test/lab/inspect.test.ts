import path from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { resultIn } from "../fixtures/judge.ts";
import { startLive } from "../fixtures/live.ts";
import { plugin, save, scratch } from "../fixtures/plugin.ts";
import { describeLab } from "./lab.ts";

const clusterWide =
  "clusterversions,clusteroperators,infrastructures,nodes,machineconfigpools,persistentvolumes,etcds,kubeapiservers,kubecontrollermanagers,kubeschedulers";
const covered = ["cluster-version", "update-path", "nodes", "quorum", "operators", "pools"];

describeLab("the real oc adm inspect", () => {
  let live;
  let expected;
  const cluster = new Cluster({ now: Date.now() });
  beforeAll(async () => {
    live = await startLive();
    cluster.set(cluster.operator("ingress"), "Degraded", "True", { message: "A router is down" });
    cluster.set(cluster.node("worker-0"), "DiskPressure", "True");
    cluster.pool("worker").spec.paused = true;
    cluster.breakPod(cluster.guard("etcd", "master-1"), { phase: "Pending", waiting: "ContainerCreating" });
    cluster.addApp("shop/db", ["worker-2"], { budget: { minAvailable: 1 } });
    await live.load(cluster);
    expected = await live.judge(["--skip", "payload"]);
  });
  afterAll(() => live?.stop());

  /** It exits 1 for the logs and the OpenShift kinds that the lab lacks, and saves the rest. */
  async function inspect(...what) {
    const folder = path.join(scratch(), "inspect.local.1");
    await live.oc(["adm", "inspect", "--dest-dir", folder, ...what]);
    return folder;
  }
  async function judge(...paths) {
    const { stdout, stderr } = await plugin([
      ...paths.flatMap((from) => ["--from", from]),
      "--skip",
      "payload",
      "-o",
      "json",
    ]);
    expect(stderr).toBe("");
    return JSON.parse(stdout);
  }
  const outcome = (report, id) => {
    const { status, summary, findings } = resultIn(report, id);
    return { id, status, summary, findings: findings.map((finding) => `${finding.severity} ${finding.id}`) };
  };

  it("is judged as the live cluster is, for all that it covers", async () => {
    const namespaces = await live.oc(["get", "namespaces", "-o", "json"]);
    const platform = JSON.parse(namespaces.stdout).items.flatMap(({ metadata: { name } }) =>
      name === "shop" ? [] : [`ns/${name}`],
    );
    const gathered = await Promise.all([inspect(clusterWide), inspect(...platform)]);

    const report = await judge(...gathered);
    expect(report.assumptions.join()).not.toContain("unknown");
    expect(covered.map((id) => outcome(report, id))).toEqual(covered.map((id) => outcome(expected, id)));
    expect(covered.map((id) => outcome(report, id).status)).toEqual(["pass", "pass", "warn", "block", "block", "warn"]);
    // The stall in the user's namespace is out of its sight, and it says so.
    expect(resultIn(expected, "drains").found).toContainEqual(expect.stringMatching(/ db$/));
    expect(resultIn(report, "drains").found).not.toContainEqual(expect.stringMatching(/ db$/));
    expect(resultIn(report, "drains").gaps).toContainEqual(expect.objectContaining({ input: "pods", decisive: true }));

    const whole = await judge(...gathered, await inspect("ns/shop"), save("namespaces.json", namespaces.stdout));
    for (const id of ["drains", "workloads"]) expect(outcome(whole, id)).toEqual(outcome(expected, id));
    expect(resultIn(whole, "drains").gaps.filter(({ decisive }) => decisive)).toEqual([]);
  });
});
