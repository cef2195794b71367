import { command } from "../command.ts";
import { valuesOf } from "../flags/flag.ts";
import { fleetChoiceOf, fleetFlags } from "../flags/fleet.ts";
import {
  checkFlags,
  configFlags,
  connectionFlags,
  judgeFlags,
  judgeRequest,
  outputFlag,
  sourceFlags,
} from "../flags/groups.ts";
import { plainFormats } from "../flags/parsers.ts";

export const status = command({
  name: "status",
  description: "say on one screen whether the update is moving, and if not, what holds it",
  flags: {
    format: outputFlag(plainFormats),
    savedState: sourceFlags.savedState,
    nodeMinutes: checkFlags.nodeMinutes,
    config: configFlags.file,
    connection: connectionFlags,
    fleet: fleetFlags,
  },
  // It asks no registry and no node, and no waiver makes an update move.
  refuses: [sourceFlags.probeNode, configFlags.waive],
  async run({ format, savedState, nodeMinutes, connection, fleet }, config, { given }) {
    const unset = valuesOf(judgeFlags, {});
    const request = {
      ...judgeRequest({ ...unset, checks: { ...unset.checks, nodeMinutes }, connection }, config),
      source: { savedState },
      format,
    };
    const chosen = fleetChoiceOf(fleet, given);
    const { runFleetStatus, runStatus } = await import("../run/status.ts");
    return chosen ? runFleetStatus({ ...request, ...chosen }) : runStatus(request);
  },
});
