import type { Route } from "../../report/route.ts";
import { markup } from "../shared/markup.ts";
import { basisOf, describeOutcome, describeRoute } from "../shared/route.ts";
import { routeParts } from "../shared/route-parts.ts";
import { openPart } from "./blocks.ts";
import { banner, htmlPage } from "./parts.ts";

export function renderRouteHtml(route: Route): string {
  const { cluster, verdict } = route;
  return htmlPage(`${verdict.toUpperCase()}: ${cluster.name} upgrade route`, [
    banner(cluster.name, describeRoute(route), verdict, describeOutcome(route)),
    markup`<p class="muted">${basisOf(route).join(" ")}</p>\n`,
    routeParts(route).map(openPart),
  ]);
}
