import { command } from "../command.ts";
import { connectionFlags, outputFlag, sourceFlags, targetFlags } from "../flags/groups.ts";
import { plainFormats } from "../flags/parsers.ts";

export const resume = command({
  name: "resume",
  description: "lift the guard's pauses, or a named pool's that pause set",
  argument: ["[pools...]", "the MachineConfigPools to resume (default: all that the guard holds)"],
  flags: { format: outputFlag(plainFormats), connection: connectionFlags, pools: targetFlags.pools },
  refuses: [sourceFlags.savedState],
  // --pool is taken as a name too, since ignoring it would resume more than was meant.
  unlisted: [targetFlags.pools],
  run: async ({ format, connection, pools = [] }, _, { args }) =>
    (await import("../run/resume.ts")).runResume({ connection, pools: [...args, ...pools], format }),
});
