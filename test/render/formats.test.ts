import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import path from "node:path";
import jsYaml from "js-yaml";
import { describe, expect, it } from "vitest";
import { problemsIn } from "../../src/engine/problems.ts";
import { renderMarkdown } from "../../src/render/markdown/report.ts";
import { renderText } from "../../src/render/text/report.ts";
import { commandLine } from "../../src/util/wording.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { report as judged } from "../fixtures/judge.ts";
import { entry, plugin, run, save, saveCluster, scratch } from "../fixtures/plugin.ts";
import {
  allFormats,
  describeWith,
  formats,
  isFold,
  readJunit,
  readMarkdown,
  schemaErrors,
} from "../fixtures/readers.ts";
import { hostileCluster, hostileName, troubledCluster } from "../fixtures/troubled.ts";

const from = (cluster) => ["--from", saveCluster(cluster), "--skip", "payload"];
const findingsIn = ({ checks }) => checks.flatMap(({ findings }) => findings);
const checksIn = (tables) => tables.find(([[heading]]) => heading === "Check");
const forPeople = ["text", "junit", "markdown", "html"];

describeWith("xmllint", "JUnit", () => {
  it("fails a check that blocks, errs on an essential one that is unknown, and counts them", async () => {
    const cluster = troubledCluster();
    cluster.kubelets = {};
    const { code, stdout } = await plugin([...from(cluster), "-o", "junit"]);
    const value = readJunit(stdout);
    expect(code).toBe(2);
    expect(value('//testcase[@name="drains"]/failure')).toMatch(/Fix: .*\s+oc -n shop/);
    expect(value('//testcase[@name="disk"]/error')).toContain("Next: ");
    expect(value('//testcase[@name="payload"]/skipped/@message')).toBe("left out by --skip");
    expect(value('//property[@name="verdict"]/@value')).toBe("blocked");
    for (const [total, element] of Object.entries({ tests: "testcase", failures: "failure", errors: "error" }))
      expect(value(`//testsuite/@${total} = count(//${element}) and /*/@${total} = count(//${element})`)).toBe("true");
  });

  it.each([
    [[], "0 1"],
    [["--fail-on", "never"], "0 1"],
    [["--allow-unknown", "disk"], "0 0"],
    [["--fail-on", "warning", "-n", "shop"], "1 1"],
  ])("with a warning, an unknown and %j has these failures and errors: %s", async (flags, expected) => {
    const cluster = new Cluster();
    cluster.pool("worker").spec.paused = true;
    cluster.kubelets = {};
    const value = readJunit((await plugin([...from(cluster), ...flags, "-o", "junit"])).stdout);
    expect(value('concat(/*/@failures, " ", /*/@errors)')).toBe(expected);
  });

  it("stays valid whatever the cluster says", async () => {
    const value = readJunit((await plugin([...from(hostileCluster()), "-o", "junit"])).stdout);
    expect(value('//testcase[@name="operators"]/*')).toContain('"><b class=injected> ]]> &amp;');
  });
});

it("Markdown gives the verdict, each cause with its command, and a row for each check", async () => {
  const { markdown, document } = await allFormats(from(troubledCluster()));
  const { code, tables } = readMarkdown(markdown);
  expect(markdown).toMatch(
    /^# Upgrade preflight: prod-east, 4.18.9 → 4.18.10 \(patch\)\n\n\*\*BLOCKED\*\*: 2 blockers/,
  );
  expect(code).toContain("oc debug node/master-0 -- chroot /host crictl rmi --prune");
  const ran = document.checks.map(({ id }) => id).filter((id) => id !== "payload");
  expect(
    checksIn(tables)
      .slice(1)
      .map(([id]) => id),
  ).toEqual(ran);
});

it("text and Markdown give each command and its undo a line of their own, with the run's context and the risk", async () => {
  const report = await judged(troubledCluster(), { clusterFlags: ["--context", "prod east"] });
  const fixes = problemsIn(report.checks).flatMap(({ root }) => root.fixes ?? []);
  const commands = fixes.flatMap(({ commands, undo }) => [...commands, ...undo]).map(commandLine);
  const text = renderText(report, { colour: false, columns: 50 });
  const lines = text.split("\n").map((line) => line.trim());
  expect(commands).toContain("oc debug node/master-0 --context 'prod east' -- chroot /host crictl rmi --prune");
  expect(lines).toEqual(expect.arrayContaining(commands));
  expect(readMarkdown(renderMarkdown(report)).code).toEqual(expect.arrayContaining(commands));
  expect(text).toContain("Fix: [manual] ");
});

it("cluster text stays text in every format, and in a shell", async () => {
  const reports = await allFormats(from(hostileCluster()));
  for (const format of formats) expect(reports[format], format).not.toMatch(/(?!\n)[\p{Cc}\u202e]/u);
  expect(jsYaml.load(reports.yaml)).toEqual(reports.document);

  const { kinds, text, code, tables, html } = readMarkdown(reports.markdown);
  const own = [
    "heading",
    "paragraph",
    "blockquote",
    "list",
    "list_item",
    "table",
    "strong",
    "codespan",
    "text",
    "space",
    "html",
  ];
  expect(html.filter((tag) => !isFold(tag))).toEqual([]);
  expect(own).toEqual(expect.arrayContaining([...kinds]));
  expect(text).not.toMatch(/[@#$<>[\]*|\\&`]|evil|:tada/);
  expect(code).toEqual(expect.arrayContaining(["@admins", "#12", "**bold**", "www.evil.invalid", "``"]));
  // A bar in the name of the node would have cut its cell short.
  expect(checksIn(tables).find(([id]) => id === "drains")[2]).toMatch(/node \d of \d/);

  const commands = findingsIn(reports.document)
    .flatMap(({ fixes = [] }) => fixes.flatMap((fix) => fix.commands.map(commandLine)))
    .filter((command) => command.includes("touch"));
  const cwd = scratch();
  expect(commands.length).toBeGreaterThanOrEqual(3);
  for (const command of commands) {
    const words = execFileSync("sh", ["-c", `oc() { printf '%s\\n' "$@"; }; ${command}`], { cwd }).toString();
    expect(words).toContain(`${hostileName}\n`);
  }
  expect(readdirSync(cwd)).toEqual([]);
});

it("every format shows a waived finding, and an expired or unused waiver", async () => {
  const waiver = (code, reason, expires) => ({ code, reason, expires });
  const config = save("config.yaml", {
    waivers: [
      waiver("disk/no-room", "Grown tonight", "2999-01-01"),
      waiver("drains/budget-allows-none", "Stopped by hand", "2020-01-01"),
      waiver("nodes/cordoned", "Spare", "2999-01-01"),
    ],
  });
  const reports = await allFormats([...from(troubledCluster()), "--config", config]);
  for (const format of forPeople) {
    for (const words of [
      "waived blocker",
      "Grown tonight",
      "expired on 2020-01-01",
      "is unused",
      "1 blocker, 1 warning, 1 waived",
    ])
      expect(reports[format], format).toContain(words);
  }
  expect(reports.junit.match(/<failure/g)).toHaveLength(1);
});

describe("--report", () => {
  it("writes what -o prints, keeps a link and a mode, and leaves nothing else", async () => {
    const dir = scratch();
    const real = save("real.md", "old", dir);
    chmodSync(real, 0o640);
    symlinkSync(real, path.join(dir, "link.md"));
    const files = ["--report", `markdown=${dir}/link.md`, "--report", "json=/dev/null"];
    const { code, stdout } = await plugin([...from(troubledCluster()), "-o", "markdown", ...files]);
    expect([code, readFileSync(real, "utf8"), statSync(real).mode & 0o777]).toEqual([2, stdout, 0o640]);
    expect(lstatSync(path.join(dir, "link.md")).isSymbolicLink()).toBe(true);
    expect(readdirSync(dir).sort()).toEqual(["link.md", "real.md"]);
  });

  it("keeps the old file when the new one cannot be written whole", async () => {
    const dir = scratch();
    const file = save("report.html", "old", dir);
    const args = [entry, ...from(troubledCluster()), "--report", `html=${file}`];
    const { code, stdout, stderr } = await run("sh", ["-c", 'ulimit -f 4; exec "$@"', "sh", process.execPath, ...args]);
    expect([code, readFileSync(file, "utf8"), readdirSync(dir)]).toEqual([1, "old", ["report.html"]]);
    expect(stderr).toContain("Cannot write --report");
    expect(stdout).toContain("BLOCKED");
  });

  // No cluster is configured, so each of these errors comes before any is read.
  it.each([
    [["--report", "html=missing/report.html"], "its folder does not exist"],
    [["--report", "html=."], "it is a folder"],
    [["--report", "html=a", "--report", "json=./a"], "named twice"],
    [["--report", "json=state.json", "--from", "state.json"], "is an input"],
    [["--report", "pdf=a"], "FORMAT=FILE"],
    [["--report", "html=a", "--watch"], "--report does not go with --watch"],
    [["plan", "-o", "html"], "-o html does not go with plan"],
    [["--baseline", "missing.json"], "Cannot read --baseline"],
    [["--baseline", "state.json"], "is not a report"],
    [["--all-contexts"], "has no contexts"],
    [["--all-contexts", "--token", "sesame"], "--token is for one cluster"],
    [["--contexts", "a", "--from", "state.json"], "--from is for one cluster"],
    [["--concurrency", "2"], "goes with --contexts"],
  ])("%j is refused, and nothing is written", async (args, cause) => {
    const cwd = scratch();
    save("state.json", "{}", cwd);
    const { code, stdout, stderr } = await plugin(args, { cwd });
    expect([code, stdout, readdirSync(cwd)]).toEqual([1, "", ["state.json"]]);
    expect(stderr).toContain(cause);
  });
});

describe("--baseline", () => {
  async function baselineOf(cluster, ...flags) {
    const file = path.join(scratch(), "before.json");
    await plugin([...from(cluster), ...flags, "--report", `json=${file}`]);
    expect(existsSync(file)).toBe(true);
    return file;
  }
  const marksIn = (document) => Object.fromEntries(findingsIn(document).map((one) => [one.id, one.sinceBaseline]));

  it("marks findings as new, unchanged or gone, and an old blocker still blocks", async () => {
    const before = troubledCluster();
    before.set(before.operator("ingress"), "Degraded", "True", { message: "No routers" });
    const after = troubledCluster();
    after.set(after.operator("network"), "Degraded", "True");
    const reports = await allFormats([...from(after), "--baseline", await baselineOf(before)]);
    const { document } = reports;
    expect([reports.code, schemaErrors("report", document)]).toEqual([2, []]);
    expect(marksIn(document)).toMatchObject({
      "disk/no-room:Node/master-0": "unchanged",
      "operators/degraded:ClusterOperator/network": "new",
    });
    expect(document.baseline.gone.map(({ id }) => id)).toEqual(["operators/degraded:ClusterOperator/ingress"]);
    const counts = `1 new, ${findingsIn(document).length - 1} unchanged, 1 gone`;
    for (const format of forPeople) {
      for (const words of ["unchanged blocker", "new blocker", "No routers", counts])
        expect(reports[format], format).toContain(words);
    }
  });

  it("takes a warning that became a blocker for new, and nothing for gone that was not looked for", async () => {
    const before = troubledCluster();
    before.pool("worker").spec.paused = true;
    const after = troubledCluster();
    after.kubelets = {};
    const earlier = JSON.parse(readFileSync(await baselineOf(before, "--skip", "workloads"), "utf8"));
    // As the first release wrote it.
    for (const finding of findingsIn(earlier)) delete finding.causedBy;
    const file = save("old.json", { ...earlier, waivers: undefined, via: undefined, steps: undefined });
    const { document, text } = await allFormats([...from(after), "--baseline", file]);
    expect(marksIn(document)["drains/budget-allows-none:PodDisruptionBudget/shop/db"]).toBe("new");
    expect(document.baseline.gone.map(({ code }) => code)).toEqual(["pools/paused"]);
    expect(document.baseline.unchecked.map(({ code }) => code)).toEqual(["disk/no-room", "disk/tight"]);
    expect(document.baseline.unseenThen).toEqual(["workloads"]);
    expect(text).toContain("cannot tell what became of 2 findings");
  });

  it("refuses a report that was narrowed to another namespace", async () => {
    const file = await baselineOf(troubledCluster(), "-n", "shop");
    expect((await plugin(["--baseline", file])).stderr).toContain("run with -n shop");
  });
});

describe("-n", () => {
  it("shows one namespace's findings, says what it hides, and keeps the verdict", async () => {
    const reports = await allFormats([...from(troubledCluster()), "-n", "billing"]);
    const { document } = reports;
    expect([reports.code, document.verdict, schemaErrors("report", document)]).toEqual([2, "blocked", []]);
    expect(findingsIn(document).map(({ id }) => id)).toEqual(["workloads/one-replica:Namespace/billing"]);
    for (const format of forPeople) {
      expect(reports[format], format).toMatch(/that hides 2 blockers, 1 warning and \d+ notes/);
      expect(reports[format], format).toContain("2 blockers, 1 warning");
      expect(reports[format], format).not.toContain("crictl");
    }
    expect(reports.junit.match(/<failure/g)).toHaveLength(2);
  });

  it("still fails on a warning that it hides, and points out a namespace that does not exist", async () => {
    const cluster = new Cluster();
    cluster.add({ apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } });
    cluster.pool("worker").spec.paused = true;
    const { code, stdout } = await plugin([...from(cluster), "-n", "shpo", "--fail-on", "warning"]);
    expect(code).toBe(2);
    expect(stdout).toContain("namespace shpo, which does not exist; that hides 1 warning");
  });
});
