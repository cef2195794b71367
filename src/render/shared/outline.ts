// What a document about one cluster says, in its order. Markdown and HTML only differ in how they write it.

import { findingsOf, waivedIn } from "../../engine/findings.ts";
import { type Problem, problemsIn } from "../../engine/problems.ts";
import type { CheckResult, Finding, Report } from "../../report/report.ts";
import { groupBy } from "../../util/collections.ts";
import { denialIn, describeUnseen } from "./denied.ts";
import { type ProblemEntry, problemEntries } from "./entries.ts";
import { type MissingInputs, missingIn } from "./missing.ts";

/** All that one remedy would make known. */
export interface Unknown {
  checks: string[];
  reason: string;
  remedy: string;
}

export interface Outline {
  /** Those of one code are together, so that a format can cut a long run short. */
  problems: [Problem, ...Problem[]][];
  /** The same, with those that share a cause as one entry. */
  entries: ProblemEntry[];
  /** What saved files lack. `unknowns` and `unseen` leave it out if the outline was asked to fold it. */
  missing?: MissingInputs;
  unknowns: Unknown[];
  waived: Finding[];
  notes: Finding[];
  checks: CheckResult[];
  /** The gaps that leave the answer alone. */
  unseen: string[];
}

export function outlineOf({ checks, leftOut }: Report, { foldMissing = false } = {}): Outline {
  const denial = denialIn(checks.flatMap((check) => check.gaps));
  const gaps = checks.flatMap((check) =>
    check.gaps.flatMap((gap) => {
      if (foldMissing && gap.unsaved) return [];
      if (!gap.denied || !denial) return { check: check.id, ...gap };
      return gap.decisive === denial.decisive ? { check: check.id, ...denial } : [];
    }),
  );
  const decisive = gaps.filter((gap) => gap.decisive);
  return {
    problems: [...groupBy(problemsIn(checks), ({ root, severity }) => `${root.code} ${severity}`).values()],
    entries: problemEntries(checks),
    missing: missingIn(checks.flatMap((check) => check.gaps)),
    unknowns: [...groupBy(decisive, ({ remedy }) => remedy)].map(([remedy, alike]) => ({
      checks: [...new Set(alike.map(({ check }) => check))],
      reason: [...new Set(alike.map(({ reason }) => reason))].join("; "),
      remedy,
    })),
    waived: waivedIn(checks),
    notes: findingsOf(checks, "note"),
    checks: checks.filter(({ id }) => !leftOut.includes(id)),
    unseen: [...new Set(gaps.filter((gap) => !gap.decisive).map(describeUnseen))],
  };
}
