// Installs the build tools if they are missing. Plain JavaScript, since nothing else is there yet.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = new URL("..", import.meta.url);
const { devDependencies } = JSON.parse(readFileSync(new URL("package.json", root), "utf8"));
const isInstalled = (name) => existsSync(new URL(`node_modules/${name}/package.json`, root));

if (!Object.keys(devDependencies).every(isInstalled)) {
  // `npm install -g` from a git URL gets here without dev dependencies, and with its own settings inherited.
  const command = "npm ci --global=false --prefix . --ignore-scripts --include=dev --dry-run=false";
  process.exitCode = spawnSync(command, { cwd: fileURLToPath(root), shell: true, stdio: ["ignore", 2, 2] }).status ?? 1;
}
