import { byRunning, oc } from "../platform/oc.ts";
import type { Timing } from "../platform/progress/wait.ts";
import type { RawGap } from "./fixes.ts";

/** A step that cannot be dated may have stood still for days. */
export function undatedProgress(input: string, waits: readonly Timing[]): RawGap[] {
  if (!waits.some(({ pace }) => pace === "unknown")) return [];
  const reason = "what was read does not show when the update last made progress";
  return [
    { input, reason, ...byRunning("Run again in a minute. If it stays so, look at", oc`get ${input}`), decisive: true },
  ];
}
