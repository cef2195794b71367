// Cuts a report down to one namespace's findings. Statuses and the verdict still cover the whole cluster.
import { nameOf } from "../cluster/meta.ts";
import type { Inputs } from "../cluster/snapshot.ts";
import type { CheckResult, Finding, Report, Severity } from "../report/report.ts";

export function narrowedTo(namespace: string, report: Report, inputs: Pick<Inputs, "namespaces" | "pods">): Report {
  const concerns = ({ objects }: Pick<Finding, "objects">): boolean =>
    objects.some((object) => (object.kind === "Namespace" ? object.name : object.namespace) === namespace);
  const checks = report.checks.map((check): CheckResult => {
    const others = check.findings.filter((finding) => !concerns(finding));
    const standing = others.filter(({ waiver }) => !waiver);
    const of = (level: Severity): number => standing.filter(({ severity }) => severity === level).length;
    const waived = others.length - standing.length;
    const hidden = { blocker: of("blocker"), warning: of("warning"), note: of("note"), waived };
    return { ...check, findings: check.findings.filter(concerns), hidden };
  });
  const { baseline } = report;
  return {
    ...report,
    checks,
    narrowed: { namespace, exists: exists(namespace, inputs) },
    baseline: baseline && {
      ...baseline,
      gone: baseline.gone.filter(concerns),
      unchecked: baseline.unchecked.filter(concerns),
    },
  };
}

/** A mistyped name would otherwise read as a clean bill of health. */
function exists(namespace: string, { namespaces, pods }: Pick<Inputs, "namespaces" | "pods">): boolean | null {
  if (namespaces.items.some((known) => nameOf(known) === namespace)) return true;
  if (pods.items.some(({ metadata }) => metadata.namespace === namespace)) return true;
  return namespaces.shortfall || namespaces.items.length === 0 ? null : false;
}
