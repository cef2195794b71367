import { exitCodes } from "../../engine/exit-codes.ts";
import { command } from "../command.ts";
import { terminalOf } from "../output/terminal.ts";

export const explain = command({
  name: "explain",
  description: "say what a check or a finding code means and how to fix it, offline",
  argument: ["[check|code]", "for example drains or drains/budget-allows-none"],
  flags: {},
  async run(_flags, _config, { args: [topic] }) {
    process.stdout.write((await import("../run/explain.ts")).explain(topic, terminalOf(process.stdout)));
    return exitCodes.ready;
  },
});
