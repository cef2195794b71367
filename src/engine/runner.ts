import type { Snapshot } from "../cluster/snapshot.ts";
import type { TargetRequest } from "../cluster/target-request.ts";
import { isArbiter, isMaster } from "../platform/nodes/nodes.ts";
import { topologyOf } from "../platform/nodes/topology.ts";
import { unfinishedPoolsIn } from "../platform/nodes/unfinished-pools.ts";
import { chooseHops } from "../platform/release/hops.ts";
import type { Target } from "../platform/release/target.ts";
import { currentVersion } from "../platform/release/update-state.ts";
import type { CheckResult, Finding, Gap, Report } from "../report/report.ts";
import { withoutCredentials } from "../util/credentials.ts";
import { count } from "../util/wording.ts";
import { type LinksById, withCauses } from "./causes.ts";
import type { Check, Context, Observation, Outcome } from "./check.ts";
import type { Timed } from "./codes.ts";
import { incompleteChecks, severityRank } from "./findings.ts";
import { addressedGap, advise, type ProposalsById, proposalsIn, type RawGap, type Remedy } from "./fixes.ts";
import { lostReads, withLostReads } from "./lost-reads.ts";
import { whereOwned } from "./owned-fixes.ts";
import type { Settings } from "./settings.ts";
import { poolsToPause, stepsOf, whyNotYet } from "./steps.ts";
import { upgradeCommand } from "./upgrade-command.ts";
import { clusterNames, type Waiver, Waivers } from "./waivers.ts";
import { withPoolSpecs } from "./what-if.ts";

export interface Question {
  checks: readonly Check[];
  /** Check id to the flag that left it out. */
  leftOut: ReadonlyMap<string, string>;
  target: TargetRequest;
  settings: Settings;
  /** The flags that make `oc` address the same cluster. */
  clusterFlags: readonly string[];
  /** Expiry goes by `today`, however old the snapshot is. */
  waivers?: { all: readonly Waiver[]; today: number };
  /** A watch repeats a failed read until it succeeds, so there only what a check needs makes it unknown. */
  keepsReading?: true;
}

/** A snapshot as the checks see it, once the question has been put to it. */
export interface View extends Snapshot {
  context: Context;
}

export function viewOf(snapshot: Snapshot, question: Pick<Question, "target" | "settings">): View {
  const target = snapshot.request ?? question.target;
  const unpausing = target.pools ?? [];
  const inputs = withPoolSpecs(snapshot.inputs, "--pool", new Map(unpausing.map((name) => [name, { paused: false }])));
  const [clusterVersion] = inputs.clusterVersion.items;
  const context: Context = {
    now: snapshot.observedAt,
    version: clusterVersion ? currentVersion(clusterVersion) : null,
    topology: topologyOf(inputs.infrastructure.items[0], inputs.nodes.items),
    ...chooseHops(inputs.clusterVersion, target, {
      next: inputs.releaseMetadata.items[0],
      second: inputs.secondHopPayload.items[0]?.metadata,
    }),
    controlPlaneOnly: target.via !== undefined,
    unpausing,
    presentOnly: unpausing.length > 0 || target.scope === "present",
    settings: question.settings,
  };
  return { ...snapshot, inputs, context };
}

/** `proposals` is filled with the typed values behind each finding's `fixes`. */
export function report(
  { context, ...snapshot }: View,
  question: Question,
  proposals: ProposalsById = new Map(),
): Report {
  const cluster = describeCluster(snapshot, context);
  // A watch outlasts the day on which it was asked.
  const now = Math.max(question.waivers?.today ?? 0, context.now);
  const waivers = new Waivers(question.waivers?.all ?? [], clusterNames(cluster.name, snapshot.inputs), now);
  const links: LinksById = new Map();
  const run: Run = {
    waivers,
    links,
    proposals,
    clusterFlags: question.clusterFlags,
    placed: whereOwned(snapshot.inputs),
  };
  const chosen = question.checks.filter(({ id }) => !question.leftOut.has(id));
  const results = question.checks.map((check) => {
    const flag = question.leftOut.get(check.id);
    if (flag) return skipped(check, `left out by ${flag}`);
    const lost = question.keepsReading ? [] : lostReads(check, chosen, snapshot.inputs);
    return resultOf(check, check.run(snapshot.inputs, context), lost, run);
  });
  const checks = withCauses(results, links, snapshot.inputs);
  const verdict = verdictOf(checks);
  const { update, secondHop } = context;
  const asked = (snapshot.request ?? question.target).version;
  const leftOut = [...question.leftOut.keys()];
  const judged = { verdict, checks, leftOut, links };
  const mayStart = !whyNotYet(snapshot.inputs, context, judged) && poolsToPause(snapshot.inputs, context).length === 0;
  return {
    schemaVersion: 1,
    cluster,
    target: describeRelease(secondHop ?? update.target),
    ...(asked && "unknown" in update && { unresolvedTarget: asked }),
    via: secondHop && describeRelease(update.target),
    targetStage: update.target?.stage ?? null,
    verdict,
    upgradeCommand: mayStart ? upgradeCommand(context, question.clusterFlags, judged) : null,
    steps: stepsOf(snapshot.inputs, context, judged, question.clusterFlags),
    leftOut,
    assumptions: [...snapshot.assumptions],
    waivers: waivers.uses(checks),
    checks,
  };
}

function describeRelease(target: Target | null): Report["target"] {
  return target && { version: target.version, image: target.image, kind: target.kind, chosenBy: target.chosenBy };
}

function verdictOf(checks: readonly CheckResult[]): Report["verdict"] {
  if (checks.some((check) => check.status === "block")) return "blocked";
  return incompleteChecks(checks).length > 0 ? "incomplete" : "ready";
}

function skipped({ id, essential }: Check, summary: string): CheckResult {
  return { id, essential, status: "skipped", summary, gaps: [], findings: [] };
}

/** What the checks of one report share. */
interface Run extends Pick<Question, "clusterFlags"> {
  waivers: Waivers;
  links: LinksById;
  proposals: ProposalsById;
  /** Moves each change to where it will last. */
  placed: (remedy: Remedy) => Remedy;
}

function resultOf(
  check: Check,
  outcome: Outcome<Observation | undefined>,
  lost: readonly RawGap[],
  { waivers, links, proposals, clusterFlags, placed }: Run,
): CheckResult {
  if ("skipped" in outcome) return skipped(check, outcome.skipped);
  const foremost = outcome.findings.filter((found) => found !== undefined);
  const { observations: shown, hidesMore } = withUncovered(foremost, waivers);
  const observations = shown.map((found) => ({ ...found, remedy: placed(found.remedy) }));
  const findings = identify(observations, clusterFlags)
    .map((finding, index) => {
      const { minutes }: Timed = observations[index]?.evidence ?? {};
      links.set(finding.id, { ...check.codes[finding.code], ...observations[index]?.links, minutes });
      proposals.set(finding.id, proposalsIn(observations[index]?.remedy ?? []));
      return waivers.mark(finding);
    })
    .sort((a, b) => severityRank(a.severity) - severityRank(b.severity));
  const standing = findings.filter(({ waiver }) => !waiver);
  const waived = findings.length - standing.length;
  const unseen = (findings.some(isBlocker) && outcome.behindBlockers) || [];
  const isBlocked = standing.some(isBlocker);
  const addressed = (all: readonly RawGap[]): Gap[] => all.map((gap) => addressedGap(gap, clusterFlags));
  const gaps = withLostReads(distinctGaps(addressed([...outcome.gaps, ...(isBlocked ? [] : unseen)])), addressed(lost));
  return {
    id: check.id,
    essential: check.essential,
    status: statusOf(standing, gaps),
    summary: waived > 0 ? `${outcome.summary} (${count(waived, "finding")} waived)` : outcome.summary,
    gaps,
    findings,
    ...((hidesMore || (isBlocked && unseen.length > 0)) && { stoppedShort: true }),
  };
}

/** Adds what stands behind the waived findings. `hidesMore` says that something still stands behind the others. */
function withUncovered(
  foremost: readonly Observation[],
  waivers: Waivers,
): { observations: Observation[]; hidesMore: boolean } {
  const observations = [...foremost];
  const keys = new Set(foremost.map(keyOf));
  const hidden: Observation[] = [];
  const nextId = numbering();
  // It grows on the way, as what is uncovered may be waived too.
  for (const front of observations) {
    const id = nextId(front);
    if (!front.behind?.length) continue;
    const isWaived = waivers.accepts({ ...front, id });
    for (const found of front.behind) {
      if (keys.has(keyOf(found))) continue;
      (isWaived ? observations : hidden).push(found);
      if (isWaived) keys.add(keyOf(found));
    }
  }
  return { observations, hidesMore: hidden.some((found) => !keys.has(keyOf(found))) };
}

function isBlocker({ severity }: Finding): boolean {
  return severity === "blocker";
}

function statusOf(findings: readonly Finding[], gaps: readonly Gap[]): CheckResult["status"] {
  if (findings.some(isBlocker)) return "block";
  if (gaps.some((gap) => gap.decisive)) return "unknown";
  return findings.some((finding) => finding.severity === "warning") ? "warn" : "pass";
}

/** A finding's id, unless an earlier one has it too. */
function keyOf({ code, objects: [{ kind, namespace, name }], qualifier }: Observation): string {
  return [code, [kind, namespace, name].filter(Boolean).join("/"), qualifier].filter(Boolean).join(":");
}

/** Gives each of one check's findings its id, in their order. */
function numbering(): (observation: Observation) => string {
  const seen = new Map<string, number>();
  return (observation) => {
    const key = keyOf(observation);
    const occurrence = (seen.get(key) ?? 0) + 1;
    seen.set(key, occurrence);
    return occurrence === 1 ? key : `${key}#${occurrence}`;
  };
}

export function identify(observations: readonly Observation[], clusterFlags: readonly string[] = []): Finding[] {
  const nextId = numbering();
  return observations.map((observation) => {
    const { code, severity, objects, message, remedy, evidence, reminder } = observation;
    return {
      id: nextId(observation),
      code,
      severity,
      objects,
      message: withoutCredentials(message).replaceAll("….", "…"),
      ...advise(remedy, clusterFlags),
      evidence: { ...evidence },
      ...(reminder && { reminder }),
      causedBy: [],
    };
  });
}

/** One gap for each cause, decisive if any part of the check needed it. */
export function distinctGaps(gaps: readonly Gap[]): Gap[] {
  const byCause = new Map<string, Gap>();
  for (const { input, reason, remedy, decisive, denied, namespacesOnly, unsaved } of gaps) {
    const key = `${input} ${reason}`;
    const marks = { ...(denied && { denied }), ...(namespacesOnly && { namespacesOnly }), ...(unsaved && { unsaved }) };
    if (!byCause.get(key)?.decisive)
      byCause.set(key, { input, reason: withoutCredentials(reason), remedy, decisive, ...marks });
  }
  return [...byCause.values()];
}

export function describeCluster({ inputs, observedAt }: Snapshot, { version, topology }: Context): Report["cluster"] {
  const infrastructure = inputs.infrastructure.items[0]?.status;
  const nameInUrl = /^https:\/\/api\.([^.]+)\./.exec(infrastructure?.apiServerURL ?? "")?.[1];
  const nodes = inputs.nodes.items;
  const unfinishedPools = unfinishedPoolsIn(inputs);
  const masters = nodes.filter(isMaster).length;
  const workers = nodes.filter((node) => !isMaster(node) && !isArbiter(node)).length;
  return {
    name:
      nameInUrl || infrastructure?.infrastructureName || inputs.clusterVersion.items[0]?.spec.clusterID || "unknown",
    version,
    topology,
    masters: nodes.length > 0 ? masters : null,
    workers: nodes.length > 0 ? workers : null,
    observedAt: new Date(observedAt).toISOString(),
    ...(unfinishedPools && { unfinishedPools }),
  };
}
