import { join } from "node:path";
import { expect, it } from "vitest";
import { poolsCheck } from "../../../checks/pools/index.ts";
import { fixTerms } from "../../../src/cli/run/fixes.ts";
import { fixListOf, solve } from "../../../src/engine/fix-list.ts";
import { judge } from "../../../src/engine/fix-trials.ts";
import { viewOf } from "../../../src/engine/runner.ts";
import { aboutDrains, snapshotOf } from "./in-process.ts";
import { readRecording, recordingFiles } from "./recording.ts";

const question = { ...aboutDrains, checks: [poolsCheck, ...aboutDrains.checks] };
const stalled = recordingFiles(join(import.meta.dirname, "recordings"))
  .map((file) => readRecording(file))
  .filter(({ outcome }) => outcome.result === "stalled");

it.each(stalled)(
  "leaves no stall in the recorded cluster of seed $seed, if downtime is accepted",
  async ({ state }) => {
    const before = judge(viewOf(await snapshotOf(state), question), question);
    const terms = fixTerms("downtime");
    const list = fixListOf(before, solve(before, question, terms), question, terms);
    expect(list).toMatchObject({ verdictAfter: "ready", left: [], mayStall: [] });
    expect(list.fixes.length).toBeGreaterThan(0);
  },
);
