// What a change request knows besides the report. A report on an update that is over has none.
import type { FixList } from "../../report/fixes.ts";
import type { Estimate } from "../../report/plan.ts";
import type { CheckResult } from "../../report/report.ts";

export interface Outlook {
  /** Absent if the rollout was not rehearsed. */
  rollout?: { duration: Estimate | null; partial: boolean };
  /** What `fixes --accept downtime` lists, and the checks once those are made. Absent with -n. */
  fixed?: { list: FixList; checks: readonly CheckResult[] };
  /** The flags that make another run address the same cluster, judge the same update, and keep the same policy. */
  flags: Record<"cluster" | "target" | "policy", readonly string[]>;
}
