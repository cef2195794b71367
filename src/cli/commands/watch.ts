import type { OptionalHazard } from "../../watch/guard/hazards.ts";
import { command } from "../command.ts";
import { flag, group } from "../flags/flag.ts";
import { judgeFlags, judgeRequest, notifyFlag, outputFlag } from "../flags/groups.ts";
import { listFrom, milliseconds } from "../flags/parsers.ts";

export const pauseOnChoices: readonly OptionalHazard[] = ["etcd", "operators"];

export const guardFlags = group("Guard:", {
  autoPause: flag<true>("--auto-pause", "pause a pool to keep a hazard from spreading, and resume it once fixed"),
  pauseOn: flag(
    "--pause-on <hazards>",
    "also pause for etcd (a member down) or operators (degraded)",
    listFrom(pauseOnChoices),
  ),
  grace: flag("--grace <duration>", "replace every holding time, and the quiet time before exit 0", milliseconds),
  rebootAllowance: flag("--reboot-allowance <duration>", "how long a node may stay away (default: 30m)", milliseconds),
  verify: flag<true>("--verify", "exit 2 if something that worked at the start does not at the end, 3 if unknown"),
  timeout: flag("--timeout <duration>", "give up after this long (default: never)", milliseconds),
});

const { checks, source, target } = judgeFlags;

export const watch = command({
  name: "--watch",
  description: "guard an upgrade until it ends, printing text or JSON lines",
  flags: { guard: guardFlags, format: outputFlag(["text", "json"]), ...judgeFlags, notify: notifyFlag },
  // Its exit code says how the upgrade ended, which no flag may soften.
  refuses: [
    checks.failOn,
    checks.allowUnknown,
    source.savedState,
    source.online,
    source.probeNode,
    source.workloadImages,
    target.via,
  ],
  async run({ guard, format, notify, ...flags }, config) {
    const { runWatch, watchedAmong } = await import("../run/watch.ts");
    const request = judgeRequest(flags, config);
    const { thresholds } = request;
    return runWatch({
      ...request,
      only: flags.checks.only ?? watchedAmong(config.checks?.only),
      thresholds: { ...thresholds, rebootAllowance: guard.rebootAllowance ?? thresholds.rebootAllowance },
      guard: {
        autoPause: guard.autoPause ?? false,
        pauseOn: guard.pauseOn ?? config.guard?.pauseOn ?? [],
        graceMs: guard.grace ?? config.guard?.grace,
        holdingTimes: guard.grace === undefined ? config.guard?.hazards : undefined,
        guardedPools: config.guard?.pools,
      },
      timeoutMs: guard.timeout ?? config.guard?.timeout,
      verify: guard.verify ?? false,
      format,
      notify,
    });
  },
});
