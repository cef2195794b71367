// What must be done before each hop, gathered from the rules of the checks.

import { covers } from "../../src/cluster/reading.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { type Context, needs, type Observation, wants } from "../../src/engine/check.ts";
import { severityRank } from "../../src/engine/findings.ts";
import { isMinorHop } from "../../src/platform/release/hazards/hazard.ts";
import type { Target } from "../../src/platform/release/target.ts";
import { updateUnderWay } from "../../src/platform/release/update-state.ts";
import { endsWithUpdate } from "../../src/platform/release/upgradeable.ts";
import type { RebootHop } from "../../src/platform/release/worker-reboots.ts";
import type { Gap } from "../../src/report/report.ts";
import { firstOfEach } from "../../src/util/collections.ts";
import { addonsInTheWay } from "../addons/index.ts";
import { kubeletSkew } from "../nodes/index.ts";
import { callsRemovedBy } from "../removed-apis.ts";
import { foresee, type Met } from "../target-config/foresee.ts";
import { gateFindings } from "../update-path/gates.ts";
import { acksAhead } from "../update-path/second-hop.ts";

interface Planned {
  from: string;
  to: string;
  target: Target;
}

export function whatHopsNeed<Hop extends Planned>(
  route: readonly Hop[],
  inputs: Inputs,
  context: Context,
): { hops: (Hop & RebootHop & { findings: Observation[] })[]; gaps: Gap[] } {
  const hosted = context.topology === "External";
  // Every hop is judged as if the workers were to wait, to learn whether they may.
  const table = foresee(
    route.map(({ from, to }) => ({ from, to, hosted, pausesWorkers: true })),
    inputs,
  );
  const addons = addonsInTheWay(route, inputs);
  const targets = route.map(({ target }) => target);
  const calls = callsRemovedBy(targets, route[0]?.from ?? "", inputs);
  const firstMinor = route.findIndex(isMinorHop);
  // The route starts where that update ends, so even its first hop is a later one.
  const isUpdating = inputs.clusterVersion.items.some(updateUnderWay);

  const hops = route.map((hop, index) => {
    const isHere = ({ evidence }: Observation): boolean => "hop" in evidence && evidence.hop === index + 1;
    const isNext = index === 0 && !isUpdating;
    const limits = addons.findings.filter(isHere);
    const findings = [
      ...(index === 0 || index === firstMinor ? raisedToday(hop, inputs, context, limits.length > 0) : []),
      ...(isNext && !hosted ? nodesBehind(hop, inputs, context) : []),
      ...table.met
        .filter((met) => met.index === index)
        .map((met) => foreseen(met, isNext && covers(inputs.adminGates))),
      ...[...(index > firstMinor && isMinorHop(hop) ? acksAhead(inputs, hop.from, index + 1) : []), ...limits].map(
        asWarning,
      ),
      ...calls.filter(isHere),
    ].map((found) => (isNext ? found : ofLaterHop(found)));
    const rows = table.rows[index] ?? [];
    return {
      ...hop,
      needsUnpausedBefore: rows.some(({ rebootsWorkers }) => rebootsWorkers),
      forbidsPause: rows.some(({ forbidsPause }) => forbidsPause),
      findings: findings.sort((a, b) => severityRank(a.severity) - severityRank(b.severity)),
    };
  });

  const { clusterVersion, nodes, pools, operators, adminGates, adminAcks } = inputs;
  const { requestCounts, serviceVersions, subscriptions, extensions } = inputs;
  const ofMinors = [operators, adminGates, adminAcks, requestCounts, serviceVersions, subscriptions, extensions];
  const gaps = [
    ...[clusterVersion, nodes, ...(hosted ? [] : [pools])].flatMap((reading) => needs(reading)),
    ...(firstMinor >= 0 ? ofMinors.flatMap((reading) => wants(reading)) : []),
    ...table.gaps,
    ...addons.gaps,
  ];
  return { hops: saidOnce(hops), gaps: firstOfEach(gaps, ({ input, reason }) => `${input} ${reason}`) };
}

/** The cluster's own gates. OLM's only repeat the add-ons' limits, which come with their remedies. */
function raisedToday({ from, target }: Planned, inputs: Inputs, context: Context, hasLimits: boolean): Observation[] {
  const [version] = inputs.clusterVersion.items;
  if (!version) return [];
  return gateFindings({ ...inputs, version, target, context: { ...context, version: from } }).filter(
    ({ severity, evidence }) => {
      const reason = "reason" in evidence ? evidence.reason : "";
      const isRepeat = hasLimits && reason === "IncompatibleOperatorsInstalled";
      return severity !== "note" && !isRepeat && !(updateUnderWay(version) && endsWithUpdate(reason));
    },
  );
}

function nodesBehind({ target }: Planned, { nodes }: Inputs, context: Context): Observation[] {
  const found = kubeletSkew(nodes.items, { ...context, update: { target }, secondHop: null });
  return found ? [found] : [];
}

/** These are notes: an acknowledgement that the cluster could ask for today and does not, and what the steps avoid. */
function foreseen({ row, hazard, found }: Met, couldBeAsked: boolean): Observation {
  return (couldBeAsked && hazard.type === "ack") || row.forbidsPause ? { ...found, severity: "note" } : found;
}

/** There is time to fix it, if anything can. */
function ofLaterHop(found: Observation): Observation {
  return found.severity === "blocker" && !found.links?.noWay ? { ...found, severity: "warning" } : found;
}

/** --via makes steps of these, and so only notes them. */
function asWarning(found: Observation): Observation {
  return found.severity === "note" ? { ...found, severity: "warning" } : found;
}

/** Such as overrides, which hold a patch and the minor after it alike. */
function saidOnce<Hop extends { findings: Observation[] }>(hops: readonly Hop[]): Hop[] {
  const all = hops.flatMap(({ findings }) => findings);
  const kept = new Set(
    firstOfEach(all, ({ code, objects, qualifier }) => JSON.stringify([code, objects[0], qualifier])),
  );
  return hops.map((hop) => ({ ...hop, findings: hop.findings.filter((found) => kept.has(found)) }));
}
