import type { CheckResult, Finding } from "../../report/report.ts";

interface Seen {
  finding: Finding;
  /** The inputs that its check lacked even when it last found it. */
  unread: readonly string[];
}

/** A finding that goes missing just as its check loses an input has not been fixed. It stands until that is read. */
export class StandingFindings {
  /** By check. */
  #earlier = new Map<string, Seen[]>();

  update(checks: readonly CheckResult[]): Finding[] {
    const standing = checks.map(({ id, findings, gaps }): [string, Seen[]] => {
      const unread = gaps.filter(({ decisive }) => decisive).map(({ input }) => input);
      const present = new Set(findings.map((finding) => finding.id));
      const unseen = (this.#earlier.get(id) ?? []).filter(
        (earlier) => !present.has(earlier.finding.id) && unread.some((input) => !earlier.unread.includes(input)),
      );
      return [id, [...findings.map((finding) => ({ finding, unread })), ...unseen]];
    });
    this.#earlier = new Map(standing);
    return [...this.#earlier.values()].flat().map(({ finding }) => finding);
  }
}
