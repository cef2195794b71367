// The document that `route` prints: the hops that the graph gave, each with what stands in its way.
import type { ClusterVersion } from "../../src/cluster/inputs/cluster-version.ts";
import type { InputId, Inputs } from "../../src/cluster/snapshot.ts";
import { needsSome } from "../../src/engine/check.ts";
import { severityRank } from "../../src/engine/findings.ts";
import { addressedGap } from "../../src/engine/fixes.ts";
import { describeCluster, distinctGaps, identify, type Question, type View } from "../../src/engine/runner.ts";
import { clusterNames, Waivers } from "../../src/engine/waivers.ts";
import { graphInput, howToSave } from "../../src/platform/release/graph/graph.ts";
import { type GraphHop, isPast, type Searched } from "../../src/platform/release/graph/route.ts";
import { updateUnderWay } from "../../src/platform/release/update-state.ts";
import type { Gap } from "../../src/report/report.ts";
import type { Hop, Route } from "../../src/report/route.ts";
import { count } from "../../src/util/wording.ts";
import { judgeRoute, routeInputs } from "./index.ts";
import { lackOfSaved, whyNoRoute } from "./no-route.ts";
import { notOffered, riskFindings, riskGaps } from "./risks.ts";

export interface RouteAsked extends Pick<Question, "clusterFlags" | "waivers"> {
  /** A version, or X.Y. */
  to: string;
}

type Answer = Pick<Route, "summary"> & Partial<Pick<Route, "verdict" | "remedy" | "hops" | "closingSteps" | "gaps">>;

export function routeOf(view: View, asked: RouteAsked, searched: Searched | undefined): Route {
  const { summary, remedy = null, hops = [], closingSteps = [], ...answer } = answerOf(view, asked, searched);
  const gaps = distinctGaps((answer.gaps ?? []).map((gap) => addressedGap(gap, asked.clusterFlags)));
  const isBlocked = hops.some(({ findings }) => findings.some((one) => one.severity === "blocker" && !one.waiver));
  const running = view.inputs.clusterVersion.items.map(updateUnderWay)[0];
  const start = running && hops[0] ? [`The route starts at ${hops[0].from}, to which the cluster is updating.`] : [];
  return {
    schemaVersion: 1,
    cluster: describeCluster(view, view.context),
    assumptions: [...view.assumptions, ...start],
    to: asked.to,
    verdict: answer.verdict ?? (isBlocked ? "blocked" : gaps.some(({ decisive }) => decisive) ? "incomplete" : "ready"),
    summary,
    remedy,
    graph: searched
      ? {
          origins: searched.origins,
          architecture: searched.architecture,
          releases: searched.graph.size,
          saveCommand: searched.saveCommand,
        }
      : null,
    hops,
    closingSteps,
    gaps,
  };
}

function answerOf(view: View, asked: RouteAsked, searched: Searched | undefined): Answer {
  const { to } = asked;
  const { clusterVersion } = view.inputs;
  const [version] = clusterVersion.items;
  const from = version?.status.desired.version;
  if (!version || !from)
    return { verdict: "incomplete", summary: "the cluster's version is not known", gaps: needsSome(clusterVersion) };
  if (isPast(from, to))
    return { verdict: "blocked", summary: `the cluster is past ${to}, at ${from}`, remedy: "Name a later version." };
  const there = `the cluster is ${updateUnderWay(version) ? "updating to" : "at"} ${from}`;
  if (!searched) return { summary: there };

  const { hops, fault, saveCommand } = searched;
  const unread = fault ?? (hops ? undefined : lackOfSaved(searched, from, to));
  const gaps: Gap[] = unread
    ? [{ input: graphInput, reason: unread, remedy: howToSave(saveCommand), decisive: true }]
    : [];
  if (hops?.length) return alongHops(view, version, asked, { ...searched, hops }, gaps);
  if (unread) return { summary: `the route to ${to} is not known`, gaps };
  if (hops) return { summary: `${there}, and no newer release of ${to} is recommended` };
  const { summary, remedy } = whyNoRoute(searched, version, to);
  return { verdict: "blocked", summary: `there is no route: ${summary}`, remedy };
}

function alongHops(
  view: View,
  version: ClusterVersion,
  { clusterFlags, waivers: given }: RouteAsked,
  { hops: found, passedOver = [] }: Searched & { hops: GraphHop[] },
  graphGaps: Gap[],
): Answer {
  const { inputs, context } = view;
  const names = clusterNames(describeCluster(view, context).name, inputs);
  const waivers = new Waivers(given?.all ?? [], names, Math.max(given?.today ?? 0, context.now));
  const judged = judgeRoute(view, context, found, clusterFlags);
  const open: GraphHop["risks"] = [];
  const hops = found.map((hop, index): Hop => {
    const { workersReboot = true, findings = [], steps = [] } = judged.hops[index] ?? {};
    const observed = [...riskFindings(version, hop, graphGaps.length === 0), ...notOffered(version, hop)];
    const own = identify(observed, clusterFlags).map((finding) => waivers.mark(finding));
    open.push(...hop.risks.filter(({ name }) => own.some(({ evidence, waiver }) => evidence.risk === name && !waiver)));
    return {
      ...hop,
      risks: hop.risks.map(({ name, url, message, applies }) => ({ name, url, message, applies })),
      workersReboot,
      findings: [...own, ...findings.map((finding) => waivers.mark(finding))].sort(
        (a, b) => severityRank(a.severity) - severityRank(b.severity),
      ),
      steps,
    };
  });
  const other = `${count(passedOver.length, "hop")} to ${passedOver.at(-1)?.to}`;
  return {
    summary: summaryOf(hops),
    hops,
    closingSteps: judged.closingSteps,
    gaps: [
      ...graphGaps,
      ...riskGaps(open, "this route depends on", true),
      ...riskGaps(
        passedOver.flatMap(({ risks }) => risks),
        `a shorter or newer route, of ${other}, depends on`,
        false,
      ),
      ...withUnreadGates(judged.gaps, inputs),
    ],
  };
}

/** No gate rests on these. MachineConfigs take a grant that many withhold, and the others only refine a remedy. */
const dispensable: readonly InputId[] = ["machineConfigs", "sourceConfigs", "packageManifests", "installPlans"];

/** The gates are the answer here, so an input that may hide one leaves it open, however little the preflight needs it. */
function withUnreadGates(gaps: readonly Gap[], inputs: Inputs): Gap[] {
  const leavesOpen = (gap: Gap, id: InputId): boolean => {
    const { input, shortfall } = inputs[id];
    if (input !== gap.input || shortfall?.reason !== gap.reason) return false;
    return dispensable.includes(id) ? shortfall.transient === true : !shortfall.unlisted;
  };
  return gaps.map((gap) => (routeInputs.some((id) => leavesOpen(gap, id)) ? { ...gap, decisive: true } : gap));
}

function summaryOf(hops: readonly Hop[]): string {
  const way = `${count(hops.length, "hop")} to ${hops.at(-1)?.to}`;
  if (hops.some(({ recommended }) => recommended === false))
    return `no route is recommended, and the best, of ${way}, has a known risk that applies`;
  return hops.every(({ recommended }) => recommended)
    ? way
    : `no route is known to be recommended, and the best, of ${way}, has a risk that could not be evaluated`;
}
