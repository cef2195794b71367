import type { Ora } from "ora";
import { isTracing } from "../../sources/net/trace.ts";
import { isInteractive, terminalOf } from "./terminal.ts";

/** Progress on stderr, if that is a terminal. ora is slow to load, so a pipeline does without it. */
export async function startSpinner(text: string): Promise<Ora | undefined> {
  const { colour } = terminalOf(process.stderr);
  // ora loops for ever on a terminal that reports no width.
  if (!isInteractive(process.stderr) || !process.stderr.columns || isTracing()) return undefined;
  const { default: ora } = await import("ora");
  return ora({ text, discardStdin: false, color: colour && "cyan" }).start();
}
