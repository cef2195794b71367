import { Page, type SizedTerminal } from "../../render/text/page.ts";

const defaultColumns = 80;

/** Whether a person watches it, and it can be redrawn. */
export function isInteractive(stream: NodeJS.WriteStream): boolean {
  return Boolean(stream.isTTY) && process.env.TERM !== "dumb";
}

/** Without a stream, for a file. */
export function terminalOf(stream?: NodeJS.WriteStream): SizedTerminal {
  const asked = Number(process.env.COLUMNS);
  return {
    colour: stream !== undefined && isInteractive(stream) && !process.env.NO_COLOR,
    columns: Number.isInteger(asked) && asked > 0 ? asked : stream?.columns || defaultColumns,
  };
}

/** A log keeps each message on one line, where scripts look for it. */
export function writeToStderr(label: string, text: string): void {
  const page = new Page(process.stderr.isTTY ? terminalOf(process.stderr) : { colour: false });
  page.text(text, { label });
  process.stderr.write(page.toString());
}
