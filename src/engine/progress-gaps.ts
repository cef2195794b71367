import type { Timing } from "../platform/progress/wait.ts";
import type { Gap } from "../report/report.ts";

/** A step that cannot be dated may have stood still for days. */
export function undatedProgress(input: string, waits: readonly Timing[]): Gap[] {
  if (!waits.some(({ pace }) => pace === "unknown")) return [];
  const reason = "what was read does not show when the update last made progress";
  return [{ input, reason, remedy: `Run again in a minute. If it stays so, look at: oc get ${input}`, decisive: true }];
}
