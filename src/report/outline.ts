// What a document about one cluster says, in its order. Markdown and HTML only differ in how they write it.
import { type Problem, problemsIn } from "../check/problems.ts";
import { type CheckResult, type Finding, findingsOf, type Report, waivedIn } from "../check/report.ts";
import { groupBy } from "../collections.ts";

/** One cause, with every check that it leaves unknown. */
export interface Unknown {
  checks: string[];
  reason: string;
  remedy: string;
}

export interface Outline {
  /** Those of one code are together, so that a format can cut a long run short. */
  problems: [Problem, ...Problem[]][];
  unknowns: Unknown[];
  waived: Finding[];
  notes: Finding[];
  checks: CheckResult[];
  /** The gaps that leave the answer alone. */
  unseen: string[];
}

export function outlineOf({ checks, leftOut }: Report): Outline {
  const gaps = checks.flatMap((check) => check.gaps.map((gap) => ({ check: check.id, ...gap })));
  const decisive = gaps.filter((gap) => gap.decisive);
  return {
    problems: [...groupBy(problemsIn(checks), ({ root, severity }) => `${root.code} ${severity}`).values()],
    unknowns: [...groupBy(decisive, ({ reason }) => reason)].map(([reason, alike]) => ({
      checks: [...new Set(alike.map(({ check }) => check))],
      reason,
      remedy: alike[0].remedy,
    })),
    waived: waivedIn(checks),
    notes: findingsOf(checks, "note"),
    checks: checks.filter(({ id }) => !leftOut.includes(id)),
    unseen: [...new Set(gaps.filter((gap) => !gap.decisive).map(({ reason }) => reason))],
  };
}

/** A remedy is advice, a command, or advice that ends in a command. */
export function splitRemedy(remedy: string): { advice: string; command: string } {
  const start = [/(?<=^|: )(oc|skopeo|echo) /, /(?<= with )oc debug /]
    .map((sign) => remedy.search(sign))
    .find((at) => at >= 0);
  return start === undefined
    ? { advice: remedy, command: "" }
    : { advice: remedy.slice(0, start).trimEnd(), command: remedy.slice(start) };
}
