import type { Terminal } from "../../render/text/page.ts";

export function terminalOf(stream: NodeJS.WriteStream): Terminal {
  if (!stream.isTTY || process.env.TERM === "dumb") return { colour: false };
  return { colour: !process.env.NO_COLOR, columns: stream.columns || 80 };
}
