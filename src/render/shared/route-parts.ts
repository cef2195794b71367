// A route as the parts of a document, for HTML and Markdown.
import type { Step } from "../../report/report.ts";
import type { Hop, Route } from "../../report/route.ts";
import { type Block, findingItem, type Item, itemsPart, type Part } from "./document.ts";
import { entriesOf } from "./entries.ts";
import { describeClearedRisks, hopHeading, overviewOf } from "./route.ts";

export function routeParts(route: Route): Part[] {
  const { hops, closingSteps, gaps, remedy } = route;
  const unread = gaps.map(
    ({ reason, remedy: next, decisive }): Item =>
      decisive
        ? { tone: "unknown", label: "unknown", text: [`${reason}.`], next }
        : { tone: "plain", label: "not seen", text: [`${reason}.`] },
  );
  const parts: Part[] = [
    { heading: "What to try", blocks: remedy ? [{ kind: "text", text: remedy }] : [] },
    { heading: "The route", blocks: hops.length > 0 ? [{ kind: "table", table: overviewOf(route) }] : [] },
    ...itemsPart("What was not read", unread),
    ...hops.map((hop, index) => ({ heading: hopHeading(hop, index), blocks: hopBlocks(hop) })),
    { heading: "After the last hop", blocks: stepBlocks(closingSteps) },
  ];
  return parts.filter(({ blocks }) => blocks.length > 0);
}

function hopBlocks(hop: Hop): Block[] {
  const notes = [`Release image: ${hop.image}`, describeClearedRisks(hop)].flatMap((text) => text ?? []);
  const items = entriesOf(hop.findings).map((entry): Item => {
    const { severity, waiver } = entry.lead;
    return { ...findingItem(entry), tone: waiver || severity === "note" ? "plain" : severity };
  });
  return [
    ...notes.map((text): Block => ({ kind: "text", text, tone: "muted" })),
    ...(items.length > 0 ? [{ kind: "items", items } as const] : []),
    ...stepBlocks(hop.steps),
  ];
}

function stepBlocks(steps: readonly Step[]): Block[] {
  const actions = steps.map(({ description, command }) => ({ text: description, commands: command ? [command] : [] }));
  return actions.length > 0 ? [{ kind: "actions", actions }] : [];
}
