// From a fresh clone to a plugin that the real oc runs.
import { cpSync, existsSync, readdirSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { releaseNodeMajor } from "../../plugin/release/runtime.ts";
import { blocked, example, expectInstalled, freshClone } from "../fixtures/clone.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { replyOf } from "../fixtures/graph.ts";
import { startLive } from "../fixtures/live.ts";
import { run, save, scratch } from "../fixtures/plugin.ts";
import { describeLab } from "./describe.ts";

// Two of these download every dependency.
vi.setConfig({ testTimeout: 600_000 });

describeLab("a fresh clone", () => {
  const { clone, npm } = freshClone();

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

  it.skipIf(process.version.startsWith(`v${releaseNodeMajor}.`))("makes no release on another Node", async () => {
    await expect(npm(["run", "archive"])).rejects.toThrow(`must be Node 24, and this is ${process.version}`);
    expect(existsSync(path.join(clone, "dist/release"))).toBe(false);
  });

  it("makes no binary of a Node that is split into libraries", async () => {
    const split = save(
      "split.cjs",
      `const { config } = process, variables = { ...config.variables, node_shared: true };
      Object.defineProperty(process, "config", { value: { ...config, variables } });`,
    );
    await expect(npm(["run", "binary", `--node-options=-r ${split}`])).rejects.toThrow("needs shared libraries");
  });

  it.each(["npm pack", "a git URL"])("installs from %s, and every command then runs through oc", async (origin) => {
    const prefix = scratch();
    if (origin === "npm pack") await npm(["pack", "--pack-destination", prefix]);
    const spec = origin === "npm pack" ? path.join(prefix, readdirSync(prefix)[0]) : `git+file://${clone}`;
    await npm(["install", "-g", "--install-links", "--prefix", prefix, spec], prefix);
    symlinkSync(process.execPath, path.join(prefix, "bin/node"));
    await expectInstalled(path.join(prefix, "bin"));

    const live = await startLive();
    onTestFinished(() => live.stop());
    await live.load(new Cluster());
    const env = { PATH: path.join(prefix, "bin") };
    const before = path.join(prefix, "before.gz");
    const commands = {
      capture: [before, "--skip", "payload"],
      "collect-script": [],
      explain: ["disk"],
      fixes: ["--skip", "payload"],
      pause: ["worker"],
      plan: [],
      rbac: [],
      resume: ["worker"],
      route: ["--to", "4.18.10", "--graph", save("graph.json", replyOf(["4.18.9 4.18.10"]))],
      status: [],
      verify: ["--before", before],
    };
    const offered = (await live.oc(["__complete", "upgrade-preflight", ""], { env })).stdout.match(/^[a-z][\w-]+/gm);
    expect(offered.sort()).toEqual(Object.keys(commands));
    for (const [name, args] of Object.entries(commands)) {
      const { code, stdout, stderr } = await live.preflight([name, ...args], { env, user: "admin" });
      expect(code, `${name}: ${stdout}${stderr}`).toBe(0);
      expect(stdout + stderr, name).not.toBe("");
    }
  });
});
