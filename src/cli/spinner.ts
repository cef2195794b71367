import type { Ora } from "ora";
import { terminalOf } from "./terminal.ts";

/** Progress on stderr, if that is a terminal. ora is slow to load, so a pipeline does without it. */
export async function startSpinner(text: string): Promise<Ora | undefined> {
  const { colour, columns } = terminalOf(process.stderr);
  // ora loops for ever on a terminal that reports no width.
  if (columns === undefined || !process.stderr.columns) return undefined;
  const { default: ora } = await import("ora");
  return ora({ text, discardStdin: false, color: colour && "cyan" }).start();
}
