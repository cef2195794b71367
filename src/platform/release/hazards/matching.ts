// Which rows of the table bear on a hop, and what they find.

import { conditionAt, findNamed } from "../../../cluster/meta.ts";
import { compareMinors, isOlder } from "../versions.ts";
import type { Gate } from "./gate.ts";
import * as causes from "./gate-causes.ts";
import {
  type Hazard,
  type HazardInput,
  type HazardInputs,
  type Hop,
  isMinorHop,
  type Row,
  type Versions,
} from "./hazard.ts";
import { hazardTable } from "./table.ts";

/** A suffix is not compared: OKD numbers its builds there. */
function isBefore(a: string, b: string): boolean {
  const [x, y] = [a, b].map((version) => /^\d+\.\d+\.\d+/.exec(version)?.[0]);
  return x && y ? isOlder(x, y) : compareMinors(a, b) < 0;
}

function isWithin(version: string | null, versions: Versions | undefined): boolean {
  if (!versions) return true;
  const { first, last } = versions;
  return version !== null && !(first && isBefore(version, first)) && !(last && isBefore(last, version));
}

/** A cluster past it has no use for this input. Only for one whose rows all end somewhere. */
export function lastMinorReading(input: HazardInput): string | undefined {
  return hazardTable.findLast(({ reads }) => reads.includes(input))?.from?.last;
}

export function rowsFor(hop: Hop, inputs: Pick<HazardInputs, "infrastructure">): Row[] {
  const isOkd = (hop.to ?? hop.from ?? "").includes("okd");
  const platform = causes.platformOf(inputs);
  return hazardTable.filter(
    ({ from, to, okd = isOkd, standalone, platforms, gate }) =>
      isWithin(hop.from, from) &&
      isWithin(hop.to, to) &&
      okd === isOkd &&
      !(standalone && hop.hosted) &&
      (!platform || !platforms || platforms.includes(platform)) &&
      (!gate || isMinorHop(hop)),
  );
}

/** What this hop would meet if the cluster's objects stayed as they are. An acknowledgement given early counts. */
export function hazardsOf(hop: Hop, inputs: HazardInputs): { row: Row; hazard: Hazard | Gate }[] {
  const acks = inputs.adminAcks.items[0]?.data ?? {};
  return rowsFor(hop, inputs)
    .filter(({ gate }) => !(gate && "ack" in gate && acks[gate.ack] === "true"))
    .flatMap((row) => row.find(inputs, hop).map((hazard) => ({ row, hazard })));
}

/** Whether the cluster itself already shows this row's gate. */
export function isRaised({ gate }: Row, { adminGates, operators }: HazardInputs): boolean {
  if (!gate) return false;
  if ("ack" in gate) return gate.ack in (adminGates.items[0]?.data ?? {});
  const operator = findNamed(operators.items, gate.operator);
  const condition = operator && conditionAt(operator, "Upgradeable", "False");
  return condition !== undefined && gate.says.test(`${condition.reason} ${condition.message}`);
}
