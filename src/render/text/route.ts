import { graphInput, saveGraph } from "../../platform/release/graph/graph.ts";
import type { Step } from "../../report/report.ts";
import type { Route } from "../../report/route.ts";
import { entriesOf } from "../shared/entries.ts";
import { describeNodes } from "../shared/phrases.ts";
import {
  basisOf,
  describeClearedRisks,
  describeOutcome,
  describeRoute,
  hopHeading,
  overviewOf,
} from "../shared/route.ts";
import { colours, writeEntries } from "./findings.ts";
import { writeGaps, writeNext, writeSharedGaps } from "./gaps.ts";
import { Page, type Terminal } from "./page.ts";

/** With `all`, nothing is abridged. */
export function renderRouteText(route: Route, terminal: Terminal, all = false): string {
  const { cluster, hops, closingSteps } = route;
  const page = new Page(terminal);
  page.phrases([cluster.name, describeRoute(route), describeNodes(cluster)].filter(Boolean), "bold");
  for (const line of basisOf(route)) page.text(line, { colour: "dim" });
  if (hops.length > 0) {
    page.blank();
    const { columns, rows } = overviewOf(route);
    page.table(
      columns.map((column) => column.toUpperCase()),
      rows,
      0,
    );
  }
  for (const [index, hop] of hops.entries()) {
    writeHeading(page, hopHeading(hop, index));
    page.command("", hop.image, 2);
    const cleared = describeClearedRisks(hop);
    if (cleared) page.text(cleared, { indent: 2, colour: "dim" });
    writeEntries(page, entriesOf(hop.findings, all), all, 2);
    if (hop.findings.length > 0 && hop.steps.length > 0) page.text("Then:", { indent: 2, colour: "bold" });
    writeSteps(page, hop.steps);
  }
  if (closingSteps.length > 0) {
    writeHeading(page, "After the last hop");
    writeSteps(page, closingSteps);
  }
  writeVerdict(page, route, all);
  return page.toString();
}

/** The end of the text alone. */
export function renderRouteVerdict(route: Route, terminal: Terminal): string {
  const page = new Page(terminal);
  writeVerdict(page, route, false);
  return page.toString().trimStart();
}

function writeSteps(page: Page, steps: readonly Step[]): void {
  for (const [index, { description, command }] of steps.entries()) {
    page.text(description, { label: `${String(index + 1).padStart(3)}. `, hanging: true });
    if (command) page.command("", command, 7);
  }
}

function writeHeading(page: Page, heading: string): void {
  page.blank();
  page.text(heading, { colour: "bold" });
}

function writeVerdict(page: Page, route: Route, all: boolean): void {
  const { verdict, remedy, graph } = route;
  const ofGraph = route.gaps.find(({ input }) => input === graphInput);
  const gaps = route.gaps.filter((gap) => gap !== ofGraph);
  const own = gaps.filter(({ denied, unsaved }) => !denied && (all || !unsaved));
  if (ofGraph || own.length > 0) writeHeading(page, "What was not read");
  if (ofGraph && graph) {
    page.text(`${ofGraph.reason}.`, { indent: 4, label: "unknown: ", labelColour: "magenta" });
    writeNext(page, `${saveGraph}:`, 6);
    page.command("", graph.saveCommand, 8);
  }
  writeGaps(page, own, new Set());
  writeSharedGaps(page, gaps);
  page.blank();
  page.text(`: ${describeOutcome(route)}`, { label: verdict.toUpperCase(), labelColour: colours[verdict] });
  if (remedy) writeNext(page, remedy, 2);
}
