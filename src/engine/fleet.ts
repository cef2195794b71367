// Sums up the reports on several clusters.
import type { Fleet, Member } from "../report/fleet.ts";
import type { Report } from "../report/report.ts";
import { groupBy } from "../util/collections.ts";
import { severityRank } from "./findings.ts";

export function fleetOf(clusters: Member[]): Fleet {
  const verdict = (["blocked", "incomplete"] as const).find((worst) => clusters.some((one) => one.verdict === worst));
  return { schemaVersion: 1, verdict: verdict ?? "ready", clusters, shared: sharedFindings(clusters) };
}

export function judgedIn(clusters: readonly Member[]): { context: string; report: Report }[] {
  return clusters.flatMap(({ context, report }) => (report ? { context, report } : []));
}

function sharedFindings(clusters: readonly Member[]): Fleet["shared"] {
  const found = judgedIn(clusters).flatMap(({ context, report }) =>
    report.checks.flatMap(({ findings }) =>
      findings.flatMap((finding) => (finding.waiver ? [] : { context, finding })),
    ),
  );
  return [...groupBy(found, ({ finding }) => `${finding.code} ${finding.severity}`).values()]
    .map((alike) => ({
      code: alike[0].finding.code,
      severity: alike[0].finding.severity,
      clusters: [...groupBy(alike, ({ context }) => context)].map(([context, own]) => ({
        context,
        findings: own.map(({ finding }) => finding.id),
      })),
    }))
    .filter((shared) => shared.clusters.length > 1)
    .sort((a, b) => severityRank(a.severity) - severityRank(b.severity) || b.clusters.length - a.clusters.length);
}
