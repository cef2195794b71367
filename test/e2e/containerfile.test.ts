// No container engine runs in the tests, so these check what the image depends on.
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { buildChunks } from "../../plugin/chunks.ts";
import { releaseNodeMajor } from "../../plugin/release/runtime.ts";
import { entry, root, run, save } from "../fixtures/plugin.ts";

it("copies all that the bundle is made of, and nothing that is not there", async () => {
  const containerfile = readFileSync(path.join(root, "plugin/Containerfile"), "utf8");
  const copied = containerfile.match(/(?<=^COPY )(?!--from).*/gm).flatMap((words) => words.split(" ").slice(0, -1));
  expect(copied.filter((source) => !existsSync(path.join(root, source)))).toEqual([]);
  const bundled = Object.keys((await buildChunks()).metafile.inputs).filter((file) => !/^(node_modules|<)/.test(file));
  expect(bundled).toContain("src/cli/main.ts");
  expect(bundled.filter((file) => !copied.includes(file.split("/")[0]))).toEqual([]);
});

it.each(["plugin/Containerfile", ".github/workflows/release.yaml"])("builds on the Node of releases in %s", (file) => {
  const majors = readFileSync(path.join(root, file), "utf8").match(/(?<=library\/node:|node-version: )\d+/g);
  expect(new Set(majors)).toEqual(new Set([String(releaseNodeMajor)]));
});

it("runs as a user with no home folder", async () => {
  const homeless = save("homeless.cjs", `require("node:os").homedir = () => { throw new Error("ENOENT"); };`);
  const { stderr } = await run(process.execPath, ["-r", homeless, entry], { env: { KUBECONFIG: undefined } });
  expect(stderr).toContain("No cluster is configured");
});
