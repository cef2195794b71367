import { stripVTControlCharacters, styleText } from "node:util";
import { printable } from "../../util/wording.ts";
import { wrap } from "../../util/wrap.ts";

export type Colour = "red" | "green" | "yellow" | "magenta" | "dim" | "bold";

export interface Terminal {
  colour: boolean;
  /** Without it, lines stay whole. */
  columns?: number;
  /** Nothing is abridged or grouped. */
  all?: boolean;
}

/** One whose width is known. */
export type SizedTerminal = Terminal & { columns: number };

interface Layout {
  indent?: number;
  label?: string;
  labelColour?: Colour;
  colour?: Colour;
  /** Further lines start under the text, not under the label. */
  hanging?: boolean;
}

/** Text does not hang in a narrower column than this. */
const leastRoom = 20;

/** Lines for a person to read. All text passes through here, so none can carry a terminal escape. */
export class Page {
  readonly #terminal: Terminal;
  readonly #lines: string[] = [];

  constructor(terminal: Terminal) {
    this.#terminal = terminal;
  }

  blank(): void {
    this.#lines.push("");
  }

  text(text: string, { indent = 0, label = "", labelColour, colour, hanging }: Layout = {}): void {
    const { columns = Number.POSITIVE_INFINITY } = this.#terminal;
    const room = columns - indent - label.length;
    const margin = indent + (hanging && room >= leastRoom ? label.length : Math.min(label.length, 2));
    const [first = "", ...rest] = wrap(printable(text), room, columns - margin);
    // A first word that would fit on the next line goes there.
    if (first.length > room && first.length <= columns - margin && label.endsWith(" ")) {
      this.#lines.push(" ".repeat(indent) + this.#paint(printable(label.trimEnd()), labelColour));
      this.text(text, { indent: margin, colour });
      return;
    }
    this.#lines.push(" ".repeat(indent) + this.#paint(printable(label), labelColour) + this.#paint(first, colour));
    for (const line of rest) this.#lines.push(" ".repeat(margin) + this.#paint(line, colour));
  }

  /** Side by side, and a line breaks only between them. */
  phrases([first = "", ...rest]: readonly string[], colour?: Colour): void {
    const { columns = Number.POSITIVE_INFINITY } = this.#terminal;
    let line = first;
    for (const phrase of rest) {
      const fits = line.length + 2 + phrase.length <= columns;
      if (!fits) this.text(line, { colour });
      line = fits ? `${line}  ${phrase}` : phrase;
    }
    this.text(line, { colour });
  }

  /** Never wrapped, so that it can be copied. */
  command(label: string, text: string, indent = 6): void {
    this.#lines.push(" ".repeat(indent) + this.#paint(printable(label), "bold") + printable(text));
  }

  /** A table's row, which is never wrapped. */
  row(cells: readonly (readonly [text: string, colour?: Colour])[]): void {
    this.#lines.push(cells.map(([text, colour]) => this.#paint(printable(text), colour)).join(""));
  }

  /** Only its last column wraps. */
  table(headings: readonly string[], rows: readonly (readonly string[])[], indent: number): void {
    const all = [headings, ...rows];
    const widths = headings.slice(0, -1).map((_, index) => Math.max(...all.map((cells) => cells[index]?.length ?? 0)));
    for (const cells of all) {
      const label = widths.map((width, index) => (cells[index] ?? "").padEnd(width + 2)).join("");
      const colour = cells === headings ? "dim" : undefined;
      this.text(cells.at(-1) ?? "", { indent, label, labelColour: colour, colour, hanging: true });
    }
  }

  /** The rows that it takes on the terminal. */
  height(): number {
    return heightOf(this.#lines, this.#terminal);
  }

  lines(): string[] {
    return this.#lines;
  }

  toString(): string {
    return `${this.#lines.join("\n")}\n`;
  }

  #paint(text: string, colour: Colour | undefined): string {
    return colour && text && this.#terminal.colour ? styleText(colour, text, { validateStream: false }) : text;
  }
}

/** A long command is left for the terminal to fold, which keeps it one line to copy. */
export function heightOf(lines: readonly string[], { columns = Number.POSITIVE_INFINITY }: Terminal): number {
  return lines.reduce((sum, line) => sum + Math.max(1, Math.ceil(stripVTControlCharacters(line).length / columns)), 0);
}
