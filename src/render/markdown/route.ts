import type { Route } from "../../report/route.ts";
import { basisOf, describeOutcome, describeRoute } from "../shared/route.ts";
import { routeParts } from "../shared/route-parts.ts";
import { openPart, paragraphs } from "./blocks.ts";
import { prose } from "./escape.ts";

export function renderRouteMarkdown(route: Route): string {
  return paragraphs([
    `# Upgrade route: ${prose(route.cluster.name)}, ${prose(describeRoute(route))}`,
    `**${route.verdict.toUpperCase()}**: ${prose(describeOutcome(route))}`,
    prose(basisOf(route).join(" ")),
    ...routeParts(route).flatMap(openPart),
  ]);
}
