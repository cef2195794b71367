// Puts the bundle inside a copy of this Node, so that the plugin runs where there is none.
import { execFileSync } from "node:child_process";
import { linkSync, mkdirSync, rmSync } from "node:fs";
import path from "node:path";
import pkgSea from "@yao-pkg/pkg/lib-es5/sea.js";
import manifest from "../package.json" with { type: "json" };
import { requireReleaseNode, requireSingleFileNode } from "./release/runtime.ts";
import { shelfFiles } from "./shelf.ts";

if (process.argv.includes("--release")) requireReleaseNode();
requireSingleFileNode();

// A code cache fits only the Node that wrote it. So this one builds the chunks, and is the `node` that pkg runs.
process.env.PATH = [path.dirname(process.execPath), process.env.PATH].join(path.delimiter);
await import("./build.ts");

const suffix = process.platform === "win32" ? ".exe" : "";
const binary = path.resolve(`dist/kubectl-upgrade_preflight${suffix}`);
const alias = path.resolve(`dist/kubectl-upgrade-preflight${suffix}`);

// pkg runs `npx postject` from the temp folder; only inside the project does npx find our copy.
const scratch = path.resolve(".tmp");
mkdirSync(scratch, { recursive: true });
Object.assign(process.env, { TMPDIR: scratch, TEMP: scratch });

for (const file of [binary, alias]) rmSync(file, { force: true });
const platform = { darwin: "macos", win32: "win" }[process.platform as string] ?? process.platform;
const assets = Object.fromEntries(Object.values(shelfFiles).map((file) => [file, path.resolve("dist", file)]));
// Node 24 lets the young generation grow to 128 MB, which makes no run faster. Node 20 stops at 32, and ignores this.
const execArgv = ["--max-semi-space-size=16"];
await pkgSea.default("dist/kubectl-upgrade_preflight.cjs", {
  useLocalNode: true,
  signature: false,
  seaConfig: { disableExperimentalSEAWarning: true, useSnapshot: false, useCodeCache: true, assets, execArgv },
  targets: [{ nodeRange: `node${process.versions.node.split(".")[0]}`, platform, arch: process.arch, output: binary }],
});

// Signed as Node's manual says. pkg's own signing first rewrites the file as for its other kind of binary.
if (process.platform === "darwin") execFileSync("codesign", ["--sign", "-", "--force", binary]);

// pkg ignores a failed injection, and leaves a plain Node.
const printed = execFileSync(binary, ["--version"], { encoding: "utf8" }).trim();
if (printed !== manifest.version) {
  rmSync(binary);
  throw new Error(`The plugin was not injected: the binary's version is ${printed}. Check that postject is installed.`);
}
linkSync(binary, alias);
