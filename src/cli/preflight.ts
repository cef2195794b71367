// The default command: judge, then write the reports.
import { renderText } from "../report/text.ts";
import { exitCodeOf } from "./exit-codes.ts";
import { type JudgeFlags, judgeCluster, print } from "./judge.ts";
import { readCluster } from "./read-cluster.ts";

export async function runPreflight(flags: JudgeFlags, read = readCluster): Promise<number> {
  const { report } = await judgeCluster(flags, read);
  print(flags, report, (terminal) => renderText(report, terminal, flags.allowUnknown));
  return exitCodeOf(report, flags);
}
