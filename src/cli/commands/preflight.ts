import { UserError } from "../../util/errors.ts";
import { command } from "../command.ts";
import { flag, group } from "../flags/flag.ts";
import { judgeFlags, judgeRequest, notifyFlag, outputFlag, reportFlags } from "../flags/groups.ts";
import { atLeastOne, commaList, formats } from "../flags/parsers.ts";

const defaultConcurrency = 8;

export const fleetFlags = group("Fleets:", {
  contexts: flag("--contexts <contexts>", "judge these kubeconfig contexts; * and ? are wildcards", commaList),
  all: flag<true>("--all-contexts", "judge every context").conflicts("contexts"),
  concurrency: flag("--concurrency <number>", `clusters to read at once (default: ${defaultConcurrency})`, atLeastOne),
});

/** Each names one cluster, or would hand one cluster's credentials to all the others. */
const forOneCluster = [
  ...["--context", "--cluster", "--server", "--tls-server-name", "--from", "--online", "--probe-node"],
  ...["--user", "--token", "--client-certificate", "--client-key"],
];

export const preflight = command({
  name: "oc upgrade-preflight",
  description:
    "Says whether an OpenShift upgrade will finish, and if not, where it will stop and how to fix that. It only reads, except for --auto-pause, pause, resume and --probe-node.",
  flags: { format: outputFlag(formats), report: reportFlags, ...judgeFlags, notify: notifyFlag, fleet: fleetFlags },
  async run(flags, config, { given }) {
    const request = { ...judgeRequest(flags, config), ...flags.report, format: flags.format, notify: flags.notify };
    const { contexts, all, concurrency } = flags.fleet;
    if (contexts || all) {
      const single = forOneCluster.find((name) => given.includes(name));
      if (single) throw new UserError(`${single} is for one cluster, and does not go with a fleet. Leave it out.`);
      const fleet = { contexts: contexts ?? ["*"], concurrency: concurrency ?? defaultConcurrency };
      return (await import("../run/fleet.ts")).runFleet({ ...request, ...fleet });
    }
    if (concurrency)
      throw new UserError("--concurrency goes with --contexts or --all-contexts. Add one, or leave it out.");
    return (await import("../run/preflight.ts")).runPreflight(request);
  },
});
