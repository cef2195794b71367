// The pieces that the pages share.
import type { Report } from "../../report/report.ts";
import type { Advice } from "../shared/advice.ts";
import { type Content, Markup, markup } from "../shared/markup.ts";
import { style } from "./style.ts";

/** It has no script, and its policy lets it load nothing. */
export function htmlPage(title: string, body: Content): string {
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${new Markup(style)}</style>
</head>
<body><main>
${body}
</main></body>
</html>
`.source;
}

export function banner(
  name: string,
  detail: string,
  verdict: Report["verdict"],
  tally: string,
  word = verdict.toUpperCase(),
): Markup {
  return markup`<header class="${verdict}"><div><small>OpenShift upgrade preflight</small><h1>${name}</h1>
<p>${detail}</p></div><div class="verdict"><strong>${word}</strong><p>${tally}</p></div></header>
`;
}

export function section(heading: string, parts: readonly Content[]): Content {
  return parts.some(Boolean) && markup`<section><h2>${heading}</h2>\n${parts}</section>\n`;
}

/** Folded on screen, and open in print. */
export function foldedSection(heading: string, parts: readonly Content[]): Content {
  return markup`<details class="part"><summary>${heading}</summary>\n${parts}</details>\n`;
}

export function folded(summary: string, content: Content): Markup {
  return markup`<details><summary>${summary}</summary>\n${content}</details>\n`;
}

/** A row for each of hundreds of nodes would run over pages, so this prints as it is shown. */
export function foldedInPrint(summary: string, content: Content): Markup {
  return markup`<details class="bulk"><summary>${summary}</summary>\n${content}</details>\n`;
}

/** The first few, with the rest a click away. */
export function firstFew(items: readonly Content[], limit = 5): Content[] {
  const rest = items.slice(limit);
  return [...items.slice(0, limit), rest.length > 0 && folded(`${rest.length} more like these`, rest)];
}

export function card(tone: string, label: string, subject: Content, body: Content): Markup {
  return markup`<article class="${tone}"><h3><span class="badge">${label}</span> ${subject}</h3>\n${body}</article>\n`;
}

export function commandBlock(command: string): Markup {
  return markup`<pre><code>${command}</code></pre>\n`;
}

function labelled(label: string, content: Content): Markup {
  return markup`<div class="fix"><b>${label}</b><div>${content}</div></div>\n`;
}

export function adviceBlocks(advice: readonly Advice[]): Content {
  return advice.flatMap(({ label, text, commands, undo }) => [
    labelled(label, [markup`<p>${text}</p>`, commands.map(commandBlock)]),
    undo.length > 0 && labelled("Undo", undo.map(commandBlock)),
  ]);
}

export function nextBlock(remedy: string): Markup {
  return labelled("Next", markup`<p>${remedy}</p>`);
}

export function percent(part: number, whole: number): string {
  return `${(Math.min(1, Math.max(0, part / whole || 0)) * 100).toFixed(2)}%`;
}
