// Sums up the reports on several clusters.
import type { Fleet, Member } from "../report/fleet.ts";
import type { Report } from "../report/report.ts";
import { groupBy } from "../util/collections.ts";
import { groupAlike, severityRank } from "./findings.ts";

export function fleetOf(clusters: Member[]): Fleet {
  const verdict = (["blocked", "incomplete"] as const).find((worst) => clusters.some((one) => one.verdict === worst));
  return { schemaVersion: 1, verdict: verdict ?? "ready", clusters, shared: sharedFindings(clusters) };
}

export function judgedIn(clusters: readonly Member[]): { context: string; report: Report }[] {
  return clusters.flatMap(({ context, report }) => (report ? { context, report } : []));
}

function sharedFindings(clusters: readonly Member[]): Fleet["shared"] {
  const found = judgedIn(clusters).flatMap(({ context, report }) =>
    report.checks.flatMap(({ findings }) => findings.map((finding) => ({ ...finding, context }))),
  );
  return groupAlike(found.filter(({ waiver }) => !waiver))
    .map((alike) => ({
      code: alike[0].code,
      severity: alike[0].severity,
      clusters: [...groupBy(alike, ({ context }) => context)].map(([context, own]) => ({
        context,
        findings: own.map(({ id }) => id),
      })),
    }))
    .filter((shared) => shared.clusters.length > 1)
    .sort((a, b) => severityRank(a.severity) - severityRank(b.severity) || b.clusters.length - a.clusters.length);
}
