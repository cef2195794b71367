import { UserError } from "../../util/errors.ts";
import { command } from "../command.ts";
import { flag } from "../flags/flag.ts";
import { judgeFlags, judgeRequest, outputFlag, reportFlags } from "../flags/groups.ts";
import { plainFormats } from "../flags/parsers.ts";

export const fixes = command({
  name: "fixes",
  description: "list the changes that lead to READY, rehearsed and with their undo; it makes none of them",
  flags: {
    accept: flag<"downtime">("--accept <risk>", "also use the fixes that may interrupt a workload").choices([
      "downtime",
    ]),
    dir: flag("--dir <dir>", "write fix.sh and undo.sh there"),
    overwrite: flag<true>("--overwrite", "replace an undo.sh that is already there"),
    format: outputFlag(plainFormats),
    all: reportFlags.all,
    ...judgeFlags,
  },
  // Ignored, they would promise a script that keeps to some namespaces.
  refuses: [reportFlags.namespaces, reportFlags.namespaceSelector],
  async run({ accept, dir, overwrite = false, format, all, ...flags }, config) {
    if (dir === "") throw new UserError("--dir is empty. Name a folder, such as --dir .");
    if (overwrite && !dir) throw new UserError("--overwrite goes with --dir. Add that, or leave it out.");
    const { runFixes } = await import("../run/fixes.ts");
    return runFixes({ ...judgeRequest(flags, config), accept: accept ?? "none", dir, overwrite, format, all });
  },
});
