import { type Command, InvalidArgumentError, Option } from "commander";
import { UserError } from "../../util/errors.ts";
import type { OptionalHazard } from "../../watch/guard/hazards.ts";
import { commaList, milliseconds } from "./common.ts";

export const pauseOnChoices: readonly string[] = ["etcd", "operators"] satisfies OptionalHazard[];

function hazardList(value: string, earlier: string[] = []): string[] {
  const hazards = commaList(value, earlier);
  if (hazards.every((hazard) => pauseOnChoices.includes(hazard))) return [...new Set(hazards)];
  throw new InvalidArgumentError("Choose from etcd and operators.");
}

const guardOptions = [
  new Option("--auto-pause", "pause a pool to keep a hazard from spreading, and resume it once mended"),
  new Option("--pause-on <hazards>", "also pause for etcd (a member down) or operators (degraded)").argParser(
    hazardList,
  ),
  new Option("--grace <duration>", "replace every holding time, and the quiet time before exit 0").argParser(
    milliseconds,
  ),
  new Option("--reboot-allowance <duration>", "how long a node may take to come back (default: 30m)").argParser(
    milliseconds,
  ),
  new Option("--timeout <duration>", "give up after this long (default: never)").argParser(milliseconds),
];

const watchOption = new Option("--watch", "guard an upgrade until it ends");

/** A watch's exit code says how the upgrade ended, which no flag may soften. */
const notInWatch = ["--fail-on", "--allow-unknown", "--from", "--online", "--probe-node", "--via"];

export function addWatchFlags(command: Command): void {
  command.optionsGroup("Watching:");
  for (const option of [watchOption, ...guardOptions]) command.addOption(option);
}

/** `subcommand` is its name, when one is being run. */
export function checkWatchFlags(program: Command, subcommand?: string): void {
  const given = program.options.filter((option) => program.getOptionValueSource(option.attributeName()) === "cli");
  const watches = given.includes(watchOption);
  if (watches && subcommand) throw new UserError(`--watch does not go with ${subcommand}. Leave one out.`);
  const stray = given.find((option) =>
    watches ? notInWatch.includes(option.long ?? "") : guardOptions.includes(option),
  );
  if (stray)
    throw new UserError(
      watches
        ? `${stray.long} does not go with --watch. Leave it out.`
        : `${stray.long} goes with --watch. Add that, or leave it out.`,
    );
}
