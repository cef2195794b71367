// Takes the findings that the user has accepted out of the verdict. They stay in the report.
import type { Inputs } from "../cluster/snapshot.ts";
import type { CheckResult, Finding, ObjectRef, WaiverUse } from "../report/report.ts";
import { wildcardMatcher } from "../util/wildcards.ts";
import { sawAll } from "./findings.ts";

export type Waiver = Omit<WaiverUse, "state" | "findings">;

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
export function subjectsOf({ objects }: Finding): ObjectRef[] {
  return objects.filter(({ kind }) => kind === objects[0]?.kind);
}

function covers({ code, objects }: Waiver, finding: Finding): boolean {
  if (code !== finding.code && code !== finding.id) return false;
  return objects.length === 0 || subjectsOf(finding).every((object) => objects.some((one) => names(one, object)));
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

  mark(finding: Finding): Finding {
    const waiver = this.#all.find((candidate) => covers(candidate, finding) && !this.#hindrance(candidate));
    return waiver ? { ...finding, waiver: { reason: waiver.reason, expires: waiver.expires } } : finding;
  }

  uses(checks: readonly CheckResult[]): WaiverUse[] {
    return this.#all.map((waiver) => {
      const check = checks.find(({ id }) => waiver.code.startsWith(`${id}/`));
      const hindrance = this.#hindrance(waiver);
      const covered = hindrance === "other-cluster" ? [] : check?.findings.filter((found) => covers(waiver, found));
      const findings = covered?.map(({ id }) => id) ?? [];
      const idle = sawAll(check) ? "unused" : "not-judged";
      return { ...waiver, state: hindrance ?? (findings.length > 0 ? "applied" : idle), findings };
    });
  }

  #hindrance(waiver: Waiver): "other-cluster" | "expired" | undefined {
    if (waiver.clusters.length > 0 && !this.#clusterNames.some(wildcardMatcher(waiver.clusters)))
      return "other-cluster";
    return this.#now >= endOf(waiver) ? "expired" : undefined;
  }
}
