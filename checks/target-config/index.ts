import page from "../../docs/checks/target-config.md";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { type Context, defineCheck } from "../../src/engine/check.ts";
import { type Hop, hazardInputs } from "../../src/platform/release/hazards/hazard.ts";
import { count } from "../../src/util/wording.ts";
import { codes, type Found } from "./codes.ts";
import { foresee, type Met } from "./foresee.ts";

export const targetConfigCheck = defineCheck({
  id: "target-config",
  essential: false,
  unwatched: true,
  page,
  inputs: [...hazardInputs, "shippedCrds", "secondHopPayload"],
  codes,
  run(inputs, context) {
    const hops = hopsOf(inputs, context);
    if (hops.length === 0) return { skipped: "there is no target" };
    const { met, gaps } = foresee(hops, inputs, { isUnderWay: context.update.target?.stage === "under-way" });
    const findings = met.flatMap((one) => (one.index === 0 ? beforeFirstHop(one) : betweenHops(one)));
    const loud = findings.filter(({ severity }) => severity !== "note").length;
    const none = gaps.length > 0 ? "no known hazard in what was read" : "no known hazard";
    return { summary: loud > 0 ? `${count(loud, "setting")} in the update's way` : none, findings, gaps };
  },
});

/** The cluster itself asks for the acknowledgements of its next hop, and knows that hop's gates. */
function beforeFirstHop({ found, hazard }: Met): Found[] {
  return hazard.type === "ack" || hazard.type === "past-table" ? [] : [found];
}

/** A gate becomes a step. One that asks nothing but an acknowledgement is routine, and so a note. */
function betweenHops({ found, hazard, row }: Met): Found[] {
  // update-path has its own code for this one.
  if (hazard.type === "manual-credentials") return [];
  const severity = hazard.type === "ack" ? "note" : found.severity;
  return [row.gate ? { ...found, severity, links: { betweenHops: true } } : found];
}

function hopsOf(inputs: Pick<Inputs, "shippedCrds" | "secondHopPayload">, context: Context): Hop[] {
  const { update, secondHop, version, topology, controlPlaneOnly } = context;
  if (!update.target) return [];
  const cluster = { hosted: topology === "External", pausesWorkers: controlPlaneOnly };
  const first = { ...cluster, from: version, to: update.target.version, crds: inputs.shippedCrds.items[0] };
  if (!secondHop) return [first];
  return [first, { ...cluster, from: first.to, to: secondHop.version, crds: inputs.secondHopPayload.items[0]?.crds }];
}
