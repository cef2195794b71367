import { checks } from "../../../checks/index.ts";
import { verifyChecks } from "../../../checks/verify/index.ts";
import watchPage from "../../../docs/checks/watch.md";
import { UserError } from "../../util/errors.ts";

export const topics = [...checks, ...verifyChecks(), { id: "watch", page: watchPage }];

/** A doc page is an introduction, then a `## check/code` section for each finding. */
function sectionsOf(page: string): Map<string, string> {
  const sections = page.split(/^(?=## )/m).slice(1);
  return new Map(sections.map((section) => [/^## (.*)/.exec(section)?.[1] ?? "", section]));
}

function plain(markdown: string): string {
  return `${markdown
    .replace(/^#+ /gm, "")
    .replace(/^```.*\n/gm, "")
    .replaceAll("`", "")
    .trim()}\n`;
}

export function explain(topic: string | undefined): string {
  if (topic === undefined) return overview();
  // A finding's id starts with its code.
  const [code = ""] = topic.split(":");
  const check = topics.find(({ id }) => id === code.split("/")[0]);
  if (!check)
    throw new UserError(
      `There is no check or code "${topic}". The checks are: ${topics.map(({ id }) => id).join(", ")}.`,
    );
  if (code === check.id) return plain(check.page);
  const sections = sectionsOf(check.page);
  const section = sections.get(code);
  if (section) return plain(section);
  const codes = [...sections.keys()].filter((heading) => heading.startsWith(`${check.id}/`));
  throw new UserError(`There is no code "${topic}". The codes of ${check.id} are: ${codes.join(", ")}.`);
}

function overview(): string {
  const width = Math.max(...topics.map(({ id }) => id.length));
  const lines = topics.map(({ id, page }) => `${id.padEnd(width)}  ${plain(page.split(/\r?\n\r?\n/)[1] ?? "")}`);
  return `${lines.join("")}\nFor more: oc upgrade-preflight explain CHECK, or explain CHECK/CODE\n`;
}
