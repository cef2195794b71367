// What was not read, as text. Each cause is told once, however many checks it touches.
import type { CheckResult, Gap } from "../../report/report.ts";
import { listOf } from "../../util/wording.ts";
import { denialIn, describeUnseen } from "../shared/denied.ts";
import { collectCommand, type MissingInputs, missingIn } from "../shared/missing.ts";
import type { Page } from "./page.ts";

/** Up to this many, the reasons are short enough to give, and say more than the inputs' names. */
const reasonsShown = 3;
const namesShown = 6;

/** A check's own gaps: those that the closing blocks do not cover, and that no earlier check has told of. */
export interface OwnGaps {
  gaps: Gap[];
  /** The earlier checks that tell why this one is unknown. */
  toldBy: string[];
}

export function ownGapsOf(checks: readonly CheckResult[], all: boolean): Map<CheckResult, OwnGaps> {
  const tellers = new Map<string, string>();
  const ownOf = (check: CheckResult): OwnGaps => {
    const own: OwnGaps = { gaps: [], toldBy: [] };
    for (const gap of check.gaps.filter(({ denied, unsaved }) => !denied && (all || !unsaved))) {
      const key = JSON.stringify([gap.input, gap.reason, gap.decisive]);
      const teller = tellers.get(key);
      if (!teller || all) own.gaps.push(gap);
      else if (gap.decisive) own.toldBy.push(teller);
      tellers.set(key, teller ?? check.id);
    }
    return own;
  };
  return new Map(checks.map((check) => [check, ownOf(check)]));
}

/** Several inputs often have one remedy, so `remedies` keeps those that have been given. */
export function writeGaps(page: Page, gaps: readonly Gap[], remedies: Set<string>): void {
  // One cause, such as a file that is cut off, may leave several inputs unread.
  const reasons = new Set<string>();
  for (const { reason, remedy } of gaps.filter(({ decisive }) => decisive)) {
    if (!reasons.has(reason)) page.text(`${reason}.`, { indent: 4, label: "unknown: ", labelColour: "magenta" });
    if (!remedies.has(remedy)) writeNext(page, remedy, 6);
    reasons.add(reason);
    remedies.add(remedy);
  }
  const minor = [...new Set(gaps.map(({ reason }) => reason))].filter((reason) => !reasons.has(reason));
  if (minor.length > 0) page.text(`${minor.join("; ")}.`, { indent: 4, label: "not seen: ", labelColour: "dim" });
}

export function writeNext(page: Page, remedy: string, indent: number): void {
  page.text(remedy, { indent, label: "Next: ", labelColour: "bold" });
}

/** One block for all that was denied, and one for all that saved files lack. */
export function writeSharedGaps(page: Page, gaps: readonly Gap[]): void {
  const [denial, missing] = [denialIn(gaps), missingIn(gaps)];
  if (denial || missing) page.blank();
  if (denial?.decisive) {
    page.text(`${denial.reason}.`, { label: "Unknown: ", labelColour: "magenta" });
    writeNext(page, denial.remedy, 2);
  } else if (denial) page.text(`${describeUnseen(denial)}.`, { label: "Not seen: ", labelColour: "dim" });
  if (missing) writeMissing(page, missing);
}

function writeMissing(page: Page, { needed, wanted, gaps }: MissingInputs): void {
  const [first, second] = gaps;
  if (!first) {
    page.text(`the files lack ${listOf(wanted, namesShown)}.`, { label: "Not seen: ", labelColour: "dim" });
    return;
  }
  const what =
    gaps.length <= reasonsShown
      ? gaps.map(({ reason }) => reason).join("; ")
      : `the files lack all or some of the ${listOf([...needed, ...wanted], Math.min(needed.length, namesShown))}`;
  const isWhole = wanted.length === 0 && needed.length <= namesShown;
  page.text(`${what}.${isWhole ? "" : " --all names every gap."}`, { label: "Missing: ", labelColour: "magenta" });
  writeNext(page, second ? `Save them all, with oc alone: ${collectCommand}` : first.remedy, 2);
}
