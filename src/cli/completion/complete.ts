// Shell completion in cobra's protocol, which oc and kubectl speak: a choice a line, then a directive for the shell.
import type { Command, Option } from "commander";
import { type Offer, offerValues, type Slot } from "./values.ts";

const directives = { files: 0, noSpace: 2, noFiles: 4 } as const;

/** What the words before the cursor say. */
interface Line {
  command: Command;
  operands: number;
  /** The last word is this flag, and its value comes next. */
  awaited?: Option;
  kubeconfig?: string;
}

/** The last of `words` is the one being typed, and may be empty. */
export async function complete(program: Command, words: readonly string[]): Promise<string> {
  const { choices, isPartial, takesFiles } = await offer(readLine(program, words.slice(0, -1)), words.at(-1) ?? "");
  const directive = takesFiles ? directives.files : directives.noFiles | (isPartial ? directives.noSpace : 0);
  // Names come from files, and the shell would take a tab or a newline in one for the protocol's own.
  const lines = choices
    .filter(({ value }) => !/\p{Cc}/u.test(value))
    .map(({ value, description }) => (description ? `${value}\t${description}` : value));
  return `${[...lines, `:${directive}`].join("\n")}\n`;
}

function optionNamed(command: Command | null, flag: string): Option | undefined {
  if (!command) return undefined;
  return (
    command.options.find(({ long, short }) => flag === long || flag === short) ?? optionNamed(command.parent, flag)
  );
}

function splitFlag(word: string): [flag: string, value?: string] {
  const at = word.indexOf("=");
  return at < 0 ? [word] : [word.slice(0, at), word.slice(at + 1)];
}

function readLine(program: Command, words: readonly string[]): Line {
  const line: Line = { command: program, operands: 0 };
  for (const word of words) {
    const { awaited } = line;
    line.awaited = undefined;
    // --watch is one too.
    const subcommand = line.operands === 0 && line.command.commands.find((each) => each.name() === word);
    if (awaited && (awaited.required || !word.startsWith("-"))) {
      if (awaited.name() === "kubeconfig") line.kubeconfig = word;
    } else if (subcommand) line.command = subcommand;
    else if (word.startsWith("-")) {
      const [flag, value] = splitFlag(word);
      const option = optionNamed(line.command, flag);
      if (value === undefined && (option?.required || option?.optional)) line.awaited = option;
      else if (option?.name() === "kubeconfig") line.kubeconfig = value;
    } else line.operands += 1;
  }
  return line;
}

function slotOf(option: Option, command: Command): Slot {
  const placeholder = /[<[](.*)[>\]]/.exec(option.flags)?.[1] ?? "";
  // kubectl's flags all say <name>, and there the flag tells of what.
  return {
    placeholder: placeholder === "name" ? option.name() : placeholder,
    choices: option.argChoices,
    command: command.name(),
  };
}

async function offer({ command, operands, awaited, kubeconfig }: Line, typed: string): Promise<Offer> {
  const help = command.createHelp();
  if (awaited && (awaited.required || !typed.startsWith("-")))
    return offerValues(slotOf(awaited, command), typed, kubeconfig);
  if (typed.startsWith("-")) {
    const [flag, value] = splitFlag(typed);
    if (value !== undefined) {
      // The shells put `--flag=` back themselves.
      const option = optionNamed(command, flag);
      return option ? offerValues(slotOf(option, command), value, kubeconfig) : { choices: [] };
    }
    const choices = help
      .visibleOptions(command)
      .flatMap(({ long, short, description }) =>
        [long, short].flatMap((name) => (name?.startsWith(typed) ? [{ value: name, description }] : [])),
      );
    return { choices };
  }
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[operands] ?? (last?.variadic ? last : undefined);
  if (argument) return offerValues({ placeholder: argument.name(), choices: argument.argChoices }, typed, kubeconfig);
  const subcommands = operands === 0 ? help.visibleCommands(command) : [];
  return {
    choices: subcommands
      .map((each) => ({ value: each.name(), description: each.description() }))
      .filter(({ value }) => value.startsWith(typed)),
  };
}
