import { command } from "../command.ts";
import { flag } from "../flags/flag.ts";
import { judgeFlags, judgeRequest, notifyFlag, outputFlag, reportFlags } from "../flags/groups.ts";
import { formats, image, repeated, version } from "../flags/parsers.ts";

const { checks, source, target } = judgeFlags;

export const verify = command({
  name: "verify",
  description: "after an update: is it complete, and does all that worked before work now?",
  flags: {
    before: flag(
      "--before <path>",
      "compare with this earlier capture, or anything that --from takes (repeatable)",
      repeated,
    ),
    format: outputFlag(formats),
    report: reportFlags,
    ...judgeFlags,
    target: {
      ...target,
      version: flag("--to <version>", "the version that the cluster must be at; X.Y is any of that minor", version),
      image: flag("--to-image <ref>", "the release image that it must run", image),
    },
    notify: notifyFlag,
  },
  // It asks no registry, and looks at no next update.
  refuses: [source.online, source.probeNode, source.workloadImages],
  unlisted: [...Object.values(target), checks.diskNeed, source.registryConfig],
  async run({ before = [], format, report, notify, ...flags }, config) {
    // The config file's lists of checks name the preflight's.
    const request = judgeRequest(flags, { ...config, checks: { failOn: config.checks?.failOn } });
    const { runVerify } = await import("../run/verify.ts");
    return runVerify({
      ...request,
      ...report,
      source: { savedState: request.source.savedState },
      inputFiles: [...request.inputFiles, ...before],
      before,
      release: { version: flags.target.version, image: flags.target.image },
      format,
      notify,
    });
  },
});
