// Each kind of block in a document, as Markdown. A ticket's length is limited, so long runs are cut short.
import { groupBy } from "../../util/collections.ts";
import { count } from "../../util/wording.ts";
import type { Advice } from "../shared/advice.ts";
import type { Action, Block, Fact, Item, Part, Table } from "../shared/document.ts";
import { marks, statusWords } from "../shared/phrases.ts";
import { code, prose, table } from "./escape.ts";

export const shownPerCode = 5;
const shownRows = 30;
const elsewhere = "All are in the HTML report.";

export function paragraphs(texts: readonly string[]): string {
  return `${texts.filter(Boolean).join("\n\n")}\n`;
}

export function openPart({ heading, blocks }: Part): string[] {
  return [`## ${heading}`, ...blocks.map(blockOf)];
}

export function foldedPart({ heading, blocks }: Part): string[] {
  return folded(heading, blocks.map(blockOf));
}

/** The summary is written as HTML, so it must hold no cluster text. */
export function folded(summary: string, content: readonly string[]): string[] {
  return [`<details><summary>${summary}</summary>`, ...content, "</details>"];
}

export function factList(facts: readonly Fact[]): string {
  return facts.map(({ label, value }) => `- **${label}:** ${prose(value)}`).join("\n");
}

export function blockOf(block: Block): string {
  switch (block.kind) {
    case "text":
      return block.tone === "unknown" ? `**${prose(block.text)}**` : prose(block.text);
    case "table":
      return tableOf(block.table);
    case "items":
      return (block.numbered ? numbered(block.items.map(itemOf)) : cutShort(block.items)).join("\n");
    case "actions":
      return numbered(block.actions.map(actionOf)).join("\n");
    case "checks":
      return table(
        ["Check", "Status", "Summary"],
        block.checks.map(({ id, status, summary }) => [id, `${marks[status]} ${statusWords[status]}`, prose(summary)]),
      );
  }
}

function tableOf({ columns, rows }: Table): string {
  const shown = table(
    columns,
    rows.slice(0, shownRows).map((row) => row.map(prose)),
  );
  if (rows.length <= shownRows) return shown;
  return `${shown}\n\nAnd ${count(rows.length - shownRows, "more row")}. ${elsewhere}`;
}

/** An item of a list: its later lines stand under the first one's text. */
export function listed([first, ...rest]: readonly string[], marker = "-"): string[] {
  const indent = " ".repeat(marker.length + 1);
  return [`${marker} ${first}`, ...rest.map((line) => line && indent + line)];
}

function numbered(items: readonly (readonly string[])[]): string[] {
  return items.flatMap((lines, index) => listed(lines, `${index + 1}.`));
}

function cutShort(items: readonly Item[]): string[] {
  // What has no subject is each of its own kind.
  return [...groupBy(items, (item) => (item.subject ? `${item.subject} ${item.label}` : item)).values()].flatMap(
    (alike) => [
      ...alike.slice(0, shownPerCode).flatMap((item) => listed(itemOf(item))),
      ...(alike.length > shownPerCode ? [`- And ${alike.length - shownPerCode} more like these. ${elsewhere}`] : []),
    ],
  );
}

function itemOf({
  label,
  subject,
  text,
  table: objects,
  advice = [],
  alternatives = [],
  others = [],
  next,
  symptoms = [],
}: Item): string[] {
  const rest = others.length - shownPerCode;
  return [
    `**${label}**${subject ? ` ${code(subject)}` : ""}: ${prose(text.join(" "))}`,
    ...(objects ? ["", ...tableOf(objects).split("\n"), ""] : []),
    ...adviceItems([...advice, ...alternatives]),
    ...others
      .slice(0, shownPerCode)
      .flatMap((other) => listed([`For ${prose(other.name)}:`, ...adviceItems(other.advice.slice(0, 1))])),
    ...(rest > 0 ? [`- And the commands for ${count(rest, "other")}. ${elsewhere}`] : []),
    ...(next ? [nextItem(next)] : []),
    ...(symptoms.length > 0 ? listed(["It explains:", ...cutShort(symptoms)]) : []),
  ];
}

function commandItems(commands: readonly string[]): string[] {
  return commands.map((command) => `- ${code(command)}`);
}

function actionOf({ text, commands, stops }: Action): string[] {
  return [stops ? `**${prose(text)}**` : prose(text), ...commandItems(commands)];
}

export function adviceItems(advice: readonly Advice[]): string[] {
  return advice.flatMap(({ label, text, commands, undo }) => [
    ...listed([`**${label}:** ${prose(text)}`, ...commandItems(commands)]),
    ...(undo.length > 0 ? listed(["**Undo:**", ...commandItems(undo)]) : []),
  ]);
}

/** A gap's remedy may hold a command anywhere, and only code keeps that as it is. */
export function nextItem(remedy: string): string {
  return `- **Next:** ${code(remedy)}`;
}
