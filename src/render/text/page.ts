import { styleText } from "node:util";
import { printable } from "../../util/wording.ts";

export type Colour = "red" | "green" | "yellow" | "magenta" | "dim" | "bold";

export interface Terminal {
  colour: boolean;
  /** Absent in a pipe, where lines stay whole for grep. */
  columns?: number;
}

interface Layout {
  indent?: number;
  label?: string;
  labelColour?: Colour;
  colour?: Colour;
  /** Further lines start under the text, not under the label. */
  hanging?: boolean;
}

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
    const margin = indent + (hanging ? label.length : Math.min(label.length, 2));
    const [first = "", ...rest] = this.#wrap(printable(text), indent + label.length, margin);
    this.#lines.push(" ".repeat(indent) + this.#paint(printable(label), labelColour) + this.#paint(first, colour));
    for (const line of rest) this.#lines.push(" ".repeat(margin) + this.#paint(line, colour));
  }

  /** Never wrapped, so that it can be copied. */
  command(label: string, text: string, indent = 6): void {
    this.#lines.push(" ".repeat(indent) + this.#paint(printable(label), "bold") + printable(text));
  }

  /** A table's row, which is never wrapped. */
  row(cells: readonly (readonly [text: string, colour?: Colour])[]): void {
    this.#lines.push(cells.map(([text, colour]) => this.#paint(printable(text), colour)).join(""));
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

  #wrap(text: string, firstColumn: number, margin: number): string[] {
    const columns = this.#terminal.columns ?? Number.POSITIVE_INFINITY;
    const [first = "", ...words] = text.split(" ");
    const lines: string[] = [];
    let line = first;
    for (const word of words) {
      const start = lines.length === 0 ? firstColumn : margin;
      if (start + line.length + 1 + word.length <= columns) line += ` ${word}`;
      else {
        lines.push(line);
        line = word;
      }
    }
    return [...lines, line];
  }
}
