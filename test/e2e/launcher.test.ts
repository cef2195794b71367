// The entry, its chunks and their code cache.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { entry, root, run, save, scratch } from "../fixtures/plugin.ts";
import { traced } from "../fixtures/traced.ts";

const example = ["--from", path.join(root, "plugin/example"), "--skip", "payload"];

function installed() {
  const dir = scratch();
  const [main, code, cache] = [path.basename(entry), "chunks.txt", "chunks.cache"].map((name) => {
    cpSync(path.join(root, "dist", name), path.join(dir, name));
    return path.join(dir, name);
  });
  return { main, code, cache };
}

describe("a run", () => {
  /** Each library, by something that only its own code says. */
  const marks = {
    zod: "$ZodType",
    "client-node": "loadFromClusterAndUser(cluster,user)",
    openpgp: "OpenPGP.js",
    ora: "simpleDotsScrolling",
    yaml: "BAD_SCALAR_START",
    "tar-stream": "Invalid tar header",
    yauzl: "end of central directory record",
    html: "<!doctype html>",
    socks: "Socks5 proxy rejected connection",
  };
  const librariesIn = (code) => Object.keys(marks).filter((library) => code.includes(marks[library]));

  it.each([
    ["--help", ["--help"], []],
    ["completion", ["__complete", "explain", "disk/"], []],
    ["judging a file", example, ["zod"]],
    ["a failed login", ["--server", "ftp://nowhere.invalid"], ["zod", "client-node", "socks"]],
    ["a YAML report", [...example, "-o", "yaml"], ["zod", "yaml"]],
  ])("for %s loads only what it uses, all from the cache", async (_, args, libraries) => {
    expect(librariesIn(readFileSync(path.join(root, "dist/chunks.txt"), "utf8"))).toEqual(Object.keys(marks));
    const { stderr, chunks } = await traced(process.execPath, [entry, ...args]);
    expect(stderr).toMatch(/^$|address is not a URL/);
    expect(librariesIn(chunks.map(({ source }) => source).join())).toEqual(libraries);
    expect(chunks.filter(({ isCached }) => !isCached)).toEqual([]);
  });

  it.each([
    ["is missing", rmSync],
    ["is cut short", (cache) => truncateSync(cache, 100)],
    [
      "is another Node's",
      (cache) =>
        writeFileSync(
          cache,
          readFileSync(cache, "latin1").replace(process.version, "v".padEnd(process.version.length, "9")),
          "latin1",
        ),
    ],
    [
      "is another build's",
      (cache) => writeFileSync(cache, readFileSync(cache, "latin1").replace(/(?<="stamp":")./, "x"), "latin1"),
    ],
  ])("does without a cache that %s", async (_, spoil) => {
    const { main, cache } = installed();
    spoil(cache);
    const { code, stdout, chunks } = await traced(process.execPath, [main, "--help"]);
    expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining("Usage:") });
    expect(new Set(chunks.map(({ isCached }) => isCached))).toEqual(new Set([false]));
  });

  it("can load every chunk, however seldom it is used", async () => {
    const names = Object.keys(
      JSON.parse(readFileSync(path.join(root, "dist/chunks.txt"), "utf8").split("\n", 2)[1]).pieces,
    );
    const loadAll = save(
      "load-all.cjs",
      `const { Script } = require("node:vm"), { runInThisContext } = Script.prototype;
      Script.prototype.runInThisContext = function () {
        Script.prototype.runInThisContext = runInThisContext;
        return (load) => console.log(${JSON.stringify(names)}.map(load).length);
      };`,
    );
    expect(await run(process.execPath, ["-r", loadAll, entry])).toEqual({
      code: 0,
      stdout: `${names.length}\n`,
      stderr: "",
    });
  });

  it("says so when the entry was copied without its chunks", async () => {
    const { main, code } = installed();
    rmSync(code);
    expect(await run(process.execPath, [main, "--help"])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^error: .*chunks\.txt.*Install it again\.\n$/),
    });
  });

  it("still loads its chunks after it has been uninstalled", async () => {
    const { main, code, cache } = installed();
    const child = spawn(process.execPath, [main, "--from", "-", "--skip", "payload", "-o", "yaml"], { env: {} });
    const output = text(child.stdout);
    // More than a pipe holds, so the plugin has started by the time that it is written.
    const input = readFileSync(path.join(root, "plugin/example/cluster.yaml"), "utf8") + "# padding\n".repeat(100_000);
    await new Promise((resolve) => child.stdin.write(input, resolve));
    for (const file of [main, code, cache]) rmSync(file);
    child.stdin.end();
    expect(await once(child, "close")).toEqual([2, null]);
    expect(await output).toContain("verdict: blocked");
  });
});
