import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { parse } from "yaml";
import { version } from "../../package.json" with { type: "json" };
import { root, run, save, scratch } from "../fixtures/plugin.ts";

const example = ["--from", path.join(root, "plugin/example"), "--skip", "payload"];
// The settings of the npm that runs these tests must not leak into the ones that they start.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_|INIT_CWD|NODE_ENV|KUBECONFIG)/.test(name)),
);
const blocked = { code: 2, stdout: expect.stringContaining("\nBLOCKED"), stderr: "" };
const completers = ["kubectl_complete-upgrade_preflight", "oc_complete-upgrade_preflight"];

async function expectInstalled(bin) {
  const options = { cwd: bin, env: { PATH: bin } };
  expect(await run("kubectl-upgrade_preflight", example, options)).toEqual(blocked);
  for (const name of completers) expect((await run(name, ["--only", "dis"], options)).stdout).toBe("disk\n:4\n");
}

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
    await npm(["run", "archive"]);
    const elsewhere = scratch();
    for (const name of ["kubectl-upgrade_preflight", "kubectl-upgrade-preflight"]) {
      cpSync(path.join(clone, "dist", name), path.join(elsewhere, name));
      expect(await run(name, example, { cwd: elsewhere, env: { PATH: elsewhere } })).toEqual(blocked);
    }
  });

  it("makes a krew manifest of the archives, by which the plugin installs", async () => {
    const release = path.join(clone, "dist/release");
    save(`upgrade-preflight_${version}_windows_arm64.tar.gz`, "another runner's", release);
    await expect(npm(["run", "krew"])).rejects.toThrow("--base-url");
    await npm(["run", "krew", "--", "--base-url", "https://downloads.invalid/v1/"]);
    expect((await run("sha256sum", ["-c", "checksums.txt"], { cwd: release })).stdout).toMatch(/^(.*: OK\n){2}$/);

    const { metadata, spec } = parse(readFileSync(path.join(release, "upgrade-preflight.yaml"), "utf8"));
    const [own, windows] = spec.platforms;
    expect(spec.version).toBe(`v${version}`);
    expect(windows).toMatchObject({
      selector: { matchLabels: { os: "windows", arch: "arm64" } },
      bin: "kubectl-upgrade_preflight.exe",
    });
    const archive = own.uri.replace("https://downloads.invalid/v1", release);
    expect((await run("sha256sum", [archive])).stdout).toContain(`${own.sha256} `);

    // krew is not here, so these are its steps: only plain files, a licence, and one link named for the plugin.
    const [store, bin] = [scratch(), scratch()];
    expect((await run("tar", ["-xvvzf", archive, "-C", store])).stdout).toMatch(/^(-.*\n)+$/);
    expect(readFileSync(path.join(store, "LICENSE"), "utf8")).toContain("Apache License");
    expect(readFileSync(path.join(store, "NODE-LICENSE.txt"), "utf8")).toContain("Node.js");
    expect(readFileSync(path.join(store, "THIRD-PARTY-NOTICES.txt"), "utf8")).toMatch(/^openpgp .*LGPL/m);
    symlinkSync(path.join(store, own.bin), path.join(bin, `kubectl-${metadata.name.replaceAll("-", "_")}`));
    for (const name of completers) cpSync(path.join(store, name), path.join(bin, name));
    await expectInstalled(bin);
    expect(await run("kubectl-upgrade-preflight", example, { env: { PATH: store } })).toEqual(blocked);
  });

  it.each(["npm pack", "a git URL"])("installs from %s", async (origin) => {
    const prefix = scratch();
    if (origin === "npm pack") await npm(["pack", "--pack-destination", prefix]);
    const spec = origin === "npm pack" ? path.join(prefix, readdirSync(prefix)[0]) : `git+file://${clone}`;
    await npm(["install", "-g", "--install-links", "--prefix", prefix, spec], prefix);
    symlinkSync(process.execPath, path.join(prefix, "bin/node"));
    await expectInstalled(path.join(prefix, "bin"));
  });
});
