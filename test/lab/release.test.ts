// What is released: the archive, and the binary in it, on the Node that releases embed.
import { cpSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { beforeAll, expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";
import { version } from "../../package.json" with { type: "json" };
import { blocked, completers, example, expectInstalled, freshClone } from "../fixtures/clone.ts";
import { resultIn } from "../fixtures/judge.ts";
import { clusterOffering, startLive } from "../fixtures/live.ts";
import { contents } from "../fixtures/payload.ts";
import { root, run, save, scratch } from "../fixtures/plugin.ts";
import { traced } from "../fixtures/traced.ts";
import { describeLab, everydayTools } from "./describe.ts";
import { startRegistry } from "./registry.ts";
import { tool } from "./tools.ts";

function releasing() {
  const { clone, npm } = freshClone(tool("release-node"));
  const unpacked = path.join(clone, "dist/unpacked");
  const binary = path.join(unpacked, "kubectl-upgrade_preflight");

  beforeAll(async () => {
    symlinkSync(path.join(root, "node_modules"), path.join(clone, "node_modules"));
    const archive = (await npm(["run", "--silent", "archive"])).trim().split("\n").at(-1);
    mkdirSync(unpacked);
    await run("tar", ["-xzf", archive, "-C", unpacked], { cwd: clone });
  });

  it.each([
    ["--help", ["--help"], { code: 0, stdout: expect.stringContaining("Usage:"), stderr: "" }],
    ["the example", example, blocked],
  ])("runs %s on Node 24, all from the code cache, and with no warning", async (_, args, expected) => {
    const { node, chunks, ...result } = await traced(binary, args);
    expect(result).toEqual(expected);
    expect(node).toMatch(/^v24\./);
    expect(new Set(chunks.map(({ isCached }) => isCached))).toEqual(new Set([true]));
  });

  it("needs only glibc and the C++ runtime", async () => {
    const libraries = (await run("ldd", [binary])).stdout.match(/\S+(?=\.so\S* =>)/g);
    expect(libraries.filter((name) => !/^lib(c|m|dl|pthread|gcc_s|stdc\+\+)$/.test(name))).toEqual([]);
  });

  it("judges a live cluster and its registry over TLS, as a plugin of oc", async () => {
    const [live, registry] = await Promise.all([startLive(), startRegistry()]);
    onTestFinished(() => Promise.all([live.stop(), registry.stop()]));
    await live.load(clusterOffering(await registry.pushRelease("ocp/release", contents), [registry]));
    const { code, stdout, stderr } = await live.preflight(["-o", "json"], { env: { PATH: unpacked } });
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    expect(resultIn(JSON.parse(stdout), "payload").summary).toMatch(/^5 of 5 images/);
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
}

describeLab("a release", releasing, [...everydayTools, "release-node"]);
