// Which findings explain which. Nothing here changes a severity, a status or the verdict.

import type { CheckResult, Finding } from "../report/report.ts";
import { groupBy } from "../util/collections.ts";
import type { Timed } from "./codes.ts";
import { type Fault, faults, type Links, type SubjectInputs, type Subjects } from "./faults.ts";
import { subjectsNamedBy } from "./subjects.ts";

/** By finding id. */
export type LinksById = Map<string, Links & Timed>;

interface Entry extends Links, Timed {
  finding: Finding;
  troubles: Subjects[];
}

export function withCauses(checks: readonly CheckResult[], links: LinksById, inputs: SubjectInputs): CheckResult[] {
  // A note needs nothing done, so it neither explains nor wants explaining.
  const entries = checks
    .flatMap(({ findings }) => findings.filter(({ severity }) => severity !== "note"))
    .map((finding): Entry => {
      const own = links.get(finding.id);
      const whole = { ...subjectsNamedBy(finding.objects), ...own?.about };
      const parts = own?.parts?.(whole, inputs) ?? [];
      return { ...own, finding, troubles: parts.length > 0 ? parts : [whole] };
    });
  const shown = entries.flatMap((entry) =>
    entry.troubles.flatMap((trouble) => keysOf(entry.shows, trouble).map((key) => ({ key, entry }))),
  );
  const suspects = groupBy(shown, ({ key }) => key);

  const causes = new Map<Finding, string[]>();
  for (const symptom of entries) {
    const byTrouble = symptom.troubles.map((trouble) =>
      keysOf(symptom.symptomOf, trouble)
        .flatMap((key) => suspects.get(key) ?? [])
        .filter(({ entry }) => !predates(symptom, entry)),
    );
    if (byTrouble.every((found) => found.length > 0))
      causes.set(symptom.finding, [...new Set(byTrouble.flat().map(({ entry }) => entry.finding.id))]);
  }
  for (const alike of groupBy(entries, ({ sharedCause }) => sharedCause).values()) {
    const first = alike.find(({ finding }) => finding.severity === "blocker") ?? alike[0];
    if (!first.sharedCause) continue;
    for (const other of alike) if (other !== first) causes.set(other.finding, [first.finding.id]);
  }
  return checks.map((check) => ({
    ...check,
    findings: check.findings.map((finding) => ({ ...finding, causedBy: causes.get(finding) ?? [] })),
  }));
}

/** One for each fault and each combination of the names of its subjects. */
function keysOf(listed: readonly Fault[] | undefined, subjects: Subjects): string[] {
  return (listed ?? []).flatMap((fault) =>
    [...faults[fault]].reduce<string[]>(
      (keys, subject) => keys.flatMap((key) => (subjects[subject] ?? []).map((name) => `${key} ${name}`)),
      [fault],
    ),
  );
}

/** A pod that was failing well before its node did would go on failing once the node is back. */
function predates({ finding, minutes }: Entry, cause: Entry): boolean {
  const isOlder = (minutes ?? 0) > (cause.minutes ?? Number.POSITIVE_INFINITY) + 10;
  return isOlder && finding.objects.some(({ kind }) => kind === "Pod");
}
