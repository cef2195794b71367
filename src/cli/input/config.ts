// Reads --config and --waive.
import { faultInCode } from "../../config/names.ts";
import { type ConfigFile, parseConfig } from "../../config/parse.ts";
import type { Config } from "../../config/schema.ts";
import { requestOf } from "../../config/targets.ts";
import type { Waiver } from "../../engine/waivers.ts";
import { UserError } from "../../util/errors.ts";
import type { ContextTarget } from "./context-target.ts";
import { readFlagFile } from "./flag-file.ts";

export interface TeamConfig extends Omit<Config, "waivers" | "targets"> {
  file?: string;
  waivers?: Waiver[];
  contextTargets?: ContextTarget[];
}

export function readConfig(file: string | undefined, waived: readonly string[] | undefined): TeamConfig {
  const parsed = file === undefined ? undefined : parseConfig(readFlagFile("--config", file), file);
  // The file's go first: where both apply, theirs is the reason to show.
  const waivers = [...(parsed ? waiversIn(parsed) : []), ...[...new Set(waived)].map(waiverForThisRun)];
  return { ...parsed?.config, file, waivers, contextTargets: parsed && targetsIn(parsed) };
}

function targetsIn({ config, locate }: ConfigFile): ContextTarget[] {
  return (config.targets ?? []).map((entry, index) => ({
    contexts: entry.contexts,
    target: requestOf(entry),
    origin: locate(["targets", index]),
  }));
}

function waiversIn({ config, locate }: ConfigFile): Waiver[] {
  return (config.waivers ?? []).map(({ code, objects = [], clusters = [], reason, expires }, index) => ({
    code,
    objects,
    clusters,
    reason,
    expires,
    origin: locate(["waivers", index]),
  }));
}

function waiverForThisRun(code: string): Waiver {
  const fault = faultInCode(code);
  if (fault) throw new UserError(`--waive: ${fault}`);
  return { code, objects: [], clusters: [], reason: null, expires: null, origin: "--waive" };
}
