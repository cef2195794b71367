import { command } from "../command.ts";
import { flag } from "../flags/flag.ts";
import { checkFlags, judgeFlags, judgeRequest, outputFlag, sourceFlags } from "../flags/groups.ts";
import { plainFormats, poolBudgets } from "../flags/parsers.ts";

export const plan = command({
  name: "plan",
  description: "print the rehearsed rollout, node by node",
  flags: {
    maxUnavailable: flag("--max-unavailable <pool=N>", "try this maxUnavailable, N or N% (repeatable)", poolBudgets),
    format: outputFlag(plainFormats),
    ...judgeFlags,
  },
  // It always runs the same checks, and neither disk nor payload is among them.
  refuses: [checkFlags.only, checkFlags.skip, sourceFlags.probeNode],
  unlisted: [checkFlags.diskNeed, sourceFlags.online, sourceFlags.registryConfig],
  run: async ({ maxUnavailable = [], format, ...flags }, config) =>
    (await import("../run/plan.ts")).runPlan({ ...judgeRequest(flags, config), maxUnavailable, format }),
});
