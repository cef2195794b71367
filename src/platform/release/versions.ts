import semver from "semver";
import { eusMinors, firstMinor, majors, successors } from "./release-facts.ts";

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

/** An unknown version counts as a current one. */
export function behaves(version: string | null, how: keyof typeof firstMinor): boolean {
  return !(compareMinors(version, firstMinor[how]) < 0);
}

/** Negative if `a` is of an earlier minor than `b`. NaN, which no comparison satisfies, if either is not known. */
export function compareMinors(a: string | null | undefined, b: string | null | undefined): number {
  const [x, y] = [minorOf(a), minorOf(b)];
  return x && y ? x.major - y.major || x.minor - y.minor : Number.NaN;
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

/** The minors, as X.Y, that one update leads to. */
export function nextMinors(version: string | null): readonly string[] {
  const found = minorOf(version);
  return found ? (successors[minorName(version)] ?? [`${found.major}.${found.minor + 1}`]) : [];
}

export function isNextMinor(from: string | null, to: string): boolean {
  return nextMinors(from).includes(minorName(to));
}

/** To a later minor that one update does not lead to. */
export function isGiantHop(from: string, to: string): boolean {
  return compareMinors(from, to) < 0 && !isNextMinor(from, to);
}

export function isEus(version: string): boolean {
  return eusMinors.includes(minorName(version));
}

/** The y of Kubernetes 1.y in an OpenShift release. Unknown majors are only kept in order. */
export function kubernetesMinor({ major, minor }: Minor): number {
  return minor + (majors.find((row) => row.major === major)?.kubernetesAtZero ?? (major - 5) * 1000);
}

/** The same from a version. NaN if that is not known. */
export function kubernetesOf(version: string | null | undefined): number {
  const minor = minorOf(version);
  return minor ? kubernetesMinor(minor) : Number.NaN;
}

/** How many Kubernetes minors `to` is ahead of `from`: 4.23 and 5.0 are level. NaN if either is not known. */
export function minorsBetween(from: string | null | undefined, to: string | null | undefined): number {
  return kubernetesOf(to) - kubernetesOf(from);
}

export function minorName(version: string | null): string {
  const found = minorOf(version);
  return found ? `${found.major}.${found.minor}` : "the target";
}

/** How many Kubernetes minors a kubelet may be behind this release's API server. */
export function allowedKubeletLag({ major, minor }: Minor): number {
  const lags = majors.find((row) => row.major === major)?.kubeletLags ?? [];
  return lags[minor % lags.length] ?? 1;
}

/** Whether nodes may stay at `nodesAt` while the control plane goes to `to`. */
function toleratesNodesAt(nodesAt: string, to: string): boolean {
  const target = minorOf(to);
  return target !== null && minorsBetween(nodesAt, to) <= allowedKubeletLag(target);
}

/** Whether paused nodes may sit out the two hops that end here: 4.20, 5.1 or 5.2. */
export function endsTwoHops(version: string): boolean {
  const found = minorOf(version);
  return found !== null && allowedKubeletLag(found) >= 2;
}

/** A minor that nodes may skip, as the next one lets their kubelets lag by two: 4.19, 5.0 or 5.1. */
export function isStopover(version: string): boolean {
  return nextMinors(version).some(endsTwoHops);
}

/** The first hops, as X.Y, of a Control Plane Only update. */
export function stopoversBetween(from: string, to: string): string[] {
  return toleratesNodesAt(from, to) && endsTwoHops(to) ? nextMinors(from).filter((via) => isNextMinor(via, to)) : [];
}
