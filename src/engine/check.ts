import type { KubeObject } from "../cluster/meta.ts";
import { covers, type FieldPath, fieldShortfall, type Reading } from "../cluster/reading.ts";
import type { InputId, Inputs } from "../cluster/snapshot.ts";
import type { Topology } from "../platform/nodes/topology.ts";
import { byRunning, oc } from "../platform/oc.ts";
import type { Target, UpdateChoice } from "../platform/release/target.ts";
import type { Gap, ObjectRef } from "../report/report.ts";
import type { Codes, Observation } from "./codes.ts";
import type { Settings } from "./settings.ts";

/** What every check is told besides its inputs. */
export interface Context {
  now: number;
  /** The last version that was applied completely. */
  version: string | null;
  topology: Topology | null;
  /** What the cluster would start next: with --via, the first hop. */
  update: UpdateChoice;
  /** With --via, until the first hop is made. */
  secondHop: Target | null;
  /** With --via, where the worker pools are meant to stay paused until the end. */
  controlPlaneOnly: boolean;
  /** The pools that --pool asks about. The checks see them as unpaused. */
  unpausing: readonly string[];
  /** Without a target, only what is rolling now is judged, and not some next update. */
  presentOnly: boolean;
  settings: Settings;
  /** In the trial of a fix, the judgement that it follows. What is kept for that one may be let go. */
  follows?: Context;
}

export type { Observation };

export interface Judgement<Found = Observation> {
  summary: string;
  findings: Found[];
  gaps: Gap[];
  /** What the blockers kept the check from looking at. These gaps count once the blockers are waived. */
  behindBlockers?: Gap[];
}

export type Outcome<Found = Observation> = Judgement<Found> | { skipped: string };

export interface Check<Id extends InputId = InputId, Found = Observation> {
  id: string;
  essential: boolean;
  /** The guard has no use for it, so --watch neither runs it nor watches its inputs. */
  unwatched?: true;
  /** Its page in docs/checks, which `explain` prints. */
  page: string;
  inputs: readonly Id[];
  codes: Codes;
  /** A rule that found nothing may leave undefined among the findings. */
  run(inputs: Pick<Inputs, Id>, context: Context): Outcome<Found | undefined>;
}

export function defineCheck<Id extends InputId, Declared extends Codes>(
  check: Check<Id, Observation<NoInfer<Declared>>> & { codes: Declared },
): Check<Id> {
  return check;
}

export function ref(kind: string, { metadata: { namespace, name } }: KubeObject): ObjectRef {
  return namespace ? { kind, namespace, name } : { kind, name };
}

/** For objects that have no namespace. Each name counts once, and an empty one not at all. */
export function refsNamed(kind: string, names: readonly (string | undefined)[]): ObjectRef[] {
  return [...new Set(names)].flatMap((name) => (name ? [{ kind, name }] : []));
}

function gapIn(reading: Reading<unknown>, decisive: boolean, namespaces?: readonly string[]): Gap[] {
  if (!reading.shortfall || namespaces?.every((namespace) => covers(reading, namespace))) return [];
  return [{ input: reading.input, ...reading.shortfall, decisive }];
}

/** The gap, if any, in an input that the answer depends on: all of it, or these namespaces. */
export function needs(reading: Reading<unknown>, namespaces?: readonly string[]): Gap[] {
  return gapIn(reading, true, namespaces);
}

/** The gap, if any, in an input that only refines the answer. */
export function wants(reading: Reading<unknown>, namespaces?: readonly string[]): Gap[] {
  return gapIn(reading, false, namespaces);
}

/** The gap, if any, in a field that an older capture did not keep. It reads as absent there, which proves nothing. */
export function wantsField<T>(reading: Reading<T>, path: FieldPath<NoInfer<T>>): Gap[] {
  const shortfall = fieldShortfall<T>(reading, path);
  return shortfall ? [{ input: reading.input, ...shortfall, decisive: false }] : [];
}

/** As `needs`, for a kind that every cluster has: finding none proves nothing. */
export function needsSome(reading: Reading<unknown>): Gap[] {
  if (reading.shortfall || reading.items.length > 0) return needs(reading);
  const reason = `no ${reading.input} were found, although every OpenShift cluster has them`;
  return [{ input: reading.input, reason, ...byRunning("Look at them", oc`get ${reading.input}`), decisive: true }];
}

export function unknown(summary: string, gaps: Gap[]): Judgement<never> {
  return { summary, findings: [], gaps };
}

/** For `evidence`: JSON has no infinity. */
export function wholeMinutes(minutes: number): number | null {
  return Number.isFinite(minutes) ? Math.floor(minutes) : null;
}
