// What a report on several clusters says: the matrix's columns, and each thing once, with the clusters that have it.

import { groupAlike } from "../../engine/findings.ts";
import { judgedIn } from "../../engine/fleet.ts";
import type { Fleet, Member } from "../../report/fleet.ts";
import type { CheckResult, Finding, PastFinding } from "../../report/report.ts";
import { groupBy } from "../../util/collections.ts";
import { commandLine, count, listOf } from "../../util/wording.ts";
import { type Advice, adviceOn } from "./advice.ts";
import { type Outline, outlineOf } from "./outline.ts";
import { describeUpdate, labelOf, remarksOn, stepLines } from "./phrases.ts";
import { describeWaiver } from "./waivers.ts";

/** Words that are the same for each of these clusters. */
export interface Entry {
  contexts: string[];
  text: string;
  /** The same words, with the commands for each cluster. */
  advice: Advice[];
  /** The remedy of a gap. */
  next?: string;
  /** Says where the commands are that were left out. */
  more?: string;
}

/** An entry before the clusters' commands are put together. */
interface Shared extends Pick<Entry, "contexts" | "text" | "next"> {
  adviceByCluster: Advice[][];
}

export interface Section {
  tone: "blocker" | "warning" | "unknown" | "plain";
  /** A severity or a heading. */
  label: string;
  /** A finding code. */
  subject?: string;
  clusters: number;
  entries: Shared[];
  /** It says something of every cluster, which must not be cut short. */
  whole?: boolean;
}

/** A cluster's line in the matrix, with a cell for each column. */
export interface Row extends Member {
  update: string;
  cells: Pick<CheckResult, "id" | "status" | "summary">[];
}

export interface FleetOutline {
  columns: string[];
  rows: Row[];
  sections: Section[];
  commands: string[];
  tally: string;
}

type ClusterEntry = Pick<Entry, "text" | "next"> & { context: string; advice?: Advice[] };

function section(heading: Omit<Section, "clusters" | "entries">, found: readonly ClusterEntry[]): Section[] {
  const contextsOf = (some: readonly ClusterEntry[]): string[] => [...new Set(some.map(({ context }) => context))];
  const wordsOf = ({ text, next, advice = [] }: ClusterEntry): string =>
    [text, next, ...advice.map((one) => one.text)].join("\n");
  const entries = [...groupBy(found, wordsOf).values()]
    .map(
      (alike): Shared => ({
        contexts: contextsOf(alike),
        text: alike[0].text,
        next: alike[0].next,
        adviceByCluster: alike.map(({ advice = [] }) => advice),
      }),
    )
    .sort((a, b) => b.contexts.length - a.contexts.length);
  return entries.length > 0 ? [{ ...heading, clusters: contextsOf(found).length, entries }] : [];
}

export function fleetOutlineOf({ clusters }: Fleet): FleetOutline {
  const judged = judgedIn(clusters).map((one) => ({ ...one, outline: outlineOf(one.report) }));
  const listed = (label: string, linesOf: (one: (typeof judged)[number]) => string[], whole = false): Section[] => {
    const lines = judged.flatMap((one) => linesOf(one).map((text) => ({ context: one.context, text })));
    return section({ tone: "plain", label, whole }, lines);
  };
  const compares = judged.some(({ report }) => report.baseline);
  const dead = clusters.flatMap(({ context, error }) => (error === null ? [] : { context, text: error }));
  const verdicts = (["blocked", "incomplete", "ready"] as const).map(
    (wanted) => `${clusters.filter(({ verdict }) => verdict === wanted).length} ${wanted}`,
  );
  const columns = [...new Set(judged.flatMap(({ outline }) => outline.checks.map(({ id }) => id)))];
  return {
    columns,
    rows: clusters.map((member) => rowOf(member, columns)),
    sections: [
      ...section({ tone: "unknown", label: "Not judged", whole: true }, dead),
      ...problemSections(judged),
      ...unknownSection(judged),
      ...listed("Waived", ({ outline }) => outline.waived.map(findingLine), true),
      // Too many for a whole fleet, but they are most of what a team has.
      ...listed("Notes", ({ report, outline }) => (report.narrowed ? outline.notes.map(findingLine) : [])),
      ...listed("Gone since the baseline", ({ report }) => (report.baseline?.gone ?? []).map(findingLine)),
      ...listed(
        "Remarks",
        ({ report }) => [...(compares && !report.baseline ? ["It is not in the baseline."] : []), ...remarksOn(report)],
        true,
      ),
      ...listed("Steps", ({ report }) => stepLines(report), true),
    ],
    commands: judged.flatMap(({ report }) => (report.upgradeCommand ? commandLine(report.upgradeCommand) : [])),
    tally: `${verdicts.join(", ")}, of ${count(clusters.length, "cluster")}`,
  };
}

function rowOf(member: Member, columns: readonly string[]): Row {
  const { report } = member;
  const cellOf = (id: string): Row["cells"][number] =>
    report?.checks.find((check) => check.id === id) ?? { id, status: "unknown", summary: "not judged" };
  return { ...member, update: report ? describeUpdate(report) : "not judged", cells: columns.map(cellOf) };
}

function findingLine({ message, code, waiver }: PastFinding & Partial<Finding>): string {
  return `${message}${waiver ? ` ${describeWaiver(waiver)}` : ""} (${code})`;
}

type Outlined = { context: string; outline: Outline };

function problemSections(judged: readonly Outlined[]): Section[] {
  const problems = judged.flatMap(({ context, outline }) =>
    outline.problems.flat().map((one) => ({ ...one, context, code: one.root.code })),
  );
  return groupAlike(problems)
    .flatMap((alike) =>
      section(
        { tone: alike[0].severity, label: alike[0].severity, subject: alike[0].code },
        alike.map(({ context, root, symptoms }) => {
          const age = root.sinceBaseline ? `${labelOf(root)}: ` : "";
          const codes = [...new Set(symptoms.map((symptom) => `${symptom.code} (${labelOf(symptom)})`))];
          const explains = codes.length > 0 ? ` It explains ${listOf(codes, codes.length)}.` : "";
          return { context, text: age + root.message + explains, advice: adviceOn(root) };
        }),
      ),
    )
    .sort((a, b) => Number(b.tone === "blocker") - Number(a.tone === "blocker") || b.clusters - a.clusters);
}

function unknownSection(judged: readonly Outlined[]): Section[] {
  const found = judged.flatMap(({ context, outline }) =>
    outline.unknowns.map(({ checks, reason, remedy }) => ({
      context,
      text: `${reason} (${checks.join(", ")}).`,
      next: remedy,
    })),
  );
  return section({ tone: "unknown", label: "Unknown" }, found);
}

/** With the commands of its first `limit` clusters. */
export function entryOf({ adviceByCluster, ...shared }: Shared, limit = Number.POSITIVE_INFINITY): Entry {
  const [shown, others] = [adviceByCluster.slice(0, limit), adviceByCluster.slice(limit)];
  const all = (index: number, key: "commands" | "undo"): string[] => [
    ...new Set(shown.flatMap((advice) => advice[index]?.[key] ?? [])),
  ];
  const advice = (shown[0] ?? []).map((one, index) => ({
    ...one,
    commands: all(index, "commands"),
    undo: all(index, "undo"),
  }));
  const more = others.flat().some(({ commands }) => commands.length > 0)
    ? `The commands for ${count(others.length, "more cluster")} are in the JSON and HTML reports.`
    : undefined;
  return { ...shared, advice, more };
}

const clustersWithCommands = 3;

/** The first entries of a section, and a sentence for the rest. */
export function abridged({ entries, whole }: Section, limit: number): { shown: Entry[]; rest?: string } {
  const shown = (whole ? entries : entries.slice(0, limit)).map((entry) => entryOf(entry, clustersWithCommands));
  if (shown.length === entries.length) return { shown };
  const others = entries.slice(limit);
  const contexts = listOf([...new Set(others.flatMap((entry) => entry.contexts))], 8);
  return {
    shown,
    rest: `And ${others.length} more like these, in ${contexts}. All are in the JSON and HTML reports.`,
  };
}
