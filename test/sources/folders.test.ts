import { symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { budgets } from "../../src/cluster/inputs/budgets.ts";
import { savedFiles } from "../../src/sources/saved/files.ts";
import { openSavedSource } from "../../src/sources/saved/saved-source.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { withUserStall } from "../fixtures/dump-judging.ts";
import { listOf, writeTree } from "../fixtures/dumps.ts";
import { scratch } from "../fixtures/plugin.ts";

const json = (cluster, kind) => JSON.stringify(listOf(cluster.all(kind)));
const open = (folder) => openSavedSource(savedFiles([folder]));
const remarks = (source, pattern) => source.assumptions().filter((line) => pattern.test(line));
const tree = (files) => writeTree(scratch(), files);

describe("a link to a folder", () => {
  const cluster = withUserStall();
  const files = { "state/nodes.json": json(cluster, "Node"), "else/pdb.json": json(cluster, "PodDisruptionBudget") };

  it("is read, once, however it loops", async () => {
    const top = tree(files);
    for (const [link, target] of Object.entries({
      "state/a": "../else",
      "state/b": "../else",
      "else/back": "../state",
    }))
      symlinkSync(target, join(top, link));
    const source = await open(join(top, "state"));
    expect((await source.read(budgets)).items).toHaveLength(5);
    expect(remarks(source, /link/)).toEqual([]);
  });

  it.each([
    ["..", /up is a link to a folder above/],
    ["gone", /up is a link that leads nowhere/],
  ])("is named if it leads to %s", async (target, remark) => {
    const top = tree(files);
    symlinkSync(target, join(top, "state/up"));
    const source = await open(join(top, "state"));
    expect([(await source.read(budgets)).items, remarks(source, remark).length]).toEqual([[], 1]);
  });
});

describe("files of one folder", () => {
  const today = new Cluster();
  today.addPod("shop/new", "worker-0", { metadata: { creationTimestamp: today.ago(1) } });
  const saved = (nodesOf) => tree({ "nodes.json": json(nodesOf, "Node"), "pods.json": json(today, "Pod") });

  it("are quiet when saved together, also with a file for a node that has long been silent", async () => {
    const folder = saved(today);
    const past = new Cluster({ now: today.now - 72 * 36e5 });
    writeTree(folder, {
      "worker-9.json": JSON.stringify(
        past.set({ ...past.addNode("worker-9"), status: { nodeInfo: { kubeletVersion: "v1" } } }, "Ready", "Unknown"),
      ),
    });
    expect(remarks(await open(folder), /was saved|worker-9/)).toEqual([]);
  });

  it("name one that is older by the times in it", async () => {
    const source = await open(saved(new Cluster({ now: today.now - 72 * 36e5 })));
    expect(remarks(source, /was saved/)).toEqual([expect.stringMatching(/was saved 2 days before/)]);
  });

  it("name one that holds no such time, by when it was written", async () => {
    const folder = saved(today);
    const then = new Date(Date.now() - 10.5 * 24 * 36e5);
    utimesSync(join(folder, "pods.json"), then, then);
    expect(remarks(await open(folder), /was saved/)).toEqual([
      expect.stringMatching(/pods.json was saved 10 days before .*nodes.json/),
    ]);
  });
});
