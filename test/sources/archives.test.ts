import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { nodes } from "../../src/cluster/inputs/nodes.ts";
import { image, judgeTree, reasons, statuses, withUserStall } from "../fixtures/dump-judging.ts";
import {
  hasXz,
  inspectTree,
  judgeFrom,
  listOf,
  sourceFrom,
  tarOf,
  writeTree,
  xzOf,
  yamlOf,
  zipOf,
} from "../fixtures/dumps.ts";
import { releaseOf } from "../fixtures/objects.ts";
import { plugin, save, scratch } from "../fixtures/plugin.ts";
import { signed } from "../fixtures/release-key.ts";

if (!hasXz) console.warn("SKIPPED: the tests that pack with xz need it on PATH.");

describe("an archive", () => {
  const cluster = signed(withUserStall(), releaseOf("4.18.10").image);
  const tree = inspectTree(cluster, image);
  const packers = {
    tar: tarOf,
    gzip: async (files) => gzipSync(await tarOf(files)),
    zip: zipOf,
    "a zip of PowerShell's": (files) =>
      zipOf(Object.fromEntries(Object.entries(files).map(([name, content]) => [name.replaceAll("/", "\\"), content]))),
    "a tar.gz in a zip": async (files) =>
      zipOf({ "case/dump.tgz": gzipSync(await tarOf(files)), "__MACOSX/case/._dump.tgz": "\0" }),
    ...(hasXz && { xz: async (files) => xzOf(await tarOf(files)) }),
  };

  it.each(Object.keys(packers))("gives its folder's report, whatever its name and its order: %s", async (packer) => {
    const reversed = Object.fromEntries(Object.entries(tree).reverse());
    expect(await judgeFrom({ "dump.yaml": await packers[packer](reversed) })).toEqual(await judgeTree(tree));
  });

  it("is read by the built plugin from disk and from standard input", async () => {
    const outcome = async (from, input) => (await plugin(["--from", from, "-o", "json"], { input })).stdout;
    const packed = await (packers.xz ?? packers.gzip)(tree);
    const [folder, ...others] = await Promise.all([
      outcome(writeTree(scratch(), tree)),
      outcome(save("dump", zipOf(tree))),
      outcome("-", packed),
    ]);
    expect(JSON.parse(folder).verdict).toBe("incomplete");
    expect(others).toEqual([folder, folder]);
  });

  it("that is cut off is named, and covers nothing", async () => {
    const packed = await packers.gzip(tree);
    const report = await judgeFrom({ "dump.tgz": packed.subarray(0, packed.length - 200) });
    expect(statuses(report, "cluster-version", "nodes", "operators")).toEqual(["unknown", "unknown", "unknown"]);
    expect(report.assumptions).toContain("dump.tgz is cut off, so what it held is unknown.");
  });

  it("has its links and its paths with .. named, and never followed", async () => {
    const outside = save("nodes.yaml", yamlOf(listOf(cluster.all("Node"))));
    const version = { "version.yaml": yamlOf(cluster.version), "../nodes.json": listOf(cluster.all("Node")) };
    const links = ["symlink", "link"].map((type) => ({ type, name: `${type}/nodes.yaml`, linkname: outside }));
    for (const dump of [await tarOf(version, links), zipOf({ ...version, "nodes.yaml": outside }, ["nodes.yaml"])]) {
      const source = await sourceFrom({ dump });
      expect((await source.read(nodes)).items).toEqual([]);
      expect(source.assumptions().join()).toMatch(/lies outside its archive.*nodes.yaml is a link/);
    }
  });

  it.runIf(hasXz).each([
    ["inside another", async (text) => xzOf(await tarOf({ "nodes.json.xz": xzOf(text) })), "inside another"],
    ["joined to another", (text) => Buffer.concat([xzOf(text), xzOf(text)]), "several xz files joined"],
  ])("in xz %s is not taken as read", async (_, pack, reason) => {
    const dump = await pack(JSON.stringify(listOf(cluster.all("Node"))));
    expect(reasons(await judgeFrom({ dump, version: cluster.version }), "nodes")[0]).toContain(reason);
  });
});

describe("a limit", () => {
  const node = { apiVersion: "v1", kind: "Node", metadata: { name: "a" }, spec: {} };
  const many = Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`${index}.log`, "x".repeat(1000)]));
  const laughs = Array.from(
    { length: 12 },
    (_, level) => `a${level + 1}: &a${level + 1} [${Array(9).fill(`*a${level}`)}]`,
  );
  const large = { ...node, spec: { text: "x".repeat(5000) } };

  it.each([
    ["unpacked size of a tar", { unpackedBytes: 9000 }, async () => gzipSync(await tarOf(many)), "unpacked size past"],
    ["unpacked size of a zip", { unpackedBytes: 9000 }, () => zipOf(many), "unpacked size past"],
    ["entries of a tar", { entries: 10 }, () => tarOf(many), "number of files past the limit of 10"],
    ["entries of a zip", { entries: 10 }, () => zipOf(many), "number of files past the limit of 10"],
    ["a piped zip", { heldZipBytes: 100 }, () => zipOf(many), "Save it as a file"],
    ["a JSON document", { documentBytes: 4000 }, () => listOf([large]), "document larger than"],
    ["a YAML document", { documentBytes: 4000 }, () => yamlOf(listOf([large])), "document larger than"],
    ["nesting in JSON", {}, () => '{"a":'.repeat(101), "nested deeper than the limit of 100"],
    ["nesting in YAML", {}, () => `a: ${"[".repeat(200)}`, "nested deeper than the limit of 100"],
    ["aliases", {}, () => ["a0: &a0 lol", ...laughs].join("\n"), "aliases that expand past the limit of 16 MiB"],
    ["an alias of itself", {}, () => "a: &a [*a]", "nested deeper"],
    ["packings", {}, () => Array.from({ length: 9 }).reduce((inner) => gzipSync(inner), "{}"), "packed more times"],
  ])("on %s stops the run", async (_, limits, make, refusal) => {
    await expect(sourceFrom({ file: await make() }, { limits })).rejects.toThrow(new RegExp(`^file .*${refusal}`));
  });

  it("on a document leaves a long list alone, and on aliases a few", async () => {
    const items = Array.from({ length: 200 }, (_, index) => ({ ...node, metadata: { name: `n${index}` } }));
    const aliased = `apiVersion: v1\nitems:\n- &a ${JSON.stringify(node)}\n- {<<: *a, metadata: {name: b}}\nkind: List\n`;
    const paths = { json: listOf(items), yaml: yamlOf(listOf(items)), aliased };
    const source = await sourceFrom(paths, { limits: { documentBytes: 4000 } });
    expect((await source.read(nodes)).items).toHaveLength(202);
  });
});
