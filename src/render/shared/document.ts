// The parts of a document that people read. HTML and Markdown differ only in how they write each kind.
import type { CheckResult, PastFinding } from "../../report/report.ts";
import { type Advice, adviceOn, asksForFix } from "./advice.ts";
import { type FindingEntry, type ProblemEntry, subjectName } from "./entries.ts";
import { labelOf } from "./phrases.ts";
import { describeWaiver } from "./waivers.ts";

export interface Table {
  columns: readonly string[];
  rows: readonly (readonly string[])[];
}

/** A finding with those like it, a fix, or something that was not read. */
export interface Item {
  tone: "blocker" | "warning" | "unknown" | "plain";
  label: string;
  /** Such as a finding code. */
  subject?: string;
  text: string[];
  table?: Table;
  advice?: Advice[];
  /** Other ways than the one that is planned. */
  alternatives?: Advice[];
  /** For the table's other objects, where their commands differ. */
  others?: { name: string; advice: Advice[] }[];
  /** The remedy of a gap. */
  next?: string;
  symptoms?: Item[];
}

/** A step of a procedure. */
export interface Action {
  text: string;
  commands: string[];
  /** Nothing after it may be done yet. */
  stops?: true;
}

export type Block =
  | { kind: "text"; text: string; tone?: "muted" | "unknown" }
  | { kind: "table"; table: Table }
  | { kind: "items"; items: Item[]; numbered?: true }
  | { kind: "actions"; actions: Action[] }
  | { kind: "checks"; checks: CheckResult[] };

export interface Part {
  heading: string;
  blocks: Block[];
}

/** A headline figure. */
export interface Fact {
  label: string;
  value: string;
}

export function findingItem({ lead, findings, table, hasOtherCommands }: FindingEntry): Item {
  const item: Item = { ...pastItem(lead), label: labelOf(lead), table };
  if (lead.waiver) item.text.push(describeWaiver(lead.waiver));
  if (!asksForFix(lead)) return item;
  const others = hasOtherCommands ? findings.filter((finding) => finding !== lead) : [];
  return {
    ...item,
    advice: adviceOn(lead),
    others: others.map((finding) => ({ name: subjectName(finding), advice: adviceOn(finding) })),
  };
}

export function pastItem({ severity, code, message }: PastFinding): Item {
  return { tone: "plain", label: severity, subject: code, text: [message] };
}

/** A symptom goes with its cause, so it has no fix of its own. */
export function problemItem(entry: ProblemEntry): Item {
  const symptoms = entry.symptoms.map((symptom) => ({ ...findingItem(symptom), advice: [], others: [] }));
  return { ...findingItem(entry), tone: entry.severity, symptoms };
}

/** Nothing, if there are none. */
export function itemsPart(heading: string, items: Item[]): Part[] {
  return items.length > 0 ? [{ heading, blocks: [{ kind: "items", items }] }] : [];
}
