// The fixes of a change request, in the order to make them: those that `fixes` lists, then those that need a person.
import type { FixList } from "../../report/fixes.ts";
import type { Finding, Report } from "../../report/report.ts";
import { commandLine, count, listOf, withoutFullStop } from "../../util/wording.ts";
import { type Item, problemItem } from "./document.ts";
import { type ProblemEntry, problemEntries } from "./entries.ts";

export interface FixOrder {
  items: Item[];
  /** How many findings need a person. */
  byHand: number;
  /** The ids of the findings that the items tell in full. */
  told: ReadonlySet<string>;
}

/** Without a list, the report's own blockers are what there is to fix. */
export function fixOrderOf({ checks }: Report, list?: FixList): FixOrder {
  const findings = checks.flatMap((check) => check.findings);
  const now = new Map(findings.map((finding) => [finding.id, finding]));
  const mayStall = new Set(list?.mayStall.map(({ id }) => id));
  const left = problemEntries([{ findings: list ? leftBy(list, now) : findings }]).filter(
    (entry) => entry.severity === "blocker" || idsIn(entry).some((id) => mayStall.has(id)),
  );
  const byRoot = new Map(problemEntries(checks, true).map((entry) => [entry.lead.id, entry]));
  const fixes = (list?.fixes ?? []).map((fix) => ({ fix, cleared: byRoot.get(fix.findings[0] ?? "") }));
  return {
    items: [...fixes.map(({ fix, cleared }) => fixItem(fix, cleared)), ...left.map(problemItem)],
    byHand: left.reduce((sum, entry) => sum + entry.findings.length, 0),
    told: new Set([...fixes.flatMap(({ cleared }) => cleared ?? []), ...left].flatMap(idsIn)),
  };
}

function idsIn({ findings, symptoms }: ProblemEntry): string[] {
  return [...findings, ...symptoms.flatMap((symptom) => symptom.findings)].map(({ id }) => id);
}

/** With the report's warnings, since one of them may be a cause or a symptom. */
function leftBy({ fixes, left, mayStall }: FixList, now: ReadonlyMap<string, Finding>): Finding[] {
  const standing = [...left, ...mayStall].map((one) => ({ ...one, sinceBaseline: now.get(one.id)?.sinceBaseline }));
  const settled = new Set([...standing.map(({ id }) => id), ...fixes.flatMap((fix) => fix.findings)]);
  return [...standing, ...[...now.values()].filter(({ id, severity }) => severity === "warning" && !settled.has(id))];
}

/** `cleared` is absent if only the fixes before this one bring its finding to light. */
function fixItem({ title, risk, commands, undo, findings }: FixList["fixes"][number], cleared?: ProblemEntry): Item {
  const [first, ...rest] = findings;
  const item: Item = cleared
    ? problemItem(cleared)
    : { tone: "blocker", label: "next", text: [`This clears ${first}, which stands behind another finding.`] };
  const lines = commands.map(commandLine);
  const text = `${risk === "none" ? "" : `[${risk}] `}${withoutFullStop(title)}${undo.length > 0 ? "" : " (meant to stay)"}:`;
  return {
    ...item,
    text: [...item.text, ...(rest.length > 0 ? [`The fix also clears ${listOf(rest)}.`] : [])],
    advice: [{ label: "Fix", text, commands: lines, undo: undo.map(commandLine) }],
    alternatives: item.advice
      ?.filter((other) => other.commands.join() !== lines.join())
      .map((other) => ({ ...other, label: "Or" })),
  };
}

/** Where the fixes lead. */
export function describeOutcome({ fixes, verdict, verdictAfter }: FixList, { items }: FixOrder): string {
  const rest = items.length - fixes.length;
  if (fixes.length === 0) return rest === 1 ? "This one needs a person." : "These all need a person.";
  const which = fixes.length === 1 ? "Fix 1 was" : `Fixes 1 to ${fixes.length} were`;
  const others = rest > 0 ? ` The other ${count(rest, "needs", "need").replace(/^1 /, "")} a person.` : "";
  return `${which} tried on a copy of the cluster, which was then ${verdictAfter === verdict ? "still " : ""}${verdictAfter.toUpperCase()}.${others}`;
}
