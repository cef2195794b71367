// What the closing of a terminal means for this process.
import { closeSync, fstatSync } from "node:fs";
import { isatty } from "node:tty";
import { codeOf } from "../../util/errors.ts";

/** Noted at the start, since a terminal that has closed no longer counts as one. */
const onTerminal = [0, 1, 2].filter((descriptor) => isatty(descriptor));

/**
 * Node forgets at start-up that `nohup` had SIGHUP ignored, so the output has to tell. The reader of a pipe goes with
 * the terminal, unless `nohup` has taken every stream off that.
 */
export function outputOutlastsTerminal(): boolean {
  const stdout = fstatSync(1);
  return stdout.isFIFO() || stdout.isSocket() ? onTerminal.length === 0 : !onTerminal.includes(1);
}

/** For an error from stdout. */
export function isClosedTerminal(error: Error): boolean {
  return onTerminal.includes(1) && codeOf(error) === "EIO";
}

/** As it exits, Node restores the modes of each terminal that is still open, and aborts if that one has hung up. */
export function releaseClosedTerminals(): void {
  for (const descriptor of onTerminal) if (!isatty(descriptor)) closeSync(descriptor);
}
