import { command } from "../command.ts";
import { fleetChoiceOf, fleetFlags } from "../flags/fleet.ts";
import { judgeFlags, judgeRequest, notifyFlag, outputFlag, reportFlags } from "../flags/groups.ts";
import { formats } from "../flags/parsers.ts";

export const preflight = command({
  name: "oc upgrade-preflight",
  description:
    "Says whether an OpenShift upgrade will finish, and if not, where it will stop and how to fix that. It only reads, except for --auto-pause, pause, resume and --probe-node.",
  flags: { format: outputFlag(formats), report: reportFlags, ...judgeFlags, notify: notifyFlag, fleet: fleetFlags },
  async run(flags, config, { given }) {
    const request = { ...judgeRequest(flags, config), ...flags.report, format: flags.format, notify: flags.notify };
    const fleet = fleetChoiceOf(flags.fleet, given);
    if (fleet) return (await import("../run/fleet.ts")).runFleet({ ...request, ...fleet });
    return (await import("../run/preflight.ts")).runPreflight(request);
  },
});
