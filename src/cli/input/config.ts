// Turns --config and --waive into the values that every command reads. A flag wins over the file.
import type { Command } from "commander";
import { checks as allChecks } from "../../../checks/index.ts";
import { faultInCode } from "../../config/names.ts";
import { type ConfigFile, parseConfig } from "../../config/parse.ts";
import type { Waiver } from "../../engine/waivers.ts";
import { UserError } from "../../util/errors.ts";
import type { WatchFlags } from "../run/watch.ts";
import { readFlagFile } from "./flag-file.ts";

/** `subcommand` is its name, when one is being run. */
export function applyConfig(program: Command, subcommand?: string): void {
  const flags = program.opts<WatchFlags & { config?: string; waive?: string[]; watch?: boolean }>();
  const file =
    flags.config === undefined ? undefined : parseConfig(readFlagFile("--config", flags.config), flags.config);
  const { checks, thresholds, guard, nodesReachSources } = file?.config ?? {};
  const isGiven = (flag: string): boolean => program.getOptionValueSource(flag) === "cli";
  // --only says exactly what to run, and plan always runs the same checks.
  const chooses = !isGiven("only") && subcommand !== "plan";
  const only = flags.watch ? watchedAmong(checks?.only) : checks?.only;

  const defaults: Partial<WatchFlags> = {
    only: chooses ? only : undefined,
    skip: chooses ? checks?.skip : undefined,
    allowUnknown: checks?.allowUnknown,
    failOn: checks?.failOn,
    rebootAllowance: thresholds?.rebootAllowance,
    operatorUnavailable: thresholds?.operatorUnavailable,
    operatorDegraded: thresholds?.operatorDegraded,
    nodesReachSources,
    guardedPools: guard?.pools,
    pauseOn: guard?.pauseOn,
    grace: guard?.grace,
    holdingTimes: isGiven("grace") ? undefined : guard?.hazards,
    timeout: guard?.timeout,
    // The file's go first: where both apply, theirs is the reason to show.
    waivers: [...(file ? waiversIn(file) : []), ...[...new Set(flags.waive)].map(waiverForThisRun)],
  };
  for (const [flag, value] of Object.entries(defaults))
    if (value !== undefined && !isGiven(flag)) program.setOptionValueWithSource(flag, value, "config");
  program.setOptionValue("diskNeed", { ...thresholds?.diskNeed, ...flags.diskNeed });
}

/** One file serves the preflight and the watch, so a check that only the first runs must not stop the second. */
function watchedAmong(ids: readonly string[] = []): string[] | undefined {
  const watched = allChecks.filter(({ id, unwatched }) => ids.includes(id) && !unwatched).map(({ id }) => id);
  return watched.length > 0 ? watched : undefined;
}

function waiversIn({ config, locate }: ConfigFile): Waiver[] {
  return (config.waivers ?? []).map(({ code, objects = [], clusters = [], reason, expires }, index) => ({
    code,
    objects,
    clusters,
    reason,
    expires,
    origin: locate(["waivers", index]),
  }));
}

function waiverForThisRun(code: string): Waiver {
  const fault = faultInCode(code);
  if (fault) throw new UserError(`--waive: ${fault}`);
  return { code, objects: [], clusters: [], reason: null, expires: null, origin: "--waive" };
}
