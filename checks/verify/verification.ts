import type { Snapshot } from "../../src/cluster/snapshot.ts";
import { noTarget } from "../../src/cluster/target-request.ts";
import { type Question, report, type View, viewOf } from "../../src/engine/runner.ts";
import type { Report } from "../../src/report/report.ts";
import type { Expectation } from "./define.ts";
import { verifyChecks } from "./index.ts";

/** The ordinary report, of the checks that follow an update. */
export function verification(
  snapshot: Snapshot,
  expectation: Expectation,
  asked: Omit<Question, "checks" | "target">,
): { report: Report; view: View } {
  const question = { ...asked, checks: verifyChecks(expectation), target: noTarget };
  const view = viewOf({ ...snapshot, request: undefined }, question);
  const { before } = expectation;
  const then = before ? { version: before.version, observedAt: new Date(before.observedAt).toISOString() } : null;
  const nothingAhead = { target: null, via: null, targetStage: null, upgradeCommand: null, steps: [] };
  return { report: { ...report(view, question), ...nothingAhead, verification: { before: then } }, view };
}
