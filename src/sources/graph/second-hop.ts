// `--via` with `--to X.Y` or `--graph`. The cluster's offers end at the first hop, so the second comes from the update graph.

import type { Shortfall } from "../../cluster/reading.ts";
import { resources } from "../../cluster/snapshot.ts";
import type { TargetRequest } from "../../cluster/target-request.ts";
import { byRunning, oc } from "../../platform/oc.ts";
import { graphInput, howToSave } from "../../platform/release/graph/graph.ts";
import { chooseHops } from "../../platform/release/hops.ts";
import { isMinor, isVersion } from "../../platform/release/image-reference.ts";
import { chooseUpdate } from "../../platform/release/target.ts";
import { isNextMinor, minorName } from "../../platform/release/versions.ts";
import type { Source } from "../source.ts";
import type { GraphAccess } from "./read-graph.ts";
import { searchRoute } from "./search-route.ts";

/** The request with whole versions, or with the reason why it has none. */
export async function withSecondHop(
  source: Source,
  request: TargetRequest,
  access: GraphAccess,
): Promise<TargetRequest> {
  const { version: to = "", via } = request;
  const minor = minorName(to);
  const taken = source.captured?.target;
  const hasGraph = access.isLive || access.online || access.given;
  // A capture keeps what the graph said when it was taken.
  if (!hasGraph && taken?.via && isVersion(taken.version ?? "") && minorName(taken.version ?? "") === minor)
    if (via === "auto" || via === taken.via) return taken;
  const [reading, nodes, infrastructure] = await Promise.all([
    source.read(resources.clusterVersion),
    source.read(resources.nodes),
    source.read(resources.infrastructure),
  ]);
  const [clusterVersion] = reading.items;
  if (!clusterVersion || (isMinor(to) && chooseUpdate(reading, { version: to }).target)) return request;
  // Any release of that minor has the same first hop.
  const { update, secondHop } = chooseHops(reading, { via, version: isMinor(to) ? `${to}.0` : to });
  if (!secondHop) return request;
  if ("unknown" in update) return { ...request, unresolved: update.unknown };
  const unresolved = (reason: string, advice: Omit<Shortfall, "reason">): TargetRequest => ({
    ...request,
    unresolved: { input: graphInput, reason, ...advice },
  });
  const first = update.target?.version;
  if (!first && isMinor(to))
    return unresolved("the first hop's version is not known", { remedy: "Give --to a whole version." });
  if (!first || !isNextMinor(first, minor)) return request;

  // The newest offer may have no update onward yet, so auto may take an older one.
  const isOpen = via === "auto" && update.target?.stage === "planned";
  const { desired, availableUpdates } = clusterVersion.status;
  const from = isOpen ? desired.version : first;
  const stopovers = availableUpdates.map(({ version }) => version).filter((version) => isNextMinor(version, minor));
  const allows = (a: string, b: string): boolean =>
    isOpen && a === from ? stopovers.includes(b) : minorName(b) === minor && minorName(a) !== minor;
  const facts = { nodes, infrastructure };
  const searched = await searchRoute(source, facts, { clusterVersion, from, to, allows }, access);
  const { hops = [], fault, saveCommand } = searched;
  if (fault)
    return unresolved(`the second hop to ${to} is not known: ${fault}`, {
      remedy: `${isMinor(to) ? "Give --to a whole version, or give the graph. " : ""}${howToSave(saveCommand)}`,
    });
  const last = hops.at(-1);
  if (!last || !hops.every(({ recommended }) => recommended))
    return unresolved(
      `the update graph shows no recommended second hop to ${to}${isOpen ? "" : ` from ${first}`}`,
      byRunning("See the hops", oc`upgrade-preflight route --to ${to}`),
    );
  return { ...request, version: last.to, via: last.from === first ? via : last.from };
}
