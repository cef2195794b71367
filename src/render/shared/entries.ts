// Findings that share a code and a cause are one entry: the first in full, and a table of them all.
import { problemsIn } from "../../engine/problems.ts";
import type { CheckResult, Finding, ObjectRef } from "../../report/report.ts";
import { groupBy } from "../../util/collections.ts";
import { likenessOf } from "./likeness.ts";

export interface ObjectTable {
  /** Of all the objects. */
  kind: string;
  /** `namespace` if they have one, `name`, and then the figures of their code. */
  columns: string[];
  /** One for each finding, the lead's first. */
  rows: string[][];
}

export interface FindingEntry {
  /** Its message and fix stand for all. */
  lead: Finding;
  /** The lead too. */
  findings: [Finding, ...Finding[]];
  /** Absent for a finding that stands alone. */
  table?: ObjectTable;
  /** Some of the others are fixed by other commands than the lead's. */
  hasOtherCommands: boolean;
}

export interface ProblemEntry extends FindingEntry {
  /** What its findings explain. */
  symptoms: FindingEntry[];
  /** The worst of its findings and their symptoms. */
  severity: "blocker" | "warning";
}

export function subjectOf({ objects }: Pick<Finding, "objects">): ObjectRef {
  return objects[0] ?? { kind: "", name: "" };
}

/** `NAMESPACE/NAME`, or the name alone. */
export function subjectName(finding: Pick<Finding, "objects">): string {
  const { namespace, name } = subjectOf(finding);
  return namespace ? `${namespace}/${name}` : name;
}

/** In the order of their leads. With `apart`, each finding is an entry of its own. */
export function entriesOf(findings: readonly Finding[], apart = false): FindingEntry[] {
  const seen = new Map<string, number>();
  const keyOf = (finding: Finding): string => {
    const { code, severity, waiver, sinceBaseline, evidence } = finding;
    const subject = subjectOf(finding);
    const cause = likenessOf(code).cause(evidence, subject);
    const key = JSON.stringify([code, severity, waiver, sinceBaseline, subject.kind, cause]);
    // Two findings on one object differ in something that a table would not show.
    const row = key + subjectName(finding);
    seen.set(row, (seen.get(row) ?? 0) + 1);
    return `${key}${seen.get(row)}`;
  };
  return [...groupBy(findings, (finding) => (apart ? finding : keyOf(finding))).values()].map((alike) => ({
    lead: alike[0],
    findings: alike,
    ...(alike.length > 1 && { table: tableOf(alike) }),
    hasOtherCommands:
      new Set(alike.map(({ fixes = [] }) => JSON.stringify(fixes.flatMap((fix) => fix.commands)))).size > 1,
  }));
}

/** Every blocker and warning that is not waived, once, with the thing to fix first at the front. */
export function problemEntries(checks: readonly Pick<CheckResult, "findings">[], apart = false): ProblemEntry[] {
  const problems = new Map(problemsIn(checks).map((problem) => [problem.root, problem]));
  return entriesOf([...problems.keys()], apart).map((entry) => {
    const own = entry.findings.flatMap((root) => problems.get(root) ?? []);
    const symptoms = own.flatMap((problem) => problem.symptoms);
    const blocks = own.some(({ severity }) => severity === "blocker");
    return { ...entry, symptoms: entriesOf(symptoms, apart), severity: blocks ? "blocker" : "warning" };
  });
}

function tableOf(alike: readonly [Finding, ...Finding[]]): ObjectTable {
  const records = alike.map((finding): Record<string, string | number | undefined> => {
    const { namespace, name } = subjectOf(finding);
    return { namespace, name, ...likenessOf(finding.code).cells?.(finding.evidence) };
  });
  const headings = [...new Set(records.flatMap(Object.keys))];
  const columns = headings.filter((heading) => records.some((record) => record[heading] !== undefined));
  const rows = records.map((record) => columns.map((heading) => String(record[heading] ?? "-")));
  return { kind: subjectOf(alike[0]).kind, columns, rows };
}
