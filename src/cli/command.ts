import type { Flag, Flags, Values } from "./flags/flag.ts";
import type { TeamConfig } from "./input/config.ts";

interface CommandLine {
  args: readonly string[];
  /** The long name of each flag on it. */
  given: readonly (string | undefined)[];
}

/** A command's file is loaded for --help and completion, so it imports the code that does the work inside `run`. */
export interface Command<F extends Flags = Flags> {
  name: string;
  description: string;
  argument?: [usage: string, description: string];
  /** The main command's other flags are accepted and ignored, so that one set of flags serves a whole script. */
  flags: F;
  /** Left out of its help, and an error. */
  refuses?: readonly Flag<unknown>[];
  /** Left out of its help, and still read. */
  unlisted?: readonly Flag<unknown>[];
  /** Gives the exit code. */
  run(flags: Values<F>, config: TeamConfig, line: CommandLine): Promise<number>;
}

export function command<F extends Flags>(declared: Command<F>): Command<F> {
  return declared;
}
