import { severityRank } from "../../engine/findings.ts";
import type { EventBody, EventOf } from "../../report/events.ts";
import type { Finding } from "../../report/report.ts";

/**
 * Turns each judgement's findings into `finding` and `cleared` events. Kinds are watched apart, so two of them
 * disagree for a moment all the time; a finding has to last before it is believed.
 */
export class OpenFindings {
  readonly #lastingMs: number;
  readonly #open = new Map<string, Finding>();
  /** Since when each finding has differed from what was last said of it. */
  #changing = new Map<string, number>();
  readonly #tally = new Map<string, EventOf<"finished">["found"][number]>();

  constructor(lastingMs: number) {
    this.#lastingMs = lastingMs;
  }

  open(): Finding[] {
    return [...this.#open.values()].sort((a, b) => severityRank(a.severity) - severityRank(b.severity));
  }

  tally(): EventOf<"finished">["found"] {
    return [...this.#tally.values()];
  }

  /** `isCertain` picks the findings that need not last. */
  update(findings: readonly Finding[], now: number, isCertain: (finding: Finding) => boolean): EventBody[] {
    const changing = new Map<string, number>();
    const hasLasted = (finding: Finding): boolean => {
      const since = this.#changing.get(finding.id) ?? now;
      if (isCertain(finding) || now - since >= this.#lastingMs) return true;
      changing.set(finding.id, since);
      return false;
    };
    const events: EventBody[] = [];
    for (const finding of findings) {
      const known = this.#open.get(finding.id);
      const isNew = known?.severity !== finding.severity || (known.waiver && !finding.waiver);
      if (isNew && !hasLasted(finding)) continue;
      this.#open.set(finding.id, finding);
      if (isNew) events.push(this.#found(finding));
    }
    const present = new Set(findings.map(({ id }) => id));
    for (const finding of this.#open.values()) {
      if (present.has(finding.id) || !hasLasted(finding)) continue;
      this.#open.delete(finding.id);
      events.push({ type: "cleared", message: `No longer so: ${finding.message}`, finding });
    }
    this.#changing = changing;
    return events;
  }

  #found(finding: Finding): EventBody {
    const { code, severity } = finding;
    const key = `${code} ${severity}`;
    this.#tally.set(key, { code, severity, times: (this.#tally.get(key)?.times ?? 0) + 1 });
    return { type: "finding", message: finding.message, finding };
  }
}
