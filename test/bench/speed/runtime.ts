// What runs the plugin in a benchmark: the binary as it is released, or this Node, as after `npm install`.
import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import path from "node:path";
import { entry } from "../../fixtures/plugin.ts";
import { tool } from "../../lab/tools.ts";

const root = path.resolve(import.meta.dirname, "../../..");

export const runtimes = {
  release(workspace) {
    const node = tool("release-node");
    const options = { cwd: root, stdio: ["ignore", "ignore", "inherit"] };
    execFileSync(node, ["--import", "tsx", "plugin/binary.ts", "--release"], options);
    const binary = workspace.path("kubectl-upgrade_preflight");
    copyFileSync(path.join(root, "dist/kubectl-upgrade_preflight"), binary);
    // That left a code cache which only the release's Node can use.
    execFileSync("npm", ["run", "--silent", "build"], options);
    const version = execFileSync(node, ["--version"], { encoding: "utf8" }).trim();
    return { name: `the release's binary, on Node ${version}`, argv: [binary] };
  },
  npm: () => ({ name: `the bundle, on Node ${process.version}`, argv: [process.execPath, entry] }),
};
