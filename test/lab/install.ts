import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import {
  allTools,
  condaPrefix,
  debianRoot,
  labHome,
  missingTools,
  onPath,
  packagesFor,
  releaseNodeRoot,
} from "./tools.ts";

/** Installs what is missing into `.lab/`, and returns what went wrong. One failing source does not stop the others. */
export function installMissingTools(): string[] {
  const missing = missingTools();
  const problems: string[] = [];
  for (const [from, install] of [
    ["conda-forge", installFromConda],
    ["debian", unpackFromDebian],
    ["npm", unpackReleaseNode],
  ] as const) {
    const packages = packagesFor(missing, from);
    if (packages.length === 0) continue;
    console.error(`lab: installing ${packages.join(", ")} from ${from} into ${labHome}`);
    try {
      mkdirSync(labHome, { recursive: true });
      install(packages);
    } catch (error) {
      problems.push(`Installing from ${from} failed: ${(error as Error).message.trim()}`);
    }
  }
  return problems;
}

function installFromConda(): void {
  const client = ["micromamba", "mamba", "conda"].map(onPath).find(Boolean);
  if (!client) throw new Error("none of micromamba, mamba and conda is on PATH");
  // One environment holds every package, so an interrupted install is replaced and not patched.
  rmSync(condaPrefix, { recursive: true, force: true });
  const packages = packagesFor(allTools, "conda-forge");
  execFileSync(
    client,
    ["create", "-q", "-y", "-p", condaPrefix, "-c", "conda-forge", "--override-channels", ...packages],
    {
      env: { MAMBA_ROOT_PREFIX: join(labHome, "mamba"), ...process.env },
      stdio: "pipe",
    },
  );
}

function unpackFromDebian(packages: string[]): void {
  if (!onPath("apt-get")) throw new Error("apt-get is not on PATH");
  const scratch = mkdtempSync(join(labHome, "apt-"));
  try {
    // Private lists need no root, and work where the machine's own are empty or stale.
    mkdirSync(join(scratch, "lists/partial"), { recursive: true });
    const options = ["-qq", "-o", `Dir::State::Lists=${scratch}/lists`, "-o", `Dir::Cache=${scratch}`];
    const apt = (...args: string[]) => execFileSync("apt-get", [...options, ...args], { cwd: scratch, stdio: "pipe" });
    let updateFailure: unknown;
    try {
      apt("update");
    } catch (error) {
      // One broken third-party source fails the update, yet leaves Debian's lists usable.
      updateFailure = error;
    }
    try {
      apt("download", ...packages);
    } catch (error) {
      throw updateFailure ?? error;
    }
    for (const file of readdirSync(scratch).filter((name) => name.endsWith(".deb"))) {
      execFileSync("dpkg-deb", ["-x", join(scratch, file), debianRoot], { stdio: "pipe" });
    }
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function unpackReleaseNode(packages: string[]): void {
  const scratch = mkdtempSync(join(labHome, "npm-"));
  try {
    const options = { cwd: scratch, stdio: "pipe", encoding: "utf8" } as const;
    const archive = execFileSync("npm", ["pack", "--ignore-scripts", "--loglevel=error", ...packages], options).trim();
    execFileSync("tar", ["-xzf", archive, "package/bin/node", "package/LICENSE"], options);
    // In one step, so that an interrupted install leaves no half of a Node.
    renameSync(join(scratch, "package"), releaseNodeRoot);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
