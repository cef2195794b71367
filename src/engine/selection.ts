import { UserError } from "../util/errors.ts";
import type { Check } from "./check.ts";

export function requireKnownChecks(checks: readonly Check[], flag: string, ids: readonly string[]): void {
  const known = checks.map((check) => check.id);
  const stranger = ids.find((id) => !known.includes(id));
  if (stranger !== undefined) {
    throw new UserError(`${flag}: there is no check "${stranger}". Choose from: ${known.join(", ")}.`);
  }
}

/** Check id to the flag that leaves it out. */
export function leftOutChecks(
  checks: readonly Check[],
  only?: readonly string[],
  skip: readonly string[] = [],
): Map<string, string> {
  requireKnownChecks(checks, "--only", only ?? []);
  requireKnownChecks(checks, "--skip", skip);
  const leftOut = new Map<string, string>();
  for (const { id } of checks) {
    if (skip.includes(id)) leftOut.set(id, "--skip");
    else if (only && !only.includes(id)) leftOut.set(id, "--only");
  }
  if (leftOut.size === checks.length)
    throw new UserError("--only and --skip leave no check to run. Name at least one.");
  return leftOut;
}
