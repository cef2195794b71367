import { readFileSync } from "node:fs";
import { codeOf, messageOf, UserError } from "../errors.ts";
import { decodeText } from "../sources/text-file.ts";

/** The text of a file that `flag` names. */
export function readFlagFile(flag: string, file: string): string {
  try {
    return decodeText(readFileSync(file));
  } catch (error) {
    throw new UserError(`Cannot read ${flag} ${file} (${codeOf(error) || messageOf(error)}). Check the path.`);
  }
}
