import type { Command } from "commander";
import { UserError } from "../../util/errors.ts";
import { commaList } from "./common.ts";

export function addConfigFlags(program: Command): void {
  program
    .optionsGroup("Policy:")
    .option("--config <file>", "thresholds, checks, waivers and the guard's policy, in YAML; flags win over it")
    .option(
      "--waive <code>",
      "accept the findings with this code, or this one id, for this run (repeatable)",
      commaList,
    )
    .option("--notify <url>", "post what should wake a person to this webhook (default: $UPGRADE_PREFLIGHT_NOTIFY)")
    .hook("preAction", async (root, running) => {
      const subcommand = running === root ? undefined : running.name();
      const { config, waive, notify } = root.opts();
      if (subcommand && notify !== undefined)
        throw new UserError(`--notify does not go with ${subcommand}. Leave it out.`);
      if (config !== undefined || waive) (await import("../input/config.ts")).applyConfig(root, subcommand);
    });
}
