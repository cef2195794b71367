// Flags that know the type of their value, so that a command's flags are declared once.
import { Option } from "commander";

export class Flag<T> extends Option {
  /** Only for the compiler. */
  declare readonly value: T;
}

export interface Flags {
  readonly [name: string]: Flag<unknown> | Flags;
}

/** What the command line gave, under the names that the flags were declared with. */
export type Values<F> = { [K in keyof F]: F[K] extends Flag<infer T> ? T : Values<F[K]> };

export function flag<T = string>(
  usage: string,
  description: string,
  parse?: (value: string, earlier?: T) => T,
): Flag<NoInfer<T> | undefined> {
  const declared = new Flag<T | undefined>(usage, description);
  return parse ? declared.argParser(parse) : declared;
}

export function listOfFlags(flags: Flags): Flag<unknown>[] {
  return Object.values(flags).flatMap((each) => (each instanceof Flag ? each : listOfFlags(each)));
}

/** Puts them under a heading in --help. */
export function group<F extends Flags>(heading: string, flags: F): F {
  for (const each of listOfFlags(flags)) each.helpGroup(heading);
  return flags;
}

export function valuesOf<F extends Flags>(flags: F, parsed: Record<string, unknown>): Values<F>;
export function valuesOf(flags: Flags, parsed: Record<string, unknown>): object {
  const read = (each: Flags[string]): unknown =>
    each instanceof Flag ? parsed[each.attributeName()] : valuesOf(each, parsed);
  return Object.fromEntries(Object.entries(flags).map(([name, each]) => [name, read(each)]));
}
