import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { renderPrometheus } from "../../src/render/prometheus.ts";
import { report, waiving } from "../fixtures/judge.ts";
import { plugin, save, saveCluster } from "../fixtures/plugin.ts";
import { troubledCluster } from "../fixtures/troubled.ts";

const samplesIn = (text) => text.split("\n").flatMap((line) => /^upgrade_preflight_(.*)/.exec(line)?.[1] ?? []);

it("gives the verdict, each check's status and the findings by code, and names no object", async () => {
  const cluster = troubledCluster();
  cluster.addApp("pay/api", ["worker-0"], { budget: { minAvailable: 1 } });
  const judged = await report(cluster, { waivers: waiving("disk/no-room") });
  const text = renderPrometheus([{ name: "prod", report: judged }], 1_800_000_000_999);
  expect(samplesIn(text)).toEqual(
    expect.arrayContaining([
      'judged{cluster="prod"} 1',
      'verdict{cluster="prod",verdict="blocked"} 1',
      'verdict{cluster="prod",verdict="ready"} 0',
      'info{cluster="prod",version="4.18.9",target="4.18.10"} 1',
      'check_status{cluster="prod",check="drains",status="block"} 1',
      'check_status{cluster="prod",check="drains",status="pass"} 0',
      'findings{cluster="prod",code="drains/budget-allows-none",severity="blocker"} 2',
      'waived_findings{cluster="prod",code="disk/no-room",severity="blocker"} 1',
      'last_run_timestamp_seconds{cluster="prod"} 1800000000',
    ]),
  );
  expect(text).not.toMatch(/shop|worker-\d|master-\d|preflight_findings.*no-room/);
});

it("shows a cluster that could not be judged, whatever its name", () => {
  const cluster = String.raw`cluster="a\"b\\c d"`;
  expect(samplesIn(renderPrometheus([{ name: 'a"b\\c\nd', report: null }], 5000))).toEqual([
    `judged{${cluster}} 0`,
    `verdict{${cluster},verdict="ready"} 0`,
    `verdict{${cluster},verdict="blocked"} 0`,
    `verdict{${cluster},verdict="incomplete"} 1`,
    `last_run_timestamp_seconds{${cluster}} 5`,
  ]);
});

it("replaces the last run's file even when it cannot judge the cluster", async () => {
  const file = save("preflight.prom", "old");
  const output = ["--report", `prometheus=${file}`, "-o", "prometheus"];
  const judged = await plugin(["--from", saveCluster(troubledCluster()), "--skip", "payload", ...output]);
  expect(judged.code).toBe(2);
  expect(samplesIn(readFileSync(file, "utf8"))).toContain('verdict{cluster="prod-east",verdict="blocked"} 1');

  const failed = await plugin(["--context", "prod", ...output]);
  expect([failed.code, failed.stdout]).toEqual([1, readFileSync(file, "utf8")]);
  expect(samplesIn(failed.stdout)).toContain('judged{cluster="prod"} 0');
  expect(readdirSync(path.dirname(file))).toEqual(["preflight.prom"]);
});
