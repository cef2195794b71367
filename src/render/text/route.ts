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
  page.text([cluster.name, describeRoute(route), describeNodes(cluster)].filter(Boolean).join("  "), {
    colour: "bold",
  });
  const basis = basisOf(route);
  if (basis.length > 0) page.text(basis.join(" "), { colour: "dim" });
  page.blank();
  if (hops.length > 0) {
    const { columns, rows } = overviewOf(route);
    page.table(
      columns.map((column) => column.toUpperCase()),
      rows,
      0,
    );
    page.blank();
  }
  for (const [index, hop] of hops.entries()) {
    page.text(hopHeading(hop, index), { colour: "bold" });
    page.command("", hop.image, 2);
    const cleared = describeClearedRisks(hop);
    if (cleared) page.text(cleared, { indent: 2, colour: "dim" });
    writeEntries(page, entriesOf(hop.findings, all), all, 2);
    writeSteps(page, hop.steps);
  }
  if (closingSteps.length > 0) {
    page.text("After the last hop", { colour: "bold" });
    writeSteps(page, closingSteps);
  }
  writeVerdict(page, route, all);
  return page.toString();
}

/** The end of the text alone. */
export function renderRouteVerdict(route: Route, terminal: Terminal): string {
  const page = new Page(terminal);
  writeVerdict(page, route, false);
  return page.toString();
}

function writeSteps(page: Page, steps: readonly Step[]): void {
  for (const [index, { description, command }] of steps.entries()) {
    page.text(description, { label: `${String(index + 1).padStart(3)}. `, hanging: true });
    if (command) page.command("", command, 7);
  }
  page.blank();
}

function writeVerdict(page: Page, route: Route, all: boolean): void {
  const { verdict, remedy, graph } = route;
  const ofGraph = route.gaps.find(({ input }) => input === graphInput);
  const gaps = route.gaps.filter((gap) => gap !== ofGraph);
  const own = gaps.filter(({ denied, unsaved }) => !denied && (all || !unsaved));
  if (ofGraph || own.length > 0) page.text("What was not read", { colour: "bold" });
  if (ofGraph && graph) {
    page.text(`${ofGraph.reason}.`, { indent: 4, label: "unknown: ", labelColour: "magenta" });
    writeNext(page, `${saveGraph}:`, 6);
    page.command("", graph.saveCommand, 8);
  }
  writeGaps(page, own, new Set());
  writeSharedGaps(page, gaps);
  if (route.gaps.length > 0) page.blank();
  page.text(`: ${describeOutcome(route)}`, { label: verdict.toUpperCase(), labelColour: colours[verdict] });
  if (remedy) writeNext(page, remedy, 2);
}
