// Hands the command line to one command. The program itself parses the flags of the preflight and of --watch wherever
// they stand, so they may come before a subcommand; a subcommand has its own share of them too, for its help.
import { CommanderError, Help, Option, Command as Parser } from "commander";
import { version } from "../../package.json";
import { exitCodes } from "../engine/exit-codes.ts";
import { traceRequests } from "../sources/net/trace.ts";
import { UserError } from "../util/errors.ts";
import type { Command } from "./command.ts";
import * as subcommands from "./commands/index.ts";
import { preflight } from "./commands/preflight.ts";
import { guardFlags, watch } from "./commands/watch.ts";
import { flag, listOfFlags, valuesOf } from "./flags/flag.ts";
import { fleetFlags } from "./flags/fleet.ts";
import { configFlags, notifyFlag, reportFlags } from "./flags/groups.ts";
import { kubectlOnlyFlags, normaliseSwitches } from "./flags/kubectl.ts";
import { plainFormats } from "./flags/parsers.ts";

const exitHelp = `
Exit codes:
  0  ready; with --watch, the upgrade has finished
  1  could not run
  2  blocked; with --watch, the release was refused or the cluster ended unhealthy
     with verify or --verify, the update is unfinished or something broke
  3  incomplete: an essential check is unknown
  4  the watch stopped for --until, or was cut short, and holds a pool paused
  5  the watch timed out`;

const watchFlag = flag<true>(watch.name, `${watch.description}; its flags: --watch --help`);
const watchOnly: readonly Option[] = listOfFlags(guardFlags);

/** Each promises something, so a command that lacks it refuses it. */
const neverIgnored = [
  watchFlag,
  ...watchOnly,
  notifyFlag,
  reportFlags.files,
  reportFlags.baseline,
  reportFlags.namespaceSelector,
  ...listOfFlags(fleetFlags),
];

export async function runProgram(args: readonly string[]): Promise<number> {
  let exitCode: number = exitCodes.ready;
  const program = new Parser(preflight.name)
    .description(preflight.description)
    .version(version, "--version")
    .exitOverride()
    .configureOutput({ outputError: () => {} })
    .addHelpText("after", exitHelp)
    .on("option:verbose", () => traceRequests((line) => process.stderr.write(`${line}\n`)));
  for (const option of [watchFlag, ...listOfFlags(preflight.flags), ...watchOnly]) program.addOption(option);
  for (const usage of kubectlOnlyFlags) program.addOption(new Option(usage).hideHelp());

  for (const command of Object.values<Command>(subcommands)) {
    const parser = addCommand(program, command).action(async () => {
      exitCode = await run(command, parser);
    });
  }
  // The program parses -o for every command, and `run` then holds it to that command's own.
  const { format } = preflight.flags;
  const parseFormat = format.parseArg?.bind(format);
  const ofSubcommands = Object.values<Command>(subcommands).flatMap(formatsOf);
  format.argParser((value, earlier) => (ofSubcommands.includes(value) ? value : parseFormat?.(value, earlier)));

  async function runMain(): Promise<void> {
    if (program.args.length > 0)
      throw new UserError(`Unknown command "${program.args[0]}". Name a target with --to, or see --help.`);
    exitCode = await run(program.opts().watch ? watch : preflight, program);
  }
  const watchParser = addCommand(program, watch).action(runMain).addHelpText("after", exitHelp);
  program
    .allowExcessArguments()
    .configureHelp({
      visibleOptions: (self) => new Help().visibleOptions(self).filter((one) => !watchOnly.includes(one)),
    })
    .on("option:watch", () => program.configureHelp({ formatHelp: () => watchParser.helpInformation() }))
    .action(runMain);

  if (args[0] === "__complete") {
    process.stdout.write(await (await import("./completion/complete.ts")).complete(program, args.slice(1)));
    return exitCodes.ready;
  }
  try {
    await program.parseAsync(normaliseSwitches(args), { from: "user" });
    return exitCode;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return exitCodes.ready;
    throw usageError(error);
  }
}

function addCommand(program: Parser, command: Command): Parser {
  const { name, description, argument, flags, refuses = [], unlisted = [] } = command;
  const parser = program.command(name, { hidden: name === watch.name }).description(description);
  if (argument) parser.argument(...argument);
  for (const option of listOfFlags(flags)) if (![...refuses, ...unlisted].includes(option)) parser.addOption(option);
  return parser;
}

function formatsOf({ flags }: Command): readonly string[] {
  return listOfFlags(flags).find(({ long }) => long === "--output")?.argChoices ?? plainFormats;
}

async function run(command: Command, parser: Parser): Promise<number> {
  const program = parser.parent ?? parser;
  const given = program.options.filter((option) => program.getOptionValueSource(option.attributeName()) === "cli");
  const own = listOfFlags(command.flags);
  const has = ({ long }: Option): boolean => long === command.name || own.some((option) => option.long === long);
  const refused = [...neverIgnored.filter((option) => !has(option)), ...(command.refuses ?? [])];
  const stray = refused.find((option) => given.includes(option))?.long;
  if (stray && command.name === preflight.name)
    throw new UserError(`${stray} goes with --watch. Add that, or leave it out.`);
  if (stray) throw new UserError(`${stray} does not go with ${command.name}. Leave it out.`);

  const parsed = parser.optsWithGlobals();
  const formats = formatsOf(command);
  if (!formats.includes(parsed.output))
    throw new UserError(`-o ${parsed.output} does not go with ${command.name}. Choose from ${formats.join(", ")}.`);

  const { file, waive } = valuesOf(configFlags, parsed);
  const config = file === undefined && !waive ? {} : (await import("./input/config.ts")).readConfig(file, waive);
  return command.run(valuesOf(command.flags, parsed), config, {
    args: parser.args,
    given: given.map(({ long }) => long),
  });
}

function usageError({ message }: CommanderError): UserError {
  // Commander gives only a sentence. A mistyped --token=… would be echoed in it with its value.
  const line = message
    .replace(/^error: /, "")
    .replace(/(unknown option '[^=']*)=.*'/, "$1'")
    .replace(/\s*\n\s*/g, " ");
  return new UserError(`${line}${/[.)]$/.test(line) ? "" : "."} See --help.`);
}
