import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { Cluster } from "../fixtures/cluster.ts";
import { resultIn } from "../fixtures/judge.ts";
import { disconnect } from "../fixtures/live.ts";
import { digestOf, GB, mirrorSet } from "../fixtures/objects.ts";
import { saveWithDefaults } from "../fixtures/payload.ts";
import { plugin, save, saveCluster } from "../fixtures/plugin.ts";
import { signed } from "../fixtures/release-key.ts";

const configured = (config) => ["--config", save("preflight.yaml", stringify(config))];
const checks = { skip: ["payload"] };

async function judge(args) {
  const { code, stdout, stderr } = await plugin([...args, "-o", "json"]);
  expect(stderr).toBe("");
  return { code, ...JSON.parse(stdout) };
}

function withClosedBudget() {
  const cluster = new Cluster();
  cluster.addApp("shop/db", ["worker-1"], { budget: { minAvailable: 1 } });
  return cluster;
}

it("a fault in the file or in --waive stops the run before the cluster is read", async () => {
  const file = save("preflight.yaml", Buffer.from("\ufeffchecks:\r\n  skp: [disk]\r\n", "utf16le"));
  expect(await plugin(["--config", file])).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(
      /^error: .*preflight.yaml:2: unknown key "skp" in checks. Did you mean "skip"\?.*\n$/,
    ),
  });
  expect((await plugin(["--waive", "disk/noroom"])).stderr).toContain('Did you mean "disk/no-room"?');
  expect((await plugin(["--config", `${file}.gone`])).stderr).toContain("(ENOENT)");
});

it("thresholds and checks come from the file, and each flag wins over its own key", async () => {
  const cluster = new Cluster();
  cluster.set(cluster.operator("ingress"), "Degraded", "True", { minutes: 10 });
  for (const node of ["master-0", "worker-0"])
    cluster.fillDisk(node, { capacity: 100 * GB, used: 50 * GB, images: GB });
  const args = [
    ...["--from", saveCluster(cluster)],
    ...configured({
      checks: { skip: ["payload", "quorum"], failOn: "never" },
      thresholds: { diskNeed: { master: 50, worker: "50-60" }, operatorDegraded: "8m" },
    }),
  ];
  const byFile = await judge(args);
  expect(byFile).toMatchObject({ code: 0, verdict: "blocked", leftOut: ["payload", "quorum"] });
  expect(resultIn(byFile, "disk").found).toEqual(["blocker no-room master-0", "blocker no-room worker-0"]);
  expect(resultIn(byFile, "operators").found).toEqual(["blocker degraded ingress"]);

  const byFlags = await judge([...args, "--only", "disk,quorum", "--fail-on", "blocker", "--disk-need", "master=1"]);
  expect(byFlags.code).toBe(2);
  expect(resultIn(byFlags, "quorum").status).toBe("pass");
  expect(resultIn(byFlags, "disk").found).toEqual(["blocker no-room worker-0"]);
});

it("a check in the file that a watch does not run does not keep the watch from starting", async () => {
  for (const only of [["nodes", "addons"], ["addons"]]) {
    const { stderr } = await plugin(["--watch", ...configured({ checks: { only } })]);
    expect(stderr).toMatch(/^error: .*kubeconfig/);
  }
});

it("nodesReachSources replaces what the cluster shows, either way", async () => {
  const image = `source.invalid/ocp/release@${digestOf("target")}`;
  const found = async (cluster, nodesReachSources) => {
    const args = ["--from", saveWithDefaults(cluster), "--to-image", image, ...configured({ nodesReachSources })];
    return resultIn(await judge(args), "payload").found;
  };
  const noRule = ["blocker no-mirror-rule source.invalid/ocp/release"];
  const mirrored = signed(disconnect(new Cluster()), image);
  mirrored.add(mirrorSet("source.invalid/ocp/art", ["mirror.invalid/art"]));
  expect([await found(mirrored), await found(mirrored, true)]).toEqual([noRule, []]);
  const connected = signed(new Cluster(), image);
  expect([await found(connected), await found(connected, false)]).toEqual([[], noRule]);
});

describe("a waiver", () => {
  const terms = { code: "drains/budget-allows-none", reason: "CHG-1042: the DBAs fail over by hand" };

  it("keeps its finding in sight and out of the verdict, and one with no use is reported", async () => {
    const waivers = [
      { ...terms, objects: [{ namespace: "shop" }], clusters: ["prod-*"], expires: "2099-01-31" },
      { code: "nodes/cordoned", reason: "RMA", expires: "2099-01-31" },
    ];
    const args = ["--from", saveCluster(withClosedBudget()), ...configured({ checks, waivers })];
    const { code, stdout } = await plugin(args);
    expect(stdout).toMatch(/waived blocker: The worker pool would stop .*\n +Waived until 2099-01-31: CHG-1042/);
    expect(stdout).toMatch(/The waiver of nodes\/cordoned \(.*preflight.yaml:12\) is unused/);
    expect(stdout).not.toContain("Fix first");
    expect([code, stdout.split("\n").at(-2)]).toEqual([0, "READY: 0 blockers, 0 warnings, 1 waived"]);

    const plan = await judge(["plan", ...args]);
    expect(plan).toMatchObject({ code: 0, waivers: [{ state: "applied" }, { state: "unused" }] });
    expect(plan.pools.flatMap(({ order }) => order.flatMap(({ stalledBy }) => stalledBy))).toEqual(["shop/db"]);
  });

  it("expires by today's clock, although it was good when the state was saved", async () => {
    const cluster = withClosedBudget();
    const expires = cluster.ago(-24 * 60).slice(0, 10);
    const config = configured({ checks, waivers: [{ ...terms, expires }] });
    const { code, stdout } = await plugin(["--from", saveCluster(cluster), ...config]);
    expect(stdout).toContain(`expired on ${expires}, so 1 finding counts again.`);
    expect(code).toBe(2);
  });

  it("from --waive adds to the file's, and keeps a warning from failing the run", async () => {
    const cluster = withClosedBudget();
    cluster.set(cluster.node("worker-0"), "MemoryPressure", "True");
    const config = configured({ checks, waivers: [{ ...terms, expires: "2099-01-31" }] });
    const args = ["--from", saveCluster(cluster), "--fail-on", "warning", ...config];
    expect((await judge(args)).code).toBe(2);
    const report = await judge([...args, "--waive", "nodes/pressure"]);
    expect(report).toMatchObject({ code: 0, waivers: [{ state: "applied" }, { origin: "--waive", state: "applied" }] });
    expect(resultIn(report, "nodes")).toMatchObject({
      status: "pass",
      findings: [{ severity: "warning", waiver: { reason: null, expires: null } }],
    });
  });
});

it("lets a node be away for as long as its given pace, unless the reboot allowance is set too", async () => {
  const cluster = new Cluster();
  cluster.startUpdate("4.18.10", 90);
  cluster.renderConfigs();
  cluster.set(cluster.advance("worker-0", "rebooting"), "Ready", "Unknown", { minutes: 40 });
  async function found(thresholds) {
    const args = ["--from", saveCluster(cluster), "--only", "nodes", "-o", "json", ...configured({ thresholds })];
    return resultIn(JSON.parse((await plugin(args)).stdout), "nodes").found;
  }
  expect(await found({ nodeMinutes: "20-45" })).toEqual([]);
  expect(await found({ nodeMinutes: 45, rebootAllowance: "30m" })).toEqual(["warning not-ready worker-0"]);
});
