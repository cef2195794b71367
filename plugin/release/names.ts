import manifest from "../../package.json" with { type: "json" };

export const { name: pluginName, version } = manifest;
export const releaseFolder = "dist/release";

/** In Go's words, which are krew's. */
export interface Platform {
  os: string;
  arch: string;
}

export const platforms: readonly Platform[] = ["linux", "darwin", "windows"].flatMap((os) =>
  ["amd64", "arm64"].map((arch) => ({ os, arch })),
);

export const thisPlatform: Platform = {
  os: process.platform === "win32" ? "windows" : process.platform,
  arch: process.arch === "x64" ? "amd64" : process.arch,
};

export function archiveName({ os, arch }: Platform): string {
  return `${pluginName}_${version}_${os}_${arch}.tar.gz`;
}

export function binaryName({ os }: Platform): string {
  return `kubectl-upgrade_preflight${os === "windows" ? ".exe" : ""}`;
}

/** Ends a release script with a line that says what to do. */
export function stop(message: string): never {
  console.error(`error: ${message}`);
  process.exit(1);
}
