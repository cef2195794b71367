import { readFileSync } from "node:fs";
import { decodeText } from "../../sources/text-file.ts";
import { codeOf, messageOf, UserError } from "../../util/errors.ts";

/** The text of a file that `flag` names. */
export function readFlagFile(flag: string, file: string): string {
  try {
    return decodeText(readFileSync(file));
  } catch (error) {
    throw new UserError(`Cannot read ${flag} ${file} (${codeOf(error) || messageOf(error)}). Check the path.`);
  }
}
