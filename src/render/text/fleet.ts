import type { Fleet } from "../../report/fleet.ts";
import { count, listOf } from "../../util/wording.ts";
import { abridged, entryOf, type FleetOutline, fleetOutlineOf, type Section } from "../shared/fleet-outline.ts";
import { legend, marks } from "../shared/phrases.ts";
import { colours, writeAdvice } from "./findings.ts";
import { writeNext } from "./gaps.ts";
import { Page, type Terminal } from "./page.ts";

export function renderFleetText(fleet: Fleet, terminal: Terminal): string {
  const page = new Page(terminal);
  const outline = fleetOutlineOf(fleet);
  const { sections, commands, tally } = outline;
  writeMatrix(page, outline, terminal);
  for (const section of sections) writeSection(page, section, terminal.all ?? false);
  page.blank();
  for (const command of commands) page.command("Start it with: ", command, 0);
  page.text(`: ${tally}`, { label: fleet.verdict.toUpperCase(), labelColour: colours[fleet.verdict] });
  return page.toString();
}

/** The names of the checks go down a staircase, and the contexts last, so that the marks fit any terminal. */
function writeMatrix(page: Page, { columns, rows }: FleetOutline, terminal: Terminal): void {
  const width = Math.max(...rows.map(({ context }) => context.length));
  const words = " incomplete  ".length + width + 2 + Math.max(...rows.map(({ update }) => update.length));
  const gap = 2 * columns.length + words <= (terminal.columns ?? Number.POSITIVE_INFINITY) ? " " : "";
  for (const [index, id] of columns.entries()) page.row([[`│${gap}`.repeat(index), "dim"], [id]]);
  for (const { context, verdict, update, cells } of rows)
    page.row([
      ...cells.map(({ status }) => [marks[status] + gap, colours[status]] as const),
      [` ${verdict.padEnd("incomplete".length)}  `, colours[verdict]],
      [context.padEnd(width), "bold"],
      [`  ${update}`],
    ]);
  if (columns.length > 0) page.text(legend, { colour: "dim" });
}

function writeSection(page: Page, section: Section, all: boolean): void {
  const { tone, label, subject, clusters } = section;
  const { shown, rest } = all
    ? { shown: section.entries.map((entry) => entryOf(entry)), rest: "" }
    : abridged(section, 5);
  page.blank();
  page.text(`${subject ? `${subject}, in ` : ""}${count(clusters, "cluster")}`, {
    label: `${label}: `,
    labelColour: tone === "plain" ? "bold" : colours[tone],
  });
  for (const { contexts, text, advice, next, more } of shown) {
    page.text(`${listOf(contexts, all || tone === "blocker" ? contexts.length : 8)}: ${text}`, {
      indent: 2,
      label: "- ",
    });
    writeAdvice(page, advice, 6);
    if (more) page.text(more, { indent: 6, colour: "dim" });
    if (next) writeNext(page, next, 6);
  }
  if (rest) page.text(rest, { indent: 2 });
}
