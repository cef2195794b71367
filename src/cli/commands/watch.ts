import { parseDuration } from "../../util/duration.ts";
import { UserError } from "../../util/errors.ts";
import { type WindowEnd, windowEndOf } from "../../util/window-end.ts";
import type { OptionalHazard } from "../../watch/guard/hazards.ts";
import { command } from "../command.ts";
import { flag, group } from "../flags/flag.ts";
import { judgeFlags, judgeRequest, notifyFlag, outputFlag } from "../flags/groups.ts";
import { listFrom, milliseconds } from "../flags/parsers.ts";

export const pauseOnChoices: readonly OptionalHazard[] = ["etcd", "operators"];

/** The unit is needed: a bare 30 would be seconds elsewhere, and is meant as minutes here. */
function soakLength(text: string): number {
  const parsed = parseDuration(text);
  if (parsed) return parsed;
  throw new UserError(`Cannot soak for "${text}". Give a duration with its unit, such as 30m.`);
}

function windowEnd(source: string, text: string | undefined): WindowEnd | undefined {
  const end = text === undefined ? undefined : windowEndOf(text, Date.now());
  if (!end || !("fault" in end)) return end;
  switch (end.fault) {
    case "unreadable":
      throw new UserError(`Cannot read ${source} "${text}". Give 05:00, a timestamp or 4h.`);
    case "no-such-time":
      throw new UserError(`${source} names no real day, or a time that DST skips. Give another.`);
    case "past":
      throw new UserError(`${source} is in the past: ${end.label}.`);
    case "just-passed":
      throw new UserError(`${source} ${text} has just passed. For the next, give ${end.tomorrow}`);
  }
}

export const guardFlags = group("Guard:", {
  autoPause: flag<true>("--auto-pause", "pause a pool to keep a hazard from spreading, and resume it once fixed"),
  until: flag("--until <time>", "start no worker that would not be back by then, as 05:00, a timestamp or 4h; exit 4"),
  soak: flag("--soak <duration>", "hold each pool until its first nodes have been healthy this long", soakLength),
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
        windowEnd: windowEnd("--until", guard.until) ?? windowEnd("guard.until", config.guard?.until),
        soakMs: guard.soak ?? config.guard?.soak,
        guardedPools: config.guard?.pools,
      },
      timeoutMs: guard.timeout ?? config.guard?.timeout,
      verify: guard.verify ?? false,
      format,
      notify,
    });
  },
});
