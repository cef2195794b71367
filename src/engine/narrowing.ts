// Cuts a report down to some namespaces' findings. Statuses and the verdict still cover the whole cluster.
import { nameOf } from "../cluster/meta.ts";
import type { Inputs } from "../cluster/snapshot.ts";
import {
  chosenNamespaces,
  isPlainName,
  type NamespaceChoice,
  patternsOf,
} from "../platform/workloads/namespace-choice.ts";
import type { CheckResult, Finding, Report, Severity } from "../report/report.ts";
import { wildcardMatcher } from "../util/wildcards.ts";

type Narrowed = NonNullable<Report["narrowed"]>;
type Known = Pick<Inputs, "namespaces" | "pods">;

function homesOf({ objects }: Pick<Finding, "objects">): string[] {
  return objects.flatMap(({ kind, name, namespace }) => (kind === "Namespace" ? name : (namespace ?? [])));
}

export function narrowedTo(choice: NamespaceChoice, report: Report, inputs: Known): Report {
  const { baseline } = report;
  const findings = [
    ...report.checks.flatMap((check) => check.findings),
    ...(baseline?.gone ?? []),
    ...(baseline?.unchecked ?? []),
  ];
  const narrowed = describeChoice(choice, inputs, findings.flatMap(homesOf));
  const shown = new Set(narrowed.namespaces);
  const concerns = (finding: Pick<Finding, "objects">): boolean => homesOf(finding).some((home) => shown.has(home));
  const checks = report.checks.map((check): CheckResult => {
    const others = check.findings.filter((finding) => !concerns(finding));
    const standing = others.filter(({ waiver }) => !waiver);
    const of = (level: Severity): number => standing.filter(({ severity }) => severity === level).length;
    const waived = others.length - standing.length;
    const hidden = { blocker: of("blocker"), warning: of("warning"), note: of("note"), waived };
    return { ...check, findings: check.findings.filter(concerns), hidden };
  });
  return {
    ...report,
    checks,
    narrowed,
    baseline: baseline && {
      ...baseline,
      gone: baseline.gone.filter(concerns),
      unchecked: baseline.unchecked.filter(concerns),
    },
  };
}

/** A mistyped name or label would otherwise read as a clean bill of health. */
function describeChoice(
  choice: NamespaceChoice,
  { namespaces, pods }: Known,
  withFindings: readonly string[],
): Narrowed {
  const patterns = patternsOf(choice);
  const inUse = new Set([...namespaces.items.map(nameOf), ...pods.items.map(({ metadata }) => metadata.namespace)]);
  const chosen = chosenNamespaces(choice, namespaces.items, [...inUse, ...withFindings]);
  const existing = chosen.filter((name) => inUse.has(name));
  const unmatched = patterns.filter((pattern) => !existing.some(wildcardMatcher([pattern])));
  const isSure = !namespaces.shortfall && namespaces.items.length > 0;
  return {
    namespace: patterns.join(","),
    exists: unmatched.length === 0 || (isSure ? false : null),
    namespaces: chosen,
    ...(choice.namespaceSelector && { selector: choice.namespaceSelector.text }),
    ...(patterns.length > 1 && unmatched.length > 0 && { unmatched }),
  };
}

/** Whether a report that was narrowed so holds all that this choice would show. */
export function showsAllOf(then: Pick<Narrowed, "namespace" | "selector">, choice: NamespaceChoice): boolean {
  if (then.selector !== undefined && then.selector !== choice.namespaceSelector?.text) return false;
  const earlier = then.namespace.split(",");
  const isCovered = (pattern: string): boolean =>
    isPlainName(pattern) ? wildcardMatcher(earlier)(pattern) : earlier.includes(pattern) || earlier.includes("*");
  return patternsOf(choice).every(isCovered);
}
