// Each kind of block in a document, as HTML.
import type { CheckResult } from "../../report/report.ts";
import { count } from "../../util/wording.ts";
import type { Action, Block, Fact, Item, Part, Table } from "../shared/document.ts";
import { type Content, type Markup, markup } from "../shared/markup.ts";
import { marks, statusWords } from "../shared/phrases.ts";
import { adviceBlocks, card, commandBlock, firstFew, folded, foldedSection, nextBlock, section } from "./parts.ts";

const shownRows = 12;
const shownItems = 10;

export function openPart({ heading, blocks }: Part): Content {
  return section(heading, blocks.map(blockOf));
}

export function foldedPart({ heading, blocks }: Part): Content {
  return foldedSection(heading, blocks.map(blockOf));
}

export function factList(facts: readonly Fact[]): Content {
  const entries = facts.map(({ label, value }) => markup`<div><dt>${label}</dt><dd>${value}</dd></div>`);
  return facts.length > 0 && markup`<dl class="facts">${entries}</dl>\n`;
}

function blockOf(block: Block): Content {
  switch (block.kind) {
    case "text":
      return markup`<p class="${block.tone}">${block.text}</p>\n`;
    case "table":
      return tableOf(block.table);
    case "items":
      return block.numbered
        ? block.items.map((item, index) => itemOf(item, index + 1))
        : firstFew(
            block.items.map((item) => itemOf(item)),
            shownItems,
          );
    case "actions":
      return markup`<ol class="actions">${block.actions.map(actionOf)}</ol>\n`;
    case "checks":
      return markup`<table class="checks">${block.checks.map(checkRow)}</table>\n`;
  }
}

function tableOf({ columns, rows }: Table): Content {
  const head = markup`<thead><tr>${columns.map((column) => markup`<th>${column}</th>`)}</tr></thead>`;
  const rowOf = (row: readonly string[]): Markup =>
    markup`<tr>${row.map((cell, index) => markup`<td data-column="${columns[index]}">${cell}</td>`)}</tr>\n`;
  const some = (part: Table["rows"]): Markup => markup`<table class="objects">${head}\n${part.map(rowOf)}</table>\n`;
  const rest = rows.slice(shownRows);
  return [some(rows.slice(0, shownRows)), rest.length > 0 && folded(count(rest.length, "more row"), some(rest))];
}

function itemOf(item: Item, number?: number): Markup {
  const { tone, label, subject, text, table, advice = [], alternatives = [], others = [], next, symptoms = [] } = item;
  const code = subject && markup`<code>${subject}</code>`;
  const eachOther = others.map(
    (other) => markup`<div class="entry"><p><b>${other.name}</b></p>${adviceBlocks(other.advice)}</div>\n`,
  );
  const rest = [
    table && tableOf(table),
    adviceBlocks(advice),
    alternatives.length > 0 && folded("Other ways", adviceBlocks(alternatives)),
    others.length > 0 && folded(`The commands for ${count(others.length, "other")}`, eachOther),
    next && nextBlock(next),
    symptoms.length > 0 &&
      markup`<div class="symptoms"><b>It explains</b>\n${firstFew(symptoms.map((symptom) => itemOf(symptom)))}</div>`,
  ];
  if (tone === "plain") return markup`<p class="line"><b>${label}:</b> ${text.join(" ")} ${code}</p>\n${rest}`;
  return card(tone, number ? `${number}. ${label}` : label, code, [text.map((line) => markup`<p>${line}</p>`), rest]);
}

function actionOf({ text, commands, stops }: Action): Markup {
  return markup`<li class="${stops && "stop"}"><p>${text}</p>${commands.map(commandBlock)}</li>\n`;
}

function checkRow({ id, status, summary }: CheckResult): Markup {
  return markup`<tr class="${status}"><th scope="row">${id}</th>
<td><b>${marks[status]} ${statusWords[status]}</b></td><td>${summary}</td></tr>
`;
}
