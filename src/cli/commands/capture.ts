import { UserError } from "../../util/errors.ts";
import { command } from "../command.ts";
import { flag } from "../flags/flag.ts";
import { judgeFlags, judgeRequest, outputFlag, reportFlags } from "../flags/groups.ts";
import { formats, plainFormats } from "../flags/parsers.ts";

export const capture = command({
  name: "capture",
  description: "save all that the checks read, without credentials, to be judged later with --from",
  argument: ["<file>", "the file to write, or - for stdout"],
  flags: {
    judge: flag<true>("--judge", "also print the report, and exit with its code; the output flags need it"),
    format: outputFlag(formats),
    report: reportFlags,
    ...judgeFlags,
  },
  async run({ judge = false, format, report, ...flags }, config, { args: [file = ""] }) {
    const isPlain = plainFormats.some((plain) => plain === format);
    const stray =
      (report.files && "--report") || (report.baseline !== undefined && "--baseline") || (!isPlain && `-o ${format}`);
    if (stray && !judge) throw new UserError(`${stray} does not go with capture. Leave it out, or add --judge.`);
    const { runCapture } = await import("../run/capture.ts");
    const { withContextTarget } = await import("../input/context-target.ts");
    return runCapture({ ...(await withContextTarget(judgeRequest(flags, config))), ...report, format, file, judge });
  },
});
