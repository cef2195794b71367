// Check ids and finding codes as the user gives them. A mistyped one would silently do nothing.
import { checks } from "../../checks/index.ts";
import { verifyChecks } from "../../checks/verify/index.ts";
import { nearest } from "./nearest.ts";

const ids = checks.map(({ id }) => id);
const waivable = [...checks, ...verifyChecks()];
const codes = waivable.flatMap((check) => Object.keys(check.codes));

export function faultInCheck(id: string): string | undefined {
  return ids.includes(id) ? undefined : `there is no check "${id}". Did you mean "${nearest(id, ids)}"?`;
}

/** A finding's id starts with its code. */
export function faultInCode(codeOrId: string): string | undefined {
  const [code = ""] = codeOrId.split(":");
  if (codes.includes(code)) return undefined;
  if (code.startsWith("watch/")) return `${code} is about the watch itself, and cannot be waived. Leave it out.`;
  const check = code.replace(/\/\*?$/, "");
  if (waivable.some(({ id }) => id === check))
    return `a waiver names one code, not a whole check. For the codes: oc upgrade-preflight explain ${check}`;
  return `there is no finding code "${code}". Did you mean "${nearest(code, codes)}"?`;
}
