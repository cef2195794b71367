import jsYaml from "js-yaml";
import { UserError } from "../../errors.ts";
import { parseJson } from "../../json.ts";
import type { SavedFile } from "./files.ts";

export const saveAgain = "Save it again with oc get -o json or -o yaml.";

/** The YAML documents or JSON values in a file. */
export function documentsOf({ path, text }: SavedFile): unknown[] {
  if (/^\s*NAME(SPACE)?\s{2,}[A-Z]/.test(text))
    throw new UserError(`${path} is a table from plain oc get. ${saveAgain}`);
  const values = /^\s*[{[]/.test(text) ? jsonValues(text) : undefined;
  if (values) return values;
  try {
    // The core schema leaves timestamps as the strings that the API server sends.
    return jsYaml.loadAll(text, null, { schema: jsYaml.CORE_SCHEMA }).filter((document) => document != null);
  } catch (error) {
    if (!(error instanceof jsYaml.YAMLException)) throw error;
    // Its message quotes the lines around the fault, which may be a Secret's.
    const reason = error.reason.replace(/\s*(["!]|: ).*/s, "");
    throw new UserError(
      `${path} is not valid YAML or JSON: ${reason} at line ${(error.mark?.line ?? 0) + 1}. ${saveAgain}`,
    );
  }
}

/** One value, or several in a row as a shell loop writes them. Undefined if any is malformed. */
function jsonValues(text: string): unknown[] | undefined {
  const whole = parseJson(text);
  if (whole !== undefined) return [whole];
  const values: unknown[] = [];
  let start = 0;
  let depth = 0;
  let inString = false;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (inString) {
      if (character === "\\") index++;
      else inString = character !== '"';
    } else if (character === '"') inString = true;
    else if (character === "{" || character === "[") depth++;
    else if ((character === "}" || character === "]") && --depth === 0) {
      values.push(parseJson(text.slice(start, index + 1)));
      start = index + 1;
    }
  }
  return text.slice(start).trim() === "" && !values.includes(undefined) ? values : undefined;
}
