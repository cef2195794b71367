import type { Fleet } from "../../report/fleet.ts";
import { count, listOf } from "../../util/wording.ts";
import { abridged, fixesNeedContext, fleetOutlineOf, type Section } from "../shared/fleet-outline.ts";
import { describeUpdate, legend, marks, verdictColours } from "../shared/phrases.ts";
import { type Colour, Page, type Terminal } from "./page.ts";

const tones: Record<Section["tone"], Colour> = { blocker: "red", warning: "yellow", unknown: "magenta", plain: "bold" };

export function renderFleetText(fleet: Fleet, terminal: Terminal): string {
  const page = new Page(terminal);
  const { columns, sections, commands, tally } = fleetOutlineOf(fleet);
  writeMatrix(page, fleet, columns);
  for (const section of sections) writeSection(page, section);
  page.blank();
  if (sections.some(({ entries }) => entries.some(({ remedy }) => remedy)))
    page.text(fixesNeedContext, { colour: "dim" });
  for (const command of commands) page.command("Start it with: ", command, 0);
  page.text(`: ${tally}`, { label: fleet.verdict.toUpperCase(), labelColour: verdictColours[fleet.verdict] });
  return page.toString();
}

/** The names of the checks go down a staircase, and the contexts last, so that the marks fit any terminal. */
function writeMatrix(page: Page, { clusters }: Fleet, columns: readonly string[]): void {
  for (const [index, id] of columns.entries()) page.row([["│ ".repeat(index), "dim"], [id]]);
  const width = Math.max(...clusters.map(({ context }) => context.length));
  for (const { context, verdict, report } of clusters) {
    const cells = columns.map((id): [string, Colour] => {
      const [mark, colour] = marks[report?.checks.find((check) => check.id === id)?.status ?? "unknown"];
      return [`${mark} `, colour];
    });
    page.row([
      ...cells,
      [` ${verdict.padEnd("incomplete".length)}  `, verdictColours[verdict]],
      [context.padEnd(width), "bold"],
      [`  ${report ? describeUpdate(report) : "not judged"}`],
    ]);
  }
  if (columns.length > 0) page.text(legend, { colour: "dim" });
}

function writeSection(page: Page, section: Section): void {
  const { tone, label, subject, clusters } = section;
  const { shown, rest } = abridged(section, 5);
  page.blank();
  page.text(`${subject ? `${subject}, in ` : ""}${count(clusters, "cluster")}`, {
    label: `${label}: `,
    labelColour: tones[tone],
  });
  for (const { contexts, text, remedy } of shown) {
    page.text(`${listOf(contexts, 8)}: ${text}`, { indent: 2, label: "- " });
    if (remedy) page.command(tone === "unknown" ? "Next: " : "Fix: ", remedy);
  }
  if (rest) page.text(rest, { indent: 2 });
}
