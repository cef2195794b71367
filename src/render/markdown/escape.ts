// Keeps cluster text from becoming Markdown. A backslash will not do: GitHub and GitLab find mentions, references and
// links in the rendered text, and spare only code.
import { printable } from "../../util/wording.ts";

export function code(text: string): string {
  const content = printable(text);
  const longest = (content.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const [fence, padding] = ["`".repeat(longest + 1), longest > 0 ? " " : ""];
  return content && fence + padding + content + padding + fence;
}

/** Words, names and figures such as 4.18.9 or 10%, which no dialect takes for markup. */
const harmless = /^[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}'/,=-]|(?<=\d)[.:](?=\d)|(?<=\d)%)*$|^→?$/u;

/** Any other word is set as code. */
export function prose(text: string): string {
  return printable(text)
    .trim()
    .split(/\s+/)
    .map((word) => {
      const start = word.search(/[^("']|$/);
      let end = word.length;
      while (end > start && `.,;:)"'…?`.includes(word.charAt(end - 1))) end--;
      const core = word.slice(start, end);
      return harmless.test(core) ? word : word.slice(0, start) + code(core) + word.slice(end);
    })
    .join(" ");
}

/** The cells are Markdown already. A bar ends a cell even inside code, and dialects differ on one after a backslash. */
export function table(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  const cell = (text: string): string => text.replaceAll("\\|", "\\ |").replaceAll("|", "\\|");
  return [headings, headings.map(() => "---"), ...rows].map((row) => `| ${row.map(cell).join(" | ")} |`).join("\n");
}
