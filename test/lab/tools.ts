import { spawnSync } from "node:child_process";
import { accessSync, constants, realpathSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const repoRoot = fileURLToPath(new URL("../..", import.meta.url));
export const labHome = join(repoRoot, ".lab");
export const condaPrefix = join(labHome, "conda");
export const debianRoot = join(labHome, "debian");
/** Its `bin` is searched for no other tool, and is on no PATH but that of a release's build. */
export const releaseNodeRoot = join(labHome, "release-node");

export interface Source {
  /** "system" packages need their libraries or set-up, so the lab names them and does not unpack them. */
  from: "conda-forge" | "debian" | "npm" | "system";
  package: string;
}

const kubernetes = { from: "conda-forge", package: "kubernetes-server=1.34" } as const;

const sources = {
  etcd: { from: "conda-forge", package: "etcd" },
  "kube-apiserver": kubernetes,
  "kube-controller-manager": kubernetes,
  "kube-scheduler": kubernetes,
  kubelet: kubernetes,
  kubectl: { from: "conda-forge", package: "kubernetes-client=1.34" },
  oc: { from: "conda-forge", package: "openshift-cli" },
  skopeo: { from: "conda-forge", package: "skopeo" },
  gpg: { from: "conda-forge", package: "gnupg" },
  gpgconf: { from: "conda-forge", package: "gnupg" },
  actionlint: { from: "conda-forge", package: "actionlint" },
  shellcheck: { from: "conda-forge", package: "shellcheck" },
  jq: { from: "conda-forge", package: "jq" },
  "docker-registry": { from: "debian", package: "docker-registry" },
  tinyproxy: { from: "debian", package: "tinyproxy-bin" },
  prometheus: { from: "debian", package: "prometheus" },
  promtool: { from: "debian", package: "prometheus" },
  containerd: { from: "debian", package: "containerd" },
  "containerd-shim-runc-v2": { from: "debian", package: "containerd" },
  runc: { from: "debian", package: "runc" },
  busybox: { from: "debian", package: "busybox" },
  // A binary needs a Node that is one file. Those of conda-forge and Debian are launchers for a shared libnode.
  "release-node": { from: "npm", package: `node-linux-${process.arch}@24.23.0` },
  openssl: { from: "system", package: "openssl" },
  perl: { from: "system", package: "perl-base" },
  setpriv: { from: "system", package: "util-linux" },
  unshare: { from: "system", package: "util-linux" },
  nsenter: { from: "system", package: "util-linux" },
} satisfies Record<string, Source>;

export type Tool = keyof typeof sources;
export const allTools = Object.keys(sources) as Tool[];

export function onPath(name: string): string | undefined {
  return firstUsable(name, (process.env.PATH ?? "").split(delimiter).filter(Boolean));
}

export function findTool(name: Tool): string | undefined {
  if (name === "release-node") return firstUsable("node", [join(releaseNodeRoot, "bin")]);
  const unpacked = ["usr/bin", "usr/sbin", "bin"].map((folder) => join(debianRoot, folder));
  return onPath(name) ?? firstUsable(name, [join(condaPrefix, "bin"), ...unpacked]);
}

/** The absolute path of a tool that the lab has. */
export function tool(name: Tool): string {
  const path = findTool(name);
  if (!path) throw new Error(installAdvice([name]));
  return path;
}

export function missingTools(names: readonly Tool[] = allTools): Tool[] {
  return names.filter((name) => !findTool(name));
}

export function packagesFor(names: readonly Tool[], from: Source["from"]): string[] {
  const wanted = names.map((name) => sources[name]).filter((source) => source.from === from);
  return [...new Set(wanted.map((source) => source.package))];
}

export function installAdvice(missing: readonly Tool[]): string {
  const lines = [`The lab lacks ${missing.join(", ")}. Put them on PATH, or install them:`];
  if (packagesFor(missing, "conda-forge").length > 0) {
    const packages = packagesFor(allTools, "conda-forge").join(" ");
    lines.push(`  micromamba create -y -p ${condaPrefix} -c conda-forge --override-channels ${packages}`);
  }
  for (const name of packagesFor(missing, "npm")) lines.push(`  npm pack ${name}, unpacked as ${releaseNodeRoot}`);
  const debian = [...packagesFor(missing, "debian"), ...packagesFor(missing, "system")];
  if (debian.length > 0) lines.push(`  sudo apt-get install ${debian.join(" ")}`);
  return lines.join("\n");
}

function firstUsable(name: string, folders: string[]): string | undefined {
  return folders.map((folder) => join(folder, name)).find((path) => isUsable(name, path));
}

function isUsable(name: string, path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
  } catch {
    return false;
  }
  if (name !== "kubectl" || path.startsWith(labHome)) return true;
  // gcloud's kubectl is a dispatcher: it sends requests of its own, which would show in the audit log.
  if (realpathSync(path).includes("google-cloud-sdk")) return false;
  return spawnSync(path, ["version", "--client"], { timeout: 10_000 }).status === 0;
}
