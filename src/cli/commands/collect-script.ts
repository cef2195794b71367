import { exitCodes } from "../../engine/exit-codes.ts";
import { command } from "../command.ts";
import { connectionFlags } from "../flags/groups.ts";

export const collectScript = command({
  name: "collect-script",
  description: "print a script that saves what --from needs, with oc alone, offline",
  flags: { context: connectionFlags.context },
  async run({ context }) {
    process.stdout.write((await import("../../sources/collect/script.ts")).collectScript(context));
    return exitCodes.ready;
  },
});
