// HTML and XML, built so that whatever is inserted stays text unless it was built here too.
import { printable } from "../../util/wording.ts";

export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

/** `false`, `null` and `undefined` leave nothing, for parts that are conditional. */
export type Content = Markup | string | number | false | null | undefined | readonly Content[];

const entities: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join("");
  if (content === false || content === null || content === undefined) return "";
  // XML forbids these two and the controls, even as references.
  return printable(String(content)).replace(/[&<>"\ufffe\uffff]/g, (found) => entities[found] ?? "\ufffd");
}

/** Attributes must be in double quotes. */
export function markup(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(String.raw({ raw: parts }, ...values.map(sourceOf)));
}
