import { InvalidArgumentError } from "commander";
import { parseDuration } from "../../util/duration.ts";
import { command } from "../command.ts";
import { flag } from "../flags/flag.ts";
import { checkFlags, judgeFlags, judgeRequest, outputFlag, reportFlags, sourceFlags } from "../flags/groups.ts";
import { plainFormats, poolBudgets } from "../flags/parsers.ts";

/** The unit is needed: a bare 4 could be hours or minutes. */
function windowLength(value: string): number {
  const minutes = (parseDuration(value) ?? 0) / 60_000;
  if (minutes >= 1) return minutes;
  throw new InvalidArgumentError("Give a minute or more, with its unit, such as 4h, 90m or 2h30m.");
}

export const plan = command({
  name: "plan",
  description: "print the rehearsed rollout, node by node",
  flags: {
    maxUnavailable: flag("--max-unavailable <pool=N>", "try this maxUnavailable, N or N% (repeatable)", poolBudgets),
    windowMinutes: flag(
      "--window <duration>",
      "cut it into maintenance windows of this length, such as 4h",
      windowLength,
    ),
    format: outputFlag(plainFormats),
    all: reportFlags.all,
    ...judgeFlags,
  },
  // It always runs the same checks, and neither disk nor payload is among them.
  refuses: [checkFlags.only, checkFlags.skip, sourceFlags.probeNode],
  unlisted: [checkFlags.diskNeed, sourceFlags.online, sourceFlags.registryConfig],
  run: async ({ maxUnavailable = [], windowMinutes, format, all, ...flags }, config) =>
    (await import("../run/plan.ts")).runPlan({
      ...judgeRequest(flags, config),
      maxUnavailable,
      windowMinutes,
      format,
      all,
    }),
});
