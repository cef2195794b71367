import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { pods } from "../../src/cluster/inputs/pods.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { captureFrom, judgeTree, reasons, statuses } from "../fixtures/dump-judging.ts";
import {
  absencesOf,
  inspectTree,
  judgeFrom,
  kubeletsOf,
  listOf,
  served,
  sourceFor,
  sourceFrom,
  tarOf,
  writeTree,
  yamlOf,
} from "../fixtures/dumps.ts";
import { resultIn } from "../fixtures/judge.ts";
import { object } from "../fixtures/objects.ts";
import { plugin, save, scratch } from "../fixtures/plugin.ts";
import { sourceOf } from "../fixtures/source.ts";

describe("several paths", () => {
  const cordoned = (resourceVersion, now) => {
    const cluster = served(new Cluster({ now }), resourceVersion);
    cluster.node("worker-1").spec.unschedulable = true;
    return cluster;
  };
  const now = new Cluster().now;
  const dumpOf = (cluster) => ({ tree: inspectTree(cluster) });
  const captureOf = (cluster) => captureFrom(sourceOf(cluster));

  it.each([
    ["dumps", dumpOf],
    ["captures", captureOf],
  ])("give the newer object and drop the deleted, in either order: %s", async (_, saved) => {
    const before = cordoned(100, now - 2 * 36e5);
    before.addPod("openshift-etcd/gone", "master-0");
    const [old, recent] = [dumpOf(served(before)), await saved(served(new Cluster(), 200))];
    for (const paths of [
      { old, recent },
      { recent, old },
    ]) {
      const report = await judgeFrom(paths);
      expect([...statuses(report, "nodes"), report.cluster.observedAt]).toEqual(["pass", new Date(now).toISOString()]);
      expect(report.assumptions).toContain("old was saved 2 h before recent, and is taken to be still true.");
      expect((await (await sourceFrom(paths)).read(pods)).items).toHaveLength(12);
    }
  });

  it("say that a dump is older than the files that were added to it", async () => {
    const old = dumpOf(served(new Cluster({ now: now - 72 * 36e5 })));
    const today = new Cluster();
    for (const { stats } of Object.values(today.kubelets)) stats.node.fs.time = today.ago(0);
    const report = await judgeFrom({ old, "kubelets.json": kubeletsOf(today) });
    expect(report.assumptions).toContain("old was saved 3 days before kubelets.json, and is taken to be still true.");
  });

  describe("with a whole capture and a damaged file", () => {
    const at = (hours) => served(new Cluster({ now: now + hours * 36e5 }));
    const cut = (bytes) => bytes.subarray(0, -2000);
    const dated = { capture: captureOf, archive: (cluster) => tarOf(inspectTree(cluster)) };
    const verdict = async (more) => (await judgeFrom({ whole: await captureOf(at(0)), ...more })).verdict;

    it.each(Object.keys(dated))("are ready only if the damaged %s is the older", async (form) => {
      expect(await verdict({ earlier: cut(await dated[form](at(-2))) })).toBe("ready");
      expect(await verdict({ later: cut(await dated[form](at(2))) })).toBe("incomplete");
    });

    it.each(["today.yaml", "kubelets.json"])("are not ready if %s does not say when it was saved", async (name) => {
      expect(await verdict({ [name]: "" })).toBe("incomplete");
    });
  });

  it("let a newer file overrule a capture", async () => {
    const report = await judgeFrom({
      capture: await captureOf(served(new Cluster())),
      node: cordoned(200).node("worker-1"),
    });
    expect(statuses(report, "nodes", "disk", "quorum")).toEqual(["block", "pass", "pass"]);
  });

  it.each([
    ["cluster ID", (other) => Object.assign(other.version.spec, { clusterID: "another" })],
    [
      "infrastructure name",
      (other) => Object.assign(other.get("Infrastructure", "cluster").status, { infrastructureName: "test-1" }),
    ],
    ["master pool", (other) => Object.assign(other.pool("master").metadata, { uid: "another" })],
    [
      "no master in common",
      (other) =>
        other.nodes("master").map(({ metadata }) => Object.assign(metadata, { name: `other-${metadata.name}` })),
    ],
  ])("of different clusters are refused: %s", async (evidence, change) => {
    const other = served(new Cluster());
    change(other);
    for (const first of [listOf(served(new Cluster()).objects), await captureOf(served(new Cluster()))])
      await expect(sourceFrom({ first, second: listOf(other.objects) })).rejects.toThrow(
        new RegExp(`is from another cluster than .*${evidence}`),
      );
  });
});

describe("a damaged file beside whole ones", () => {
  const cluster = served(new Cluster());
  const whole = { all: listOf(cluster.objects), none: absencesOf(cluster), "kubelets.json": kubeletsOf(cluster) };

  it.each([
    ["pdb.yaml", "apiVersion: v1\nitems:\n- apiVer", ["pass", "pass", "unknown"]],
    ["more.yaml", "apiVersion: v1\nitems:\n- apiVer", ["unknown", "unknown", "unknown"]],
    ["pods.json", `Error from server (Forbidden): no\n${JSON.stringify(listOf([]))}`, ["pass", "pass", "unknown"]],
    ["odd.json", { ...cluster.node("worker-0"), status: { conditions: 3 } }, ["unknown", "pass", "unknown"]],
    [
      "label.json",
      object("v1", "Pod", "a/p", { metadata: { labels: { a: { toString: 1 } } } }),
      ["pass", "pass", "unknown"],
    ],
    ["dump.bz2", Buffer.from("425a6839314159265359", "hex"), ["unknown", "unknown", "unknown"]],
  ])("%s makes unknown what it may have held", async (name, content, expected) => {
    const report = await judgeFrom({ ...whole, [name]: content });
    expect([report.verdict, statuses(report, "nodes", "operators", "drains")]).toEqual(["incomplete", expected]);
    expect(reasons(report, "drains")).toContainEqual(expect.stringContaining(name));
  });

  it("that fails its checksum gives no disk figures", async () => {
    const packed = gzipSync(kubeletsOf(cluster));
    packed[packed.length - 6] ^= 1;
    const report = await judgeFrom({ all: whole.all, "kubelets.json.gz": packed });
    expect(statuses(report, "nodes", "disk")).toEqual(["pass", "unknown"]);
    expect(reasons(report, "disk")[0]).toContain("kubelets.json.gz is a damaged gzip file");
  });

  it("is noticed in a folder though it has no extension", async () => {
    const report = await judgeTree({ ...whole, more: '{"apiVersion": "v1", "items": [{"apiV' });
    expect([report.verdict, report.assumptions[1]]).toEqual([
      "incomplete",
      "dump/more is cut off, so what it held is unknown.",
    ]);
  });

  it("still blocks for the whole objects before the cut", async () => {
    const failing = served(new Cluster());
    failing.set(failing.operator("ingress"), "Available", "False");
    const text = yamlOf(listOf([...failing.all("Node"), ...failing.all("ClusterOperator")]));
    expect(resultIn(await judgeFrom({ "co.yaml": text.slice(0, -200) }), "operators").status).toBe("block");
  });

  it("is not an operator that has yet to come up, and so reports no version", async () => {
    const cluster = served(new Cluster());
    const operator = cluster.operator("ingress");
    const saved = () => ({
      "ingress.yaml": yamlOf({ ...operator, status: { conditions: operator.status.conditions, extension: null } }),
    });
    await expect(sourceFrom(saved())).rejects.toThrow("is cut off");
    cluster.set(operator, "Available", "False");
    expect(resultIn(await judgeFrom(saved()), "operators").findings).toMatchObject([{ code: "operators/unavailable" }]);
    const stream = `${yamlOf(cluster.operator("network"))}---\n${saved()["ingress.yaml"]}`;
    expect(reasons(await judgeFrom({ "co.yaml": stream }), "operators")).toEqual([
      expect.stringContaining("is cut off"),
    ]);
  });

  it("is refused if it is a table, with the command for a usable file", async () => {
    const table = "$ oc get nodes\nNAME       STATUS   ROLES    AGE\nmaster-0   Ready    master   9d\n";
    await expect(sourceFrom({ ...whole, "nodes.txt": table })).rejects.toThrow(
      "nodes.txt is a table from plain oc get. Save the objects themselves: oc get nodes -o json > nodes.json",
    );
    for (const tree of [{ "nodes.txt": table }, { ...whole, "nodes.yaml": table }])
      await expect(sourceFor(tree)).rejects.toThrow("is a table from plain oc get");
  });

  it("is not a table or a description that lies in their folder", async () => {
    const notes = {
      co: "NAME   VERSION   AVAILABLE\n",
      "nodes.txt": "Name: master-0\nCapacity:\n  cpu: 4\nEvents: <none>\n",
    };
    expect((await judgeTree({ ...whole, ...notes })).verdict).toBe("ready");
  });
});

it("keeps an earlier capture when the files for a new one give nothing", async () => {
  const kept = save("kept.gz", "an earlier capture");
  const cut = (await captureFrom(sourceOf(new Cluster()))).subarray(0, -100);
  const { code, stderr } = await plugin(["capture", kept, "--from", writeTree(scratch(), { "cut.gz": cut })]);
  expect([code, readFileSync(kept, "utf8")]).toEqual([1, "an earlier capture"]);
  expect(stderr).toMatch(/^error: Nothing was saved.*cut\.gz is cut off/);
});
