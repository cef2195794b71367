// What to do about a finding, as every format lays it out: the words apart from the commands.
import type { Finding } from "../../report/report.ts";
import { commandLine, withoutFullStop } from "../../util/wording.ts";

export interface Advice {
  label: "Fix" | "Do" | "Or";
  text: string;
  commands: string[];
  undo: string[];
}

export function adviceOn({ remedy, fixes, reminder }: Pick<Finding, "remedy" | "fixes"> & Partial<Finding>): Advice[] {
  if (!fixes?.length) return [{ label: "Fix", text: remedy, commands: [], undo: [] }];
  const first = reminder ? "Do" : "Fix";
  return fixes.map(({ title, commands, undo, risk }, index) => {
    const warning = risk === "none" || commands.length === 0 ? "" : `[${risk}] `;
    return {
      label: index === 0 ? first : "Or",
      text: `${warning}${withoutFullStop(title)}${commands.length > 0 ? ":" : "."}`,
      commands: commands.map(commandLine),
      undo: undo.map(commandLine),
    };
  });
}

/** A note asks for nothing, unless it is there to remind of a command. */
export function asksForFix({ severity, reminder, waiver }: Pick<Finding, "severity"> & Partial<Finding>): boolean {
  return !waiver && (severity !== "note" || reminder === true);
}

/** For a format that neither wraps nor colours. */
export function adviceLines(advice: readonly Advice[]): string[] {
  const indented = (commands: readonly string[]): string[] => commands.map((command) => `  ${command}`);
  return advice.flatMap(({ label, text, commands, undo }) => [
    `${label}: ${text}`,
    ...indented(commands),
    ...(undo.length > 0 ? ["Undo:", ...indented(undo)] : []),
  ]);
}
