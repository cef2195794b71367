// A page of the manual, as `explain` prints it.
import { withoutFullStop } from "../../util/wording.ts";
import { Page, type Terminal } from "./page.ts";

/** Prose is wrapped anew, and code keeps its lines. */
export function renderManualText(markdown: string, terminal: Terminal): string {
  const page = new Page(terminal);
  const parts = markdown
    .trim()
    .replaceAll("\r", "")
    .split(/^ *```.*\n?/m);
  for (const [index, part] of parts.entries()) {
    const isCode = index % 2 === 1;
    // Only a line that starts a block keeps the break before it.
    const text = isCode
      ? part
      : part.replace(/(?:^\|.*\n?)+/gm, asList).replace(/(?<=.)\n(?! *(?:[-#]|\d+\.) |\n|$) */g, " ");
    for (const line of text === "" ? [] : text.replace(/\n$/, "").split("\n")) {
      if (isCode) page.command("", line, 0);
      else writeLine(page, line.replace(/^#+ /, ""));
    }
  }
  return page.toString();
}

/** A table's rows are too wide for a terminal. */
function asList(table: string): string {
  const cellsOf = (row: string): string[] =>
    row
      .split(/(?<!\\)\|/)
      .slice(1, -1)
      .map((cell) => cell.trim());
  const [headings = [], , ...rows] = table.trimEnd().split("\n").map(cellsOf);
  const itemOf = (cells: readonly string[]): string =>
    cells
      .flatMap((cell, index) =>
        cell ? `${headings[index] ? `${headings[index]}: ` : ""}${withoutFullStop(cell)}.` : [],
      )
      .join(" ");
  return rows.map((cells) => `- ${itemOf(cells)}\n`).join("");
}

/** A link to another page is relative to a file that the reader does not have open, so only its words are kept. */
function plain(line: string): string {
  return line.replace(/\[([^\]]+)\]\([\w./-]+\.md(?:#[\w-]+)?\)/g, "$1").replaceAll("`", "");
}

function writeLine(page: Page, line: string): void {
  const [, indent = "", label = "", text = ""] = /^( *)((?:-|\d+\.) )?(.*)$/.exec(plain(line)) ?? [];
  page.text(text, { indent: indent.length, label, hanging: true });
}
