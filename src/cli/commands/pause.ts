import { UserError } from "../../util/errors.ts";
import { command } from "../command.ts";
import { flag } from "../flags/flag.ts";
import { connectionFlags, outputFlag, sourceFlags, targetFlags } from "../flags/groups.ts";
import { plainFormats } from "../flags/parsers.ts";

const longestReason = 200;

export const pause = command({
  name: "pause",
  description: "pause worker or custom pools, until resume names them",
  argument: ["[pools...]", "the MachineConfigPools to pause"],
  flags: {
    reason: flag("--reason <text>", "why, for the preflight and status to show"),
    format: outputFlag(plainFormats),
    connection: connectionFlags,
    pools: targetFlags.pools,
  },
  refuses: [sourceFlags.savedState],
  // --pool is taken as a name too, since ignoring it would leave a pool rolling.
  unlisted: [targetFlags.pools],
  async run({ reason, format, connection, pools = [] }, _, { args }) {
    const named = [...args, ...pools];
    if (named.length === 0) throw new UserError("Name the pools to pause, as in: oc upgrade-preflight pause worker");
    if (reason && reason.length > longestReason)
      throw new UserError(`Give a --reason of at most ${longestReason} characters.`);
    const { runPause } = await import("../run/pause.ts");
    return runPause({ connection, pools: named, reason: reason?.trim() || undefined, format });
  },
});
