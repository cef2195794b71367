import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { verifyInputs } from "../../checks/verify/index.ts";
import { checkComparable, provenanceOf } from "../../src/cli/input/earlier-state.ts";
import { record } from "../../src/sources/capture/record.ts";
import { textOf } from "../fixtures/capture.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { plugin } from "../fixtures/plugin.ts";
import { sourceOf } from "../fixtures/source.ts";
import { addServed, stateOf } from "../fixtures/verify.ts";

const folder = mkdtempSync(path.join(tmpdir(), "verify-"));
afterAll(() => rmSync(folder, { recursive: true }));

describe("two states", () => {
  async function compare(change, { unread, isTimeExact = true, paths = [] } = {}) {
    const cluster = new Cluster();
    const before = provenanceOf(await stateOf(sourceOf(cluster, unread)), ["."], isTimeExact);
    cluster.now += 60_000;
    change(cluster);
    return checkComparable(before, provenanceOf(await stateOf(sourceOf(cluster)), paths, true));
  }
  const unnamed = ["clusterversions", "infrastructures"];
  function newMasters(cluster) {
    for (const { metadata } of cluster.nodes("master")) metadata.name += "-new";
  }

  it("are refused if they are of two clusters, by ID or else by masters", async () => {
    await expect(compare((c) => (c.version.spec.clusterID = "other"))).rejects.toThrow(
      /another cluster: its cluster ID/,
    );
    await expect(compare(newMasters, { unread: unnamed })).rejects.toThrow("no master in common");
    expect(await compare(newMasters)).toEqual([]);
  });

  it("are refused in the wrong order, by time or by release", async () => {
    const back = (c) => (c.now -= 120_000);
    await expect(compare(back)).rejects.toThrow("is newer than the state to verify");
    expect(await compare(back, { isTimeExact: false })).toEqual([]);

    const cluster = new Cluster();
    const older = provenanceOf(await stateOf(sourceOf(cluster)), ["a"], false);
    cluster.startUpdate("4.18.10");
    const newer = provenanceOf(await stateOf(sourceOf(cluster)), ["b"], false);
    expect(() => checkComparable(newer, older)).toThrow("it is at 4.18.10, and that is at 4.18.9. Swap");
    // Files without nodes are dated by their last change, which may be long before they were saved.
    expect(
      checkComparable(
        { ...older, observedAt: newer.observedAt + 3_600_000, isTimeExact: false },
        { ...newer, paths: [] },
      ),
    ).toEqual([]);
  });

  it("are remarked on if they are one, or if the first names no cluster", async () => {
    expect(await compare(() => {}, { paths: [process.cwd()] })).toEqual([expect.stringContaining("the same state")]);
    expect(await compare(() => {}, { unread: [...unnamed, "nodes"] })).toEqual([
      expect.stringContaining("taken to be"),
    ]);
  });
});

it("words every format for after the update, and takes -n and waivers", async () => {
  const cluster = new Cluster();
  const web = addServed(cluster, "web");
  async function save(name) {
    const file = path.join(folder, name);
    writeFileSync(file, textOf(await record(sourceOf(cluster), { inputs: verifyInputs(), target: { latest: true } })));
    return file;
  }
  const before = await save("before");
  cluster.now += 3_600_000;
  web.down();
  const args = ["verify", "--before", before, "--from", await save("after")];
  const formats = ["markdown", "html", "junit"];
  const [failed, waived] = await Promise.all([
    plugin([...args, "-n", "shop", ...formats.flatMap((one) => ["--report", `${one}=${path.join(folder, one)}`])]),
    plugin([...args, "--waive", "verify-workloads/unavailable", "--skip", "verify-services"]),
  ]);
  expect([failed.code, waived.code]).toEqual([2, 0]);
  expect(waived.stdout).toContain("VERIFIED");
  for (const text of [failed.stdout, ...formats.map((one) => readFileSync(path.join(folder, one), "utf8"))]) {
    expect(text).toMatch(/FAILED/);
    expect(text).toContain("shop/web");
    expect(text).not.toMatch(/No target|Start it|adm upgrade|BLOCKED/);
  }
});
