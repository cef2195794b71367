// Words and marks that every format shares.

import { findingsOf, hasLostRead, incompleteChecks, waivedIn } from "../../engine/findings.ts";
import type { CheckResult, Finding, Report } from "../../report/report.ts";
import { count, listOf, toTheMinute } from "../../util/wording.ts";
import { waiverRemarks } from "./waivers.ts";

export const marks: Record<CheckResult["status"], string> = {
  pass: "✔",
  warn: "!",
  unknown: "?",
  block: "✖",
  skipped: "-",
};

export const statusWords: Record<CheckResult["status"], string> = {
  pass: "passes",
  warn: "warns",
  unknown: "unknown",
  block: "blocks",
  skipped: "skipped",
};

export const legend = (["pass", "warn", "block", "unknown", "skipped"] as const)
  .map((status) => `${marks[status]} ${statusWords[status]}`)
  .join(", ");

const origins: Record<NonNullable<Report["target"]>["chosenBy"], string> = {
  flag: "named by a flag or the config file",
  requested: "the update that is requested",
  "under-way": "the update that is under way",
  "newest-patch": "the newest recommended patch",
  "newest-minor": "the newest recommended minor",
};

export type Heading = Pick<Report, "cluster" | "target"> &
  Partial<Pick<Report, "via" | "verification" | "unresolvedTarget">>;

const afterUpdate: Record<Report["verdict"], string> = {
  ready: "VERIFIED",
  blocked: "FAILED",
  incomplete: "INCOMPLETE",
};

/** After an update there is nothing to be ready for. */
export function verdictWord({ verdict, verification }: Pick<Report, "verdict" | "verification">): string {
  return verification ? afterUpdate[verdict] : verdict.toUpperCase();
}

export function describeComparison({ before }: NonNullable<Report["verification"]>): string {
  return before
    ? `Compared with ${toTheMinute(before.observedAt)}, when it was at ${before.version ?? "an unknown version"}.`
    : "No application is compared without --before.";
}

export function describeUpdate({ cluster, target, via }: Heading): string {
  const hops = [via, target].flatMap((hop) => (hop ? ` → ${hop.version ?? hop.image}` : [])).join("");
  const to = target && `${hops}${via ? " (EUS-to-EUS)" : target.kind ? ` (${target.kind})` : ""}`;
  return `${cluster.version ?? "version unknown"}${to ?? ""}`;
}

export function describeNodes({ masters, workers }: Report["cluster"]): string {
  return masters === null ? "" : `${count(masters, "master")}, ${count(workers ?? 0, "worker")}`;
}

function describeTarget(target: Report["target"]): string {
  return target
    ? `Target: ${origins[target.chosenBy]}.`
    : "No target: judging whether the cluster could take any update.";
}

/** As `describeTarget`, but pools may still be rolling after the cluster has reached its version. */
export function describeAim({ cluster: { unfinishedPools = [] }, target, unresolvedTarget }: Heading): string {
  if (unresolvedTarget) return `Target: ${unresolvedTarget}, to which no update could be chosen.`;
  if (target?.chosenBy === "under-way" || unfinishedPools.length === 0) return describeTarget(target);
  const pools = unfinishedPools.map(
    ({ name, updated, total, paused }) =>
      `${name} has updated ${updated} of ${count(total, "node")}${paused ? " and is paused" : ""}`,
  );
  return `Mid-rollout: pool ${listOf(pools, 3)}.${target ? ` ${describeTarget(target)}` : ""}`;
}

/** A document is read later, so it says when. */
export function describeCluster(heading: Heading): string {
  const { cluster, verification } = heading;
  const nodes = describeNodes(cluster);
  return `As of ${toTheMinute(cluster.observedAt)}${nodes && `, with ${nodes}`}. ${verification ? describeComparison(verification) : describeAim(heading)}`;
}

export function stepLines({ steps }: Report): string[] {
  return steps.map(({ description, command }, index) => `${index + 1}. ${description}${command ? ` ${command}` : ""}`);
}

export type Labelled = Pick<Finding, "severity" | "waiver" | "sinceBaseline">;

/** Such as "blocker", "new blocker" or "unchanged waived warning". */
export function labelOf({ severity, waiver, sinceBaseline }: Labelled): string {
  return [sinceBaseline, waiver && "waived", severity].filter(Boolean).join(" ");
}

type Hidden = NonNullable<CheckResult["hidden"]>;

function hiddenIn(checks: readonly CheckResult[], kind: keyof Hidden): number {
  return checks.reduce((sum, { hidden }) => sum + (hidden?.[kind] ?? 0), 0);
}

/** What -n left out of these checks, or nothing. */
export function describeHidden(checks: readonly CheckResult[]): string {
  const kinds = (["blocker", "warning", "note", "waived"] as const).filter((kind) => hiddenIn(checks, kind) > 0);
  return listOf(kinds.map((kind) => count(hiddenIn(checks, kind), kind === "waived" ? "waived finding" : kind)));
}

/** For the whole cluster, as the verdict is. */
export function tallyOf(checks: readonly CheckResult[]): string {
  const needed = incompleteChecks(checks).length;
  const unknown = checks.filter(({ status }) => status === "unknown").length;
  const share = unknown > needed ? ` (the verdict needs ${needed})` : "";
  const waived = waivedIn(checks).length + hiddenIn(checks, "waived");
  return [
    ...(["blocker", "warning"] as const).map((level) =>
      count(findingsOf(checks, level).length + hiddenIn(checks, level), level),
    ),
    ...(waived > 0 ? [`${waived} waived`] : []),
    ...(needed > 0 ? [`${count(unknown, "check")} unknown${share}`] : []),
  ].join(", ");
}

/** What a reader must know to take the report for what it is. */
export function remarksOn(report: Report): string[] {
  return [...waiverRemarks(report), ...scopeRemarks(report)];
}

export function scopeRemarks(report: Report): string[] {
  const { leftOut, verdict, checks } = report;
  // An advisory check that was not read may have had a blocker.
  const unread = verdict === "ready" ? checks.filter(({ status }) => status === "unknown").map(({ id }) => id) : [];
  const lost = verdict === "incomplete" ? checks.filter(hasLostRead).map(({ id }) => id) : [];
  return [
    ...baselineRemarks(report),
    ...narrowingRemarks(report),
    ...(leftOut.length > 0 ? [`Left out, and not covered by the verdict: ${leftOut.join(", ")}`] : []),
    ...(unread.length > 0 ? [`Unknown, and not covered by the verdict: ${unread.join(", ")}`] : []),
    ...(lost.length > 0 ? [`Unknown because a read from the API server failed, so run again: ${lost.join(", ")}`] : []),
  ];
}

function baselineRemarks({ baseline, cluster, checks }: Report): string[] {
  if (!baseline) return [];
  const { cluster: then, gone, unchecked, unseenThen } = baseline;
  const findings = checks.flatMap((check) => check.findings);
  const fresh = findings.filter(({ sinceBaseline }) => sinceBaseline === "new").length;
  const when = `${then.version ?? "version unknown"}, ${toTheMinute(then.observedAt)}`;
  const codes = listOf([...new Set(unchecked.map(({ code }) => code))]);
  const sentences = [
    `Since the baseline (${when}): ${fresh} new, ${findings.length - fresh} unchanged, ${gone.length} gone.`,
    then.name !== cluster.name && `It is of another cluster, ${then.name}.`,
    unchecked.length > 0 && `This run cannot tell what became of ${count(unchecked.length, "finding")}: ${codes}.`,
    unseenThen.length > 0 && `It did not see all of ${listOf(unseenThen)}, so what is new there may be old.`,
  ];
  return [sentences.filter(Boolean).join(" ")];
}

function narrowingRemarks({ narrowed, checks }: Report): string[] {
  if (!narrowed) return [];
  const hidden = describeHidden(checks) || "nothing";
  const isPartial = checks.some(({ gaps }) => gaps.some(({ namespacesOnly }) => namespacesOnly));
  const verdict = isPartial ? "This says nothing of the other namespaces." : "The verdict is the whole cluster's.";
  return [`Showing only ${describeNarrowed(narrowed)}; that hides ${hidden}. ${verdict}`];
}

function describeNarrowed({
  namespace,
  exists,
  namespaces = [],
  selector,
  unmatched,
}: NonNullable<Report["narrowed"]>): string {
  if (!selector && namespaces.join() === namespace && namespaces.length === 1)
    return `namespace ${namespace}${exists === false ? ", which does not exist" : ""}`;
  const known = exists === null ? " that this user can see" : "";
  if (namespaces.length === 0)
    return `namespaces that match ${[selector && namespace === "*" ? [] : namespace, selector ?? []].flat().join(" and ")}, and there is none${known}`;
  const rest = unmatched ? ` (none${known} matches ${listOf(unmatched)})` : "";
  return `${namespaces.length === 1 ? "namespace" : "namespaces"} ${listOf(namespaces)}${rest}`;
}
