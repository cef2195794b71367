import { checks } from "../../../checks/index.ts";
import { verifyChecks } from "../../../checks/verify/index.ts";
import watchPage from "../../../docs/checks/watch.md";
import { renderManualText } from "../../render/text/manual.ts";
import { Page, type Terminal } from "../../render/text/page.ts";
import { UserError } from "../../util/errors.ts";

export const topics = [...checks, ...verifyChecks(), { id: "watch", page: watchPage }];

/** A doc page is an introduction, then a `## check/code` section for each finding. */
function sectionsOf(page: string): Map<string, string> {
  const sections = page.split(/^(?=## )/m).slice(1);
  return new Map(sections.map((section) => [/^## (.*)/.exec(section)?.[1] ?? "", section]));
}

export function explain(topic: string | undefined, terminal: Terminal = { colour: false }): string {
  if (topic === undefined) return overview(terminal);
  // A finding's id starts with its code.
  const [code = ""] = topic.split(":");
  const check = topics.find(({ id }) => id === code.split("/")[0]);
  if (!check)
    throw new UserError(
      `There is no check or code "${topic}". The checks are: ${topics.map(({ id }) => id).join(", ")}.`,
    );
  if (code === check.id) return renderManualText(check.page, terminal);
  const sections = sectionsOf(check.page);
  const section = sections.get(code);
  if (section) return renderManualText(section, terminal);
  const codes = [...sections.keys()].filter((heading) => heading.startsWith(`${check.id}/`));
  throw new UserError(`There is no code "${topic}". The codes of ${check.id} are: ${codes.join(", ")}.`);
}

function overview(terminal: Terminal): string {
  const width = Math.max(...topics.map(({ id }) => id.length));
  const list = new Page(terminal);
  for (const { id, page } of topics) {
    const question = page.split(/\r?\n\r?\n/)[1] ?? "";
    list.text(question.replaceAll("`", ""), { label: `${id.padEnd(width)}  `, hanging: true });
  }
  list.blank();
  list.command("For more: ", "oc upgrade-preflight explain CHECK, or explain CHECK/CODE", 0);
  return list.toString();
}
