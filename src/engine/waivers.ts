// Takes the findings that the user has accepted out of the verdict. They stay in the report.
import type { Inputs } from "../cluster/snapshot.ts";
import type { CheckResult, Finding, ObjectRef, WaiverUse } from "../report/report.ts";
import { wildcardMatcher } from "../util/wildcards.ts";
import { sawAll } from "./findings.ts";

export type Waiver = Omit<WaiverUse, "state" | "findings" | "unnamed">;

const dayMs = 86_400_000;

/** A bare date lasts through that day, in UTC. */
function endOf({ expires }: Waiver): number {
  if (expires === null) return Number.POSITIVE_INFINITY;
  return Date.parse(expires) + (expires.includes("T") ? 0 : dayMs);
}

/** What a waiver may call a cluster. Two clusters often share a short name, so there are longer ones too. */
export function clusterNames(
  name: string,
  { infrastructure, clusterVersion }: Pick<Inputs, "infrastructure" | "clusterVersion">,
): string[] {
  const apiHost = /^https:\/\/([^:/]+)/.exec(infrastructure.items[0]?.status.apiServerURL ?? "")?.[1];
  return [name, apiHost, clusterVersion.items[0]?.spec.clusterID].flatMap((known) => known || []);
}

function names(wanted: Partial<ObjectRef>, { kind, namespace, name }: ObjectRef): boolean {
  const home = kind === "Namespace" ? name : namespace;
  return (
    (wanted.kind === undefined || wanted.kind.toLowerCase() === kind.toLowerCase()) &&
    (wanted.namespace === undefined || (home !== undefined && wildcardMatcher([wanted.namespace])(home))) &&
    (wanted.name === undefined || wildcardMatcher([wanted.name])(name))
  );
}

/** The object to fix and its peers. One finding may be about many nodes, and naming one must not waive the rest. */
export function subjectsOf({ objects }: Pick<Finding, "objects">): ObjectRef[] {
  return objects.filter(({ kind }) => kind === objects[0]?.kind);
}

type Waivable = Pick<Finding, "id" | "code" | "objects">;

function covers({ code, objects }: Waiver, finding: Waivable): boolean {
  if (code !== finding.code && code !== finding.id) return false;
  return objects.length === 0 || subjectsOf(finding).every((object) => objects.some((one) => names(one, object)));
}

/** An id names only the first object. The others may have joined the finding since the waiver was written. */
function unnamedBy({ code, objects }: Waiver, covered: readonly Finding[]): ObjectRef[] {
  return objects.length > 0 ? [] : covered.flatMap((found) => (found.id === code ? subjectsOf(found).slice(1) : []));
}

/** The user's waivers, as they stand for one cluster at one time. */
export class Waivers {
  readonly #all: readonly Waiver[];
  readonly #clusterNames: readonly string[];
  readonly #now: number;

  constructor(all: readonly Waiver[], cluster: readonly string[], now: number) {
    this.#all = all;
    this.#clusterNames = cluster;
    this.#now = now;
  }

  accepts(finding: Waivable): boolean {
    return this.#inForce(finding) !== undefined;
  }

  mark(finding: Finding): Finding {
    const waiver = this.#inForce(finding);
    return waiver ? { ...finding, waiver: { reason: waiver.reason, expires: waiver.expires } } : finding;
  }

  uses(checks: readonly CheckResult[]): WaiverUse[] {
    return this.#all.map((waiver) => {
      const check = checks.find(({ id }) => waiver.code.startsWith(`${id}/`));
      const hindrance = this.#hindrance(waiver);
      const covered = hindrance === "other-cluster" ? [] : check?.findings.filter((found) => covers(waiver, found));
      const findings = covered?.map(({ id }) => id) ?? [];
      const idle = sawAll(check) ? "unused" : "not-judged";
      const state = hindrance ?? (findings.length > 0 ? "applied" : idle);
      const unnamed = hindrance ? [] : unnamedBy(waiver, covered ?? []);
      return { ...waiver, state, findings, ...(unnamed.length > 0 && { unnamed }) };
    });
  }

  #inForce(finding: Waivable): Waiver | undefined {
    return this.#all.find((candidate) => covers(candidate, finding) && !this.#hindrance(candidate));
  }

  #hindrance(waiver: Waiver): "other-cluster" | "expired" | undefined {
    if (waiver.clusters.length > 0 && !this.#clusterNames.some(wildcardMatcher(waiver.clusters)))
      return "other-cluster";
    return this.#now >= endOf(waiver) ? "expired" : undefined;
  }
}
