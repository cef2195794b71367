// The flags that only the readiness report has: its files, its baseline, and fleets.
import { type Command, InvalidArgumentError, Option } from "commander";
import { UserError } from "../../util/errors.ts";
import { commaList, type Format, formats } from "./common.ts";

export interface ReportFlags {
  report?: { format: Format; file: string }[];
  baseline?: string;
  namespace?: string;
  contexts?: string[];
  allContexts?: boolean;
  concurrency?: number;
}

export const defaultConcurrency = 8;

function reportFile(value: string, earlier: ReportFlags["report"] = []): ReportFlags["report"] {
  const [, name, file] = /^([^=]*)=(.+)$/s.exec(value) ?? [];
  const format = formats.find((known) => known === name);
  if (!format || !file)
    throw new InvalidArgumentError(`Give FORMAT=FILE, such as html=report.html. The formats: ${formats.join(", ")}.`);
  if (file === "-") throw new InvalidArgumentError(`Print it with -o ${format}.`);
  return [...earlier, { format, file }];
}

function atLeastOne(value: string): number {
  if (/^[1-9]\d{0,5}$/.test(value)) return Number(value);
  throw new InvalidArgumentError("Give a whole number, 1 or more.");
}

export function addReportFlags(command: Command): void {
  command
    .optionsGroup("Reports:")
    .option("--report <format=file>", "also write the report to a file, in any format of -o (repeatable)", reportFile)
    .option("--baseline <file>", "mark findings as new, unchanged or gone since this JSON report")
    .option("-n, --namespace <name>", "show only this namespace's findings; the verdict is still the cluster's")
    .optionsGroup("Fleets:")
    .option("--contexts <contexts>", "judge these kubeconfig contexts; * and ? are wildcards", commaList)
    .addOption(new Option("--all-contexts", "judge every context").conflicts("contexts"))
    .option("--concurrency <number>", `how many clusters are read at once (default: ${defaultConcurrency})`, atLeastOne)
    .hook("preAction", checkReportFlags);
}

const forFleets = ["--contexts", "--all-contexts"];

/** Each names one cluster, or would hand one cluster's credentials to all the others. */
const forOneCluster = [
  ...["--context", "--cluster", "--server", "--tls-server-name", "--from", "--online", "--probe-node"],
  ...["--user", "--token", "--client-certificate", "--client-key", "--watch"],
];

function checkReportFlags(program: Command, running: Command): void {
  const given = program.options
    .filter((option) => program.getOptionValueSource(option.attributeName()) === "cli")
    .map(({ long }) => long);
  const firstOf = (names: readonly string[]): string | undefined => names.find((name) => given.includes(name));
  const subcommand = running === program ? undefined : running.name();

  const [fleet, single] = [firstOf(forFleets), subcommand ?? firstOf(forOneCluster)];
  if (fleet && single)
    throw new UserError(`${single} is for one cluster, and does not go with ${fleet}. Leave one out.`);
  if (!fleet && given.includes("--concurrency"))
    throw new UserError("--concurrency goes with --contexts or --all-contexts. Add one, or leave it out.");

  const { output } = program.opts<{ output: Format }>();
  const stray =
    firstOf(["--report", "--baseline"]) ?? (["text", "json", "yaml"].includes(output) ? undefined : `-o ${output}`);
  const other = subcommand ?? firstOf(["--watch"]);
  if (!stray || !other || running.getOptionValue("judge")) return;
  throw new UserError(
    `${stray} does not go with ${other}. Leave it out${other === "capture" ? ", or add --judge" : ""}.`,
  );
}
