import semver from "semver";

export type UpdateKind = "patch" | "minor" | "major";

export interface Minor {
  major: number;
  minor: number;
}

export function minorOf(version: string | null | undefined): Minor | null {
  const match = /^v?(\d+)\.(\d+)/.exec(version ?? "");
  return match && { major: Number(match[1]), minor: Number(match[2]) };
}

/** By X.Y alone, so that 4.14.0-rc.3 has what 4.14 has. An unknown version counts as a current one. */
export function atLeast(version: string | null, major: number, minor: number): boolean {
  const found = minorOf(version);
  return !found || found.major > major || (found.major === major && found.minor >= minor);
}

export function updateKind(from: string | null, to: string | null): UpdateKind | null {
  const [a, b] = [minorOf(from), minorOf(to)];
  if (!a || !b) return null;
  if (a.major !== b.major) return "major";
  return a.minor === b.minor ? "patch" : "minor";
}

export function isOlder(version: string, than: string): boolean {
  return semver.valid(version) !== null && semver.valid(than) !== null && semver.lt(version, than);
}

export function newest<T extends { version: string }>(releases: readonly T[]): T | undefined {
  return releases
    .filter(({ version }) => semver.valid(version))
    .sort((a, b) => semver.rcompare(a.version, b.version))[0];
}

/** More than one minor at once, or a new major other than 4.22 and later to 5.0. */
export function isGiantHop(from: string, to: string): boolean {
  const [a, b] = [minorOf(from), minorOf(to)];
  if (!a || !b) return false;
  if (a.major === b.major) return b.minor > a.minor + 1;
  return b.major > a.major && !(a.major === 4 && a.minor >= 22 && b.major === 5 && b.minor === 0);
}

/** The y of Kubernetes 1.y in an OpenShift release. 5.0 follows 4.22; other majors are only kept in order. */
export function kubernetesMinor({ major, minor }: Minor): number {
  return major === 4 ? minor + 13 : minor + 36 + (major - 5) * 1000;
}

/** The same from a version. NaN if that is not known. */
export function kubernetesOf(version: string | null | undefined): number {
  const minor = minorOf(version);
  return minor ? kubernetesMinor(minor) : Number.NaN;
}

/** How many minors `to` is ahead of `from`. NaN, which no comparison satisfies, if either is not known. */
export function minorsBetween(from: string | null | undefined, to: string | null | undefined): number {
  return kubernetesOf(to) - kubernetesOf(from);
}

export function minorName(version: string | null): string {
  const found = minorOf(version);
  return found ? `${found.major}.${found.minor}` : "the target";
}

/** A minor that nodes may skip, as the next one lets their kubelets lag by two: 4.19, or 5.0. */
export function isStopover(version: string): boolean {
  const found = minorOf(version);
  return found !== null && allowedKubeletLag(found) === 1;
}

/** How many minors a kubelet may be behind this release's API server. */
export function allowedKubeletLag({ major, minor }: Minor): number {
  return major === 4 ? 2 - (minor % 2) : 1 + (minor % 3);
}
