import { mkdirSync, symlinkSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import jsYaml from "js-yaml";
import { describe, expect, it } from "vitest";
import { pods } from "../../src/cluster/inputs/pods.ts";
import { savedFiles } from "../../src/sources/saved/files.ts";
import { openSavedSource } from "../../src/sources/saved/saved-source.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { sourceFor } from "../fixtures/dumps.ts";
import { resultIn } from "../fixtures/judge.ts";
import { local } from "../fixtures/placement.ts";
import { documentsOf, plugin, save, saveCluster, scratch } from "../fixtures/plugin.ts";

const judge = async (args, options) => JSON.parse((await plugin([...args, "-o", "json"], options)).stdout);
const asYaml = (documents) => documents.map((document) => jsYaml.dump(document, { noRefs: true })).join("---\n");

it("gives one report for JSON, YAML, PowerShell's UTF-16, a folder and stdin", async () => {
  const cluster = new Cluster();
  cluster.node("worker-1").spec.unschedulable = true;
  const expected = await judge(["--from", saveCluster(cluster)]);
  expect(expected.verdict).toBe("blocked");

  const [list, ...rest] = documentsOf(cluster);
  const yaml = asYaml([list, ...rest]);
  const folder = scratch();
  mkdirSync(path.join(folder, "deeper"));
  save("objects.YML", asYaml(list.items), folder);
  save("deeper/rest.json", rest, folder);
  save("notes.txt", "{ not read", folder);
  expect(await judge(["--from", folder])).toEqual(expected);
  expect(await judge(["--from", "-"], { input: yaml })).toEqual(expected);
  expect(
    await judge(["--from", save("state", Buffer.from(`\ufeff${yaml.replaceAll("\n", "\r\n")}`, "utf16le"))]),
  ).toEqual(expected);
});

it.each([
  ["UTF-8", "", (text) => Buffer.from(`\ufeff${text}`)],
  ["UTF-8", "---\n", (text) => Buffer.from(`\ufeff${text}`)],
  ["UTF-16", "", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
])("reads files in %s that were joined, each with its byte-order mark and %j", async (_, start, encode) => {
  const saved = new Cluster().all("Pod").slice(0, 3);
  const joined = Buffer.concat(saved.map((pod) => encode(start + asYaml([pod]))));
  const source = await openSavedSource(savedFiles([save("pods.yaml", joined)]));
  const { items } = await source.read(pods);
  expect(items.map(({ metadata }) => metadata.name).sort()).toEqual(saved.map(({ metadata }) => metadata.name).sort());
});

it("counts ages from when the state was saved", async () => {
  const cluster = new Cluster({ now: Date.parse("2020-01-01T12:00:00Z") });
  cluster.set(cluster.operator("ingress"), "Available", "False", { minutes: 2 });
  const file = saveCluster(cluster);
  expect(resultIn(await judge(["--from", file]), "operators").found).toEqual(["note unavailable ingress"]);
  save("timestamp", "2020-01-01 14:30:00.915 +0200 CEST m=+1.65\n", path.dirname(file));
  const report = await judge(["--from", path.dirname(file)]);
  expect(report.cluster.observedAt).toBe("2020-01-01T12:30:00.000Z");
  expect(resultIn(report, "operators").status).toBe("block");
});

describe("coverage", () => {
  const pod = (namespace) => ({ apiVersion: "v1", kind: "Pod", metadata: { name: "p", namespace } });
  const list = (items, metadata) => ({ apiVersion: "v1", kind: "PodList", metadata, items });
  const read = async (files) => {
    const { shortfall, namespaces } = await (await sourceFor(files)).read(pods);
    return shortfall ? (namespaces ?? []) : "all";
  };

  it.each([
    ["two namespaces", { "p.json": list([pod("a"), pod("b")]) }, "all"],
    ["one namespace", { "p.json": list([pod("a")]) }, ["a"]],
    ["a typed list with null items", { "p.json": list(null) }, "all"],
    ["an untyped empty list", { "p.json": { apiVersion: "v1", kind: "List", items: [] } }, []],
    ["a first page", { "p.json": list([pod("a"), pod("b")], { continue: "more" }) }, []],
    [
      "inspected namespaces",
      { "namespaces/a/core/pods.json": list([pod("a")]), "namespaces/b/core/pods.json": list([]) },
      ["a", "b"],
    ],
  ])("of %s", async (_, files, expected) => {
    expect(await read(files)).toEqual(expected);
  });
});

it.each([
  ["broken YAML", 'kind: Secret\ndata:\n  token: "sesame\n  x: [', "not valid YAML or JSON"],
  ["cut-off JSON", '{"kind": "List", "items": [{"token": "sesame"', "is cut off"],
  ["a cut-off list", "apiVersion: v1\nitems:\n- kind: Node\n  metadata: {name: a}\n", "is cut off"],
  ["a table", "NAME      STATUS\nmaster-0  Ready\n", "table from plain oc get"],
  ["an empty file", "", "is empty"],
  [
    "a wrong type",
    "apiVersion: v1\nkind: Node\nmetadata: {name: a}\nstatus: {conditions: 3, nodeInfo: {kubeletVersion: v1.31.4}}\n",
    "malformed Node a (status.conditions",
  ],
  ["a compressed word", gzipSync("sesame"), "holds no Kubernetes object"],
])("refuses %s in one line that quotes no content", async (_, content, cause) => {
  const file = save("state.yaml", content);
  const { code, stderr } = await plugin(["--from", file]);
  expect(code).toBe(1);
  expect(stderr).toMatch(/^error: .*\n$/);
  expect(stderr).toContain(file);
  expect(stderr).toContain(cause);
  expect(stderr).not.toContain("sesame");
});

it.each([
  ["a pool", (cluster) => cluster.pool("worker"), "lack MachineConfigPool worker"],
  ["a node", (cluster) => cluster.node("worker-2"), "lack Node worker-2"],
  ["a namespace's pods", (cluster) => cluster.get("Pod", "db-0"), "no pod of PodDisruptionBudget shop/db"],
  ["a volume", (cluster) => cluster.get("PersistentVolume", "pv-db-0"), "lack PersistentVolume pv-db-0"],
])("does not take a kind as complete when other objects name %s that it lacks", async (_, pick, reason) => {
  const cluster = new Cluster();
  local(cluster, cluster.addApp("shop/db", ["worker-2"], { budget: { maxUnavailable: 1 } }).pods[0]);
  cluster.remove(pick(cluster));
  const { status, gaps } = resultIn(await judge(["--from", saveCluster(cluster)]), "drains");
  expect([status, gaps[0].reason]).toEqual(["unknown", expect.stringContaining(reason)]);
});

it("reads a linked file, and does not date it by an older dump beside it", async () => {
  const cluster = new Cluster();
  cluster.set(cluster.operator("ingress"), "Available", "False", { minutes: 600 });
  const folder = path.dirname(save("timestamp", "2026-02-27 09:00:00 +0000 UTC\n"));
  symlinkSync(saveCluster(cluster), path.join(folder, "later.json"));
  expect(resultIn(await judge(["--from", folder]), "operators").found).toEqual(["blocker unavailable ingress"]);
});
