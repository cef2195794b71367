import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { root, run, scratch } from "./fixtures/plugin.ts";

const example = ["--from", path.join(root, "plugin/example"), "--skip", "payload"];
// The settings of the npm that runs these tests must not leak into the ones that they start.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_|INIT_CWD|NODE_ENV|KUBECONFIG)/.test(name)),
);
const blocked = { code: 2, stdout: expect.stringContaining("\nBLOCKED"), stderr: "" };

describe("a fresh clone", { timeout: 600_000 }, () => {
  const clone = mkdtempSync(path.join(tmpdir(), "preflight-clone-"));
  const git = (cwd, ...args) => execFileSync("git", args, { cwd, encoding: "utf8" });
  async function npm(args, cwd = clone) {
    const result = await run("npm", args, { cwd, env: { ...env, npm_config_prefer_offline: "true" } });
    if (result.code !== 0) throw new Error(`npm ${args.join(" ")}: ${result.stderr}`);
    return result.stdout;
  }

  beforeAll(() => {
    const files = git(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
    for (const file of files.filter((name) => name && existsSync(path.join(root, name))))
      cpSync(path.join(root, file), path.join(clone, file));
    git(clone, "init", "-q");
    git(clone, "add", ".");
    git(clone, "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "test");
  });
  afterAll(() => rmSync(clone, { recursive: true, force: true }), 120_000);

  it("judges the example on npm start, and passes arguments on", async () => {
    expect(await npm(["start"])).toMatch(/This is an example.*\nBLOCKED/s);
    expect(await npm(["start", "--", "explain", "disk"])).toContain("eviction threshold");
  });

  it("builds a binary that runs with no Node on PATH, under both names", async () => {
    await npm(["run", "binary"]);
    const elsewhere = scratch();
    for (const name of ["kubectl-upgrade_preflight", "kubectl-upgrade-preflight"]) {
      cpSync(path.join(clone, "dist", name), path.join(elsewhere, name));
      expect(await run(name, example, { cwd: elsewhere, env: { PATH: elsewhere } })).toEqual(blocked);
    }
  });

  it.each(["npm pack", "a git URL"])("installs from %s", async (origin) => {
    const prefix = scratch();
    if (origin === "npm pack") await npm(["pack", "--pack-destination", prefix]);
    const spec = origin === "npm pack" ? path.join(prefix, readdirSync(prefix)[0]) : `git+file://${clone}`;
    await npm(["install", "-g", "--install-links", "--prefix", prefix, spec], prefix);
    symlinkSync(process.execPath, path.join(prefix, "bin/node"));
    expect(
      await run("kubectl-upgrade_preflight", example, { cwd: prefix, env: { PATH: path.join(prefix, "bin") } }),
    ).toEqual(blocked);
  });
});
