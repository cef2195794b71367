// -o prometheus and the nightly recipe's rules, as Prometheus's own tool reads them.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { text } from "node:stream/consumers";
import { expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";
import { renderPrometheus } from "../../src/render/prometheus.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { report } from "../fixtures/judge.ts";
import { root, run, save } from "../fixtures/plugin.ts";
import { troubledCluster } from "../fixtures/troubled.ts";
import { describeLab } from "./lab.ts";
import { listen } from "./ports.ts";
import { tool } from "./tools.ts";

const recipe = (name) => path.join(root, "plugin/recipes", name);
const rules = recipe("nightly-alerts.yaml");

async function expectPromtool(args, options) {
  const { code, stdout, stderr } = await run(tool("promtool"), args, options);
  expect(code, stdout + stderr).toBe(0);
}

async function fleetMetrics() {
  const clusters = [
    { name: "calm", report: await report(new Cluster()) },
    { name: 'a"b\\c', report: await report(troubledCluster()) },
    { name: "gone", report: null },
  ];
  return renderPrometheus(clusters, 0);
}

function metrics() {
  it("passes promtool's checks", async () => {
    await expectPromtool(["check", "metrics"], { input: await fleetMetrics() });
    await expectPromtool(["check", "rules", "--lint-fatal", rules]);
  });

  it("raises an alert for a cluster that is blocked or was not judged, and when runs stop", async () => {
    const samples = (await fleetMetrics()).split("\n").filter((line) => /^\w+_(verdict|last_run)/.test(line));
    const series = samples.map((line) => {
      const [, name, value] = /^(.*) (\d+)$/.exec(line);
      return { series: name, values: `${value}+0x400` };
    });
    const firing = (eval_time, ...alerts) => ({
      eval_time,
      expr: 'count by (alertname, cluster) (ALERTS{alertstate="firing"})',
      exp_samples: alerts.map(([name, cluster]) => ({
        labels: `{alertname="UpgradePreflight${name}"${cluster ? `,cluster=${JSON.stringify(cluster)}` : ""}}`,
        value: 1,
      })),
    });
    const verdicts = [
      ["Blocked", 'a"b\\c'],
      ["Incomplete", "gone"],
    ];
    const stale = ["calm", 'a"b\\c', "gone"].map((cluster) => ["NotRunning", cluster]);
    const tests = [
      {
        interval: "5m",
        input_series: series,
        promql_expr_test: [firing("25h", ...verdicts), firing("27h", ...verdicts, ...stale)],
      },
      { interval: "5m", input_series: [], promql_expr_test: [firing("1h", ["NotRunning"])] },
    ];
    await expectPromtool([
      "test",
      "rules",
      save("tests.json", { rule_files: [rules], evaluation_interval: "5m", tests }),
    ]);
  });

  it("is pushed by the nightly recipe's second container, only if that is given a URL", async () => {
    const cronJob = parse(readFileSync(recipe("nightly.yaml"), "utf8")).objects.at(-1);
    const [shell, flag, script] = cronJob.spec.jobTemplate.spec.template.spec.containers[1].command;
    const file = save("preflight.prom", await fleetMetrics());
    const received = [];
    const server = createServer(async (request, response) => {
      received.push([request.method, await text(request)]);
      response.end();
    });
    onTestFinished(() => server.close().closeAllConnections());
    const url = `http://127.0.0.1:${await listen(server)}/metrics/job/upgrade-preflight`;
    const push = (PUSH_URL) =>
      run(shell, [flag, script.replaceAll("/metrics/", `${path.dirname(file)}/`)], {
        env: { PUSH_URL, no_proxy: "*" },
      });
    expect([(await push("")).code, received]).toEqual([0, []]);
    expect((await push(url)).code).toBe(0);
    expect(received).toEqual([["PUT", readFileSync(file, "utf8")]]);
  });
}

describeLab("metrics", metrics, ["promtool"]);
