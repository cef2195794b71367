// What a flag or an argument can take, by the placeholder in its usage. Nothing here asks the network.
import { readdirSync, statSync } from "node:fs";
import path from "node:path";
import { grantIds } from "../../rbac/grant-ids.ts";
import { pauseOnChoices } from "../commands/watch.ts";
import { formats } from "../flags/parsers.ts";

/** The pages that `explain` prints, listed by the build: loading the checks themselves would be too slow. */
declare const EXPLAINED_TOPICS: readonly { id: string; codes: string[] }[];

export interface Slot {
  placeholder: string;
  choices?: readonly string[];
  /** The command whose checks are meant. */
  command?: string;
}

export interface Offer {
  choices: { value: string; description?: string }[];
  /** The word goes on after the choice, so no space may follow it. */
  isPartial?: boolean;
  /** The shell completes file names itself. */
  takesFiles?: boolean;
}

export async function offerValues(slot: Slot, typed: string, kubeconfig: string | undefined): Promise<Offer> {
  if (/^(file|path|dir)s?$/.test(slot.placeholder)) return { choices: [], takesFiles: true };
  if (slot.placeholder === "format=file") return offerReportFiles(typed);
  // A plural takes a list with commas.
  const earlier = slot.placeholder.endsWith("s") ? typed.split(",").slice(0, -1) : [];
  const values = (slot.choices ?? (await valuesOf(slot, typed, kubeconfig)))
    .filter((value) => !earlier.includes(value))
    .map((value) => [...earlier, value].join(","));
  return { choices: startingWith(typed, values) };
}

function startingWith(typed: string, values: readonly string[]): Offer["choices"] {
  return values.filter((value) => value.startsWith(typed)).map((value) => ({ value }));
}

async function valuesOf(
  { placeholder, command }: Slot,
  typed: string,
  kubeconfig: string | undefined,
): Promise<string[]> {
  const checks = EXPLAINED_TOPICS.filter(({ id }) => id !== "watch");
  const fromKubeconfig = async (section: "contexts" | "clusters" | "users"): Promise<string[]> =>
    (await import("./kubeconfig-names.ts")).kubeconfigNames(section, kubeconfig);
  switch (placeholder) {
    case "checks":
      return checks.map(({ id }) => id).filter((id) => id.startsWith("verify-") === (command === "verify"));
    case "code":
      return checks.flatMap(({ codes }) => codes);
    case "check|code":
      // A check's codes wait until its name is typed, or there would be over a hundred choices.
      return EXPLAINED_TOPICS.flatMap(({ id, codes }) => (typed.startsWith(id) ? [id, ...codes] : [id]));
    case "grants":
      return [...grantIds, "all"];
    case "hazards":
      return [...pauseOnChoices];
    case "context":
    case "contexts":
      return fromKubeconfig("contexts");
    case "cluster":
      return fromKubeconfig("clusters");
    case "user":
      return fromKubeconfig("users");
    default:
      return [];
  }
}

/** The shells complete a file name only as a whole word, not after `html=`. */
function offerReportFiles(typed: string): Offer {
  const [, start, folder = ""] = /^([^=]*=((?:.*\/)?))/.exec(typed) ?? [];
  const values = start ? entriesOf(folder).map((name) => start + name) : formats.map((format) => `${format}=`);
  const choices = startingWith(typed, values);
  return { choices, isPartial: choices.some(({ value }) => /[=/]$/.test(value)) };
}

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder || ".").map((name) =>
      statSync(path.join(folder, name), { throwIfNoEntry: false })?.isDirectory() ? `${name}/` : name,
    );
  } catch {
    return [];
  }
}
