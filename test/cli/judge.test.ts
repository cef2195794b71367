import { readFileSync } from "node:fs";
import path from "node:path";
import Ajv from "ajv/dist/2020.js";
import jsYaml from "js-yaml";
import { describe, expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { entry, plugin, root, run, saveCluster } from "../fixtures/plugin.ts";

function saved(state) {
  const cluster = new Cluster();
  if (state.includes("warning")) cluster.pool("worker").spec.paused = true;
  if (state.includes("blocker")) cluster.node("master-1").spec.unschedulable = true;
  if (state.includes("unknown")) cluster.kubelets = {};
  return ["--from", saveCluster(cluster), "--skip", "payload"];
}

it.each([
  ["healthy", [], 0, "ready"],
  ["warning", [], 0, "ready"],
  ["warning", ["--fail-on", "warning"], 2, "ready"],
  ["blocker", [], 2, "blocked"],
  ["blocker", ["--fail-on", "never"], 0, "blocked"],
  ["blocker", ["--only", "operators,disk"], 0, "ready"],
  ["unknown", [], 3, "incomplete"],
  ["unknown", ["--fail-on", "never"], 0, "incomplete"],
  ["unknown", ["--allow-unknown", "disk"], 0, "incomplete"],
  ["unknown", ["--allow-unknown", "drains"], 3, "incomplete"],
  ["unknown and blocker", ["--allow-unknown", "disk"], 2, "blocked"],
])("a cluster with %s and flags %j exits %i as %s", async (state, flags, code, verdict) => {
  const result = await plugin([...saved(state), ...flags, "-o", "json"]);
  expect([result.code, JSON.parse(result.stdout).verdict, result.stderr]).toEqual([code, verdict, ""]);
});

it.each([
  [["--only", "disc"], 'no check "disc"'],
  [["--only", "disk", "--skip", "disk"], "no check to run"],
  [["--to", "4.019"], "or a minor"],
  [["--to", "4.20", "--via", "auto", "--to-image", "mirror.example/release:4.20.5"], "whole version"],
  [["--to", "4.19.3", "--to-latest"], "cannot be used with"],
  [["--to-image", "4.19.3"], "pull spec"],
  [["-o", "xml"], "Allowed choices"],
  [["--disk-need", "master=9-2"], "ROLE=LOW-HIGH"],
  [["--request-timeout", "soon"], "duration"],
  [["--tokn=sesame"], "unknown option '--tokn'."],
  [["4.19.3"], "Name a target with --to"],
  [[], "No cluster is configured"],
])("%j is one line and exit 1", async (args, cause) => {
  const { code, stdout, stderr } = await plugin(args);
  expect([code, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(/^error: .*\n$/);
  expect(stderr).toContain(cause);
});

describe("the report", () => {
  const schemaFile = path.join(root, "docs/report.schema.json");

  it("is the same in JSON and YAML, follows the schema, and lists what was left out", async () => {
    const args = saved("blocker, warning and unknown");
    const report = JSON.parse((await plugin([...args, "-o", "json"])).stdout);
    expect(jsYaml.load((await plugin([...args, "-o", "yaml"])).stdout)).toEqual(report);
    const validate = new Ajv({ strict: true }).compile(JSON.parse(readFileSync(schemaFile, "utf8")));
    expect([validate(report), validate.errors]).toEqual([true, null]);
    expect(validate({ ...report, verdict: "fine" })).toBe(false);
    expect(report.leftOut).toEqual(["payload"]);
    expect(report.checks.find(({ id }) => id === "payload")).toMatchObject({
      status: "skipped",
      summary: "left out by --skip",
    });
  });

  it("keeps cluster text from steering the terminal or the shell", async () => {
    const cluster = new Cluster();
    const operator = cluster.addOperator("x; rm -rf ~");
    cluster.set(operator, "Available", "False", { message: "\u001b[2J\u009b2J\rREADY\u202e" });
    for (const format of ["text", "json", "yaml"]) {
      const { stdout } = await plugin(["--from", saveCluster(cluster), "-o", format]);
      expect(stdout.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
      if (format === "text") expect(stdout).toContain("oc describe clusteroperator 'x; rm -rf ~'");
    }
  });

  it.runIf(process.platform === "linux")("has colour and progress on a terminal only, and obeys NO_COLOR", async () => {
    const args = saved("healthy");
    const onTerminal = (env, columns = 80) =>
      run("script", ["-qec", [`stty cols ${columns};`, process.execPath, entry, ...args].join(" "), "/dev/null"], {
        env: { TERM: "xterm", ...env },
      });
    const green = "\u001b[32mREADY";
    expect((await onTerminal({}, 0)).stdout).toContain(green);
    expect((await onTerminal()).stdout).toContain("Reading");
    expect((await onTerminal({ NO_COLOR: "1" })).stdout).not.toContain("\u001b[3");
    expect((await plugin(args)).stdout).toMatch(/\nREADY: 0 blockers, 0 warnings\n$/);
  });
});

it.each([
  [["--watch", "--fail-on", "blocker"], "--fail-on does not go with --watch"],
  [["--watch", "--from", "x"], "--from does not go with --watch"],
  [["--watch", "-o", "yaml"], "Choose from text, json."],
  [["--auto-pause"], "--auto-pause goes with --watch"],
  [["--watch", "--pause-on", "disk"], "Choose from etcd, operators."],
  [["plan", "--watch"], "does not go with plan"],
])("%j is a usage error", async (args, cause) => {
  expect(await plugin(args)).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining(cause) });
});
