// What a change request on one cluster says, in its order: first what an approver needs, then the details.
import { incompleteChecks } from "../../engine/findings.ts";
import type { Report } from "../../report/report.ts";
import { count, listOf } from "../../util/wording.ts";
import {
  type Block,
  type Fact,
  findingItem,
  type Item,
  itemsPart,
  type Part,
  pastItem,
  problemItem,
} from "./document.ts";
import { entriesOf, problemEntries } from "./entries.ts";
import { describeOutcome, type FixOrder, fixOrderOf } from "./fix-order.ts";
import { type Interruptions, interruptionsIn } from "./interruptions.ts";
import { collectCommand } from "./missing.ts";
import { type Outline, outlineOf } from "./outline.ts";
import type { Outlook } from "./outlook.ts";
import { describeCluster, remarksOn } from "./phrases.ts";
import { procedureOf } from "./procedure.ts";
import { range } from "./rollout.ts";

export interface ChangeRequest {
  facts: Fact[];
  /** When the cluster was read, and what the figures rest on. */
  basis: string[];
  remarks: string[];
  summary: Part[];
  /** Folded. */
  details: Part[];
}

/** Without an outlook no rollout is ahead, and the document has only what is wrong and the details. */
export function changeRequestOf(report: Report, outlook?: Outlook): ChangeRequest {
  const outline = outlineOf(report, { foldMissing: true });
  const order = fixOrderOf(report, outlook?.fixed?.list);
  const unknown = itemsPart("Unknown", unknownItems(outline));
  const unknownMatters = incompleteChecks(report.checks).length > 0;
  const actions = outlook ? procedureOf(report, outlook) : [];
  const untold = report.checks.map(({ findings }) => ({ findings: findings.filter(({ id }) => !order.told.has(id)) }));
  const problems = problemEntries(untold).map(problemItem);
  const heading = problems.some(({ tone }) => tone === "blocker") ? "Blockers and warnings" : "Warnings";
  const others = itemsPart(heading, problems);
  return {
    facts: outlook ? factsOf(report, outlook, order) : [],
    basis: [describeCluster(report), ...(outlook ? durationBasis(report, outlook) : [])],
    remarks: remarksOn(report),
    summary: [
      ...(outlook ? interruptionsPart(report, outlook) : []),
      ...fixesPart(order, outlook),
      ...(outlook ? [] : others),
      ...(unknownMatters ? unknown : []),
      ...(actions.length > 0 ? [{ heading: "Procedure", blocks: [{ kind: "actions", actions } as const] }] : []),
    ],
    details: [
      ...(outlook ? others : []),
      ...(unknownMatters ? [] : unknown),
      { heading: "Checks", blocks: [{ kind: "checks", checks: outline.checks }] },
      ...itemsPart("Waived", entriesOf(outline.waived).map(findingItem)),
      ...itemsPart("Gone since the baseline", (report.baseline?.gone ?? []).map(pastItem)),
      ...itemsPart("Notes", entriesOf(outline.notes).map(findingItem)),
      ...itemsPart("Taken for granted", grantedItems(report, outline)),
    ],
  };
}

/** As the cluster will be when the update starts: a fix may add a replica, or let a drain take the last one. */
export function interruptionsOf({ checks }: Report, outlook?: Outlook): Interruptions {
  return interruptionsIn(outlook?.fixed?.checks ?? checks);
}

export function countInterrupted({ total, isWhole }: Interruptions): string {
  if (isWhole) return total === 0 ? "none" : String(total);
  return total === 0 ? "not known" : `at least ${total}`;
}

export function describeDuration(outlook?: Outlook): string {
  return outlook?.rollout?.duration ? range(outlook.rollout.duration) : "not known";
}

function factsOf(report: Report, outlook: Outlook, { byHand }: FixOrder): Fact[] {
  const { cluster, via, target, targetStage, narrowed } = report;
  const release = (hop: Report["target"]): string =>
    hop?.version ?? hop?.image ?? report.unresolvedTarget ?? "no target";
  // With no target, only the nodes' part is known.
  const time = !target ? "The nodes would take" : targetStage === "under-way" ? "Time left" : "Expected duration";
  const fixes = (outlook.fixed?.list.fixes.length ?? 0) + byHand;
  const scope = narrowed ? " here" : "";
  return [
    { label: "From", value: cluster.version ?? "not known" },
    ...(via ? [{ label: "By way of", value: release(via) }] : []),
    { label: "To", value: release(target) },
    { label: time, value: describeDuration(outlook) },
    { label: `Applications interrupted${scope}`, value: countInterrupted(interruptionsOf(report, outlook)) },
    { label: `Fixes to make${scope}`, value: fixes === 0 ? "none found" : String(fixes) },
  ];
}

function durationBasis({ verdict }: Report, { rollout }: Outlook): string[] {
  if (!rollout?.duration) return [];
  const sentences = [
    `The duration is from ${rollout.duration.basis}${verdict === "ready" ? "" : ", with every stall fixed"}.`,
    rollout.partial && "Not all that it depends on was read.",
  ];
  return [sentences.filter(Boolean).join(" ")];
}

function interruptionsPart(report: Report, outlook: Outlook): Part[] {
  const { rows, isWhole } = interruptionsOf(report, outlook);
  const costly = (outlook.fixed?.list.fixes ?? []).flatMap(({ risk }, index) =>
    risk === "none" ? [] : `${index + 1}`,
  );
  const table = {
    columns: ["Namespace", "Applications", "What happens to each"],
    rows: rows.map(({ namespace, applications, effect }) => [namespace, applications.join(", "), effect]),
  };
  const unread = "The workloads check did not run or did not see everything, so this list may be short.";
  const costs = `${costly.length === 1 ? "Fix" : "Fixes"} ${listOf(costly)} below may cost downtime, which needs approval.`;
  const blocks: (Block | false)[] = [
    rows.length > 0 && { kind: "table", table },
    rows.length === 0 && isWhole && { kind: "text", text: "None goes down in the rehearsal of the rollout." },
    !isWhole && { kind: "text", tone: "unknown", text: rows.length > 0 ? unread : notRehearsed },
    costly.length > 0 && { kind: "text", text: costs },
  ];
  return [{ heading: "Applications that will be interrupted", blocks: blocks.filter((block) => block !== false) }];
}

const notRehearsed = "Not known: the workloads check did not run, or did not see everything.";

function fixesPart(order: FixOrder, outlook: Outlook | undefined): Part[] {
  if (order.items.length === 0) return [];
  const list = outlook?.fixed?.list;
  const outcome: Block[] = list ? [{ kind: "text", text: describeOutcome(list, order) }] : [];
  const heading = list ? "Fixes, in order" : "Causes and fixes";
  return [{ heading, blocks: [...outcome, { kind: "items", items: order.items, numbered: true }] }];
}

function unknownItems({ unknowns, missing }: Outline): Item[] {
  const unknown = { tone: "unknown", label: "unknown" } as const;
  const needed = missing?.needed ?? [];
  const unsaved: Item = {
    ...unknown,
    text: [`The saved files lack ${count(needed.length, "input")}, wholly or in part: ${needed.join(", ")}.`],
    advice: [{ label: "Do", text: "Save all that is needed:", commands: [collectCommand], undo: [] }],
  };
  return [
    ...unknowns.map(({ checks, reason, remedy }) => ({
      ...unknown,
      subject: checks.join(", "),
      text: [`${reason}.`],
      next: remedy,
    })),
    ...(needed.length > 0 ? [unsaved] : []),
  ];
}

function grantedItems({ assumptions }: Report, { unseen, missing }: Outline): Item[] {
  const line = (label: string, text: string): Item => ({ tone: "plain", label, text: [text] });
  return [
    ...assumptions.map((assumption) => line("Assumed", assumption)),
    ...unseen.map((reason) => line("Not seen", `${reason}.`)),
    ...(missing?.wanted.length ? [line("Not saved", `${missing.wanted.join(", ")}.`)] : []),
  ];
}
