// Commands load their code when they run, so that --help stays quick.
import { Command, CommanderError, Option } from "commander";
import { version } from "../../package.json";
import { exitCodes, failOnLevels } from "../engine/exit-codes.ts";
import { UserError } from "../util/errors.ts";
import { addClusterFlags, commaList, diskNeeds, normaliseSwitches, poolBudgets } from "./flags/common.ts";
import { addConfigFlags } from "./flags/config.ts";
import { addRbacCommand } from "./flags/rbac.ts";
import { addReportFlags } from "./flags/report.ts";
import { addWatchFlags, checkWatchFlags } from "./flags/watch.ts";
import type { WatchFlags } from "./run/watch.ts";

const exitHelp = `
Exit codes:
  0  ready; with --watch, the upgrade has finished
  1  could not run
  2  blocked; with --watch, the release was refused or the cluster ended unhealthy
  3  incomplete: an essential check is unknown
  4  the watch was cut short while the guard holds a pool paused
  5  the watch timed out`;

export async function runProgram(args: readonly string[]): Promise<number> {
  let exitCode: number = exitCodes.ready;
  const program = new Command("oc upgrade-preflight")
    .description(
      "Says whether an OpenShift upgrade will finish, and if not, where it will stop and how to fix that. It only reads, except for --auto-pause, resume and --probe-node.",
    )
    .version(version, "--version")
    .configureHelp({ showGlobalOptions: true })
    .exitOverride()
    .configureOutput({ outputError: () => {} })
    .addHelpText("after", exitHelp)
    .optionsGroup("Checks:")
    .option("--only <checks>", "run only these checks", commaList)
    .option("--skip <checks>", "leave these checks out", commaList)
    .addOption(
      new Option("--fail-on <level>", "what makes the exit code non-zero").choices(failOnLevels).default("blocker"),
    )
    .option("--allow-unknown <checks>", "exit 0 even if these checks are unknown", commaList)
    .option("--disk-need <role=GB>", "what the update adds to a disk (default: master=13-16,worker=9-12)", diskNeeds)
    .allowExcessArguments()
    .hook("preAction", (root, running) => checkWatchFlags(root, running === root ? undefined : running.name()))
    .action(async (flags: WatchFlags & { watch?: boolean }, command: Command) => {
      if (command.args.length > 0)
        throw new UserError(`Unknown command "${command.args[0]}". Name a target with --to, or see --help.`);
      exitCode = flags.watch
        ? await (await import("./run/watch.ts")).runWatch(flags)
        : await (await import("./run/preflight.ts")).runPreflight(flags);
    });
  addConfigFlags(program);
  addWatchFlags(program);
  addReportFlags(program);
  addClusterFlags(program);

  program
    .command("resume")
    .description("lift the guard's own pauses")
    .argument("[pools...]", "the pools to resume (default: all that it holds)")
    .action(async (pools: string[], _, command: Command) => {
      exitCode = await (await import("./run/resume.ts")).runResume(pools, command.optsWithGlobals());
    });

  program
    .command("plan")
    .description("print the rehearsed rollout, node by node")
    .option(
      "--max-unavailable <pool=N>",
      "try another maxUnavailable, a number or a percentage (repeatable)",
      poolBudgets,
    )
    .allowExcessArguments(false)
    .action(async (_, command: Command) => {
      exitCode = await (await import("./run/plan.ts")).runPlan(command.optsWithGlobals());
    });

  program
    .command("capture")
    .description("save all that the checks read, without credentials, to be judged later with --from")
    .argument("<file>", "the file to write, or - for stdout")
    .option("--judge", "also print the report, and exit with its code")
    .allowExcessArguments(false)
    .action(async (file: string, _, command: Command) => {
      exitCode = await (await import("./run/capture.ts")).runCapture(file, command.optsWithGlobals());
    });

  program
    .command("explain")
    .configureHelp({ showGlobalOptions: false })
    .description("say what a check or a finding code means and how to fix it, offline")
    .argument("[check|code]", "for example drains or drains/budget-allows-none")
    .allowExcessArguments(false)
    .action(async (topic?: string) => {
      process.stdout.write((await import("./run/explain.ts")).explain(topic));
    });

  addRbacCommand(program);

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

function usageError({ message }: CommanderError): UserError {
  // A mistyped --token=… would otherwise be echoed with its value.
  const line = message
    .replace(/^error: /, "")
    .replace(/(unknown option '[^=']*)=.*'/, "$1'")
    .replace(/\s*\n\s*/g, " ");
  return new UserError(`${line}${/[.)]$/.test(line) ? "" : "."} See --help.`);
}
