// The default command: judge, then write the reports.
import { renderText } from "../report/text.ts";
import { exitCodeOf } from "./exit-codes.ts";
import { type JudgeFlags, judgeCluster, print } from "./judge.ts";

export async function runPreflight(flags: JudgeFlags): Promise<number> {
  const { report } = await judgeCluster(flags);
  print(flags, report, (terminal) => renderText(report, terminal, flags.allowUnknown));
  return exitCodeOf(report, flags);
}
