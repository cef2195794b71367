// Why a node that was there is not: the platform replaces and removes nodes in its ordinary course.
import { minutesSince, nameOf } from "../../src/cluster/meta.ts";
import { covers } from "../../src/cluster/reading.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import type { Context } from "../../src/engine/check.ts";
import { groupOf, type Inventory, machineSetOf, type PastNode } from "../../src/platform/inventory/inventory.ts";
import { groupBy } from "../../src/util/collections.ts";

export const departureInputs = ["nodes", "machines", "clusterAutoscalers", "machineAutoscalers"] as const;
type DepartureInputs = Pick<Inputs, (typeof departureInputs)[number]>;

export type Departure =
  | "replaced"
  | "being-replaced"
  | "scaled-down"
  | "was-down"
  | "node-pool-shrank"
  | "replacement-failed"
  | "machine-left"
  | "unexplained";

/** By node name. */
export function departures(before: Inventory, inputs: DepartureInputs, context: Context): Map<string, Departure> {
  if (!covers(inputs.nodes)) return new Map();
  const present = new Set(inputs.nodes.items.map(nameOf));
  const newcomers: Map<string, unknown[]> = groupBy(
    inputs.nodes.items.filter((node) => !before.nodes.has(nameOf(node))),
    groupOf,
  );
  const gone = [...before.nodes].filter(([name]) => !present.has(name));
  return new Map(
    gone.map(([name, past]) => [
      name,
      newcomers.get(past.group)?.pop() ? "replaced" : unreplaced(past, inputs, context),
    ]),
  );
}

function unreplaced(past: PastNode, inputs: DepartureInputs, { topology, now }: Context): Departure {
  const { machines, clusterAutoscalers, machineAutoscalers } = inputs;
  if (!past.wasInService && !past.isMaster) return "was-down";
  if (topology === "External") return "node-pool-shrank";
  const own = machines.items.find((machine) => nameOf(machine) === past.machine?.name);
  if (own && !own.metadata.deletionTimestamp) return "machine-left";
  const set = past.machine?.set;
  const awaited = machines.items.filter(
    (machine) => set && machineSetOf(machine) === set && !machine.status.nodeRef.name,
  );
  if (
    awaited.some(
      ({ metadata, status }) => status.phase === "Failed" || minutesSince(metadata.creationTimestamp, now) >= 30,
    )
  )
    return "replacement-failed";
  if (awaited.length > 0) return "being-replaced";
  if (past.isMaster) return "unexplained";
  // A Machine goes only when someone, or an autoscaler, asks for that.
  const isAutoscaled = clusterAutoscalers.items.length > 0 || machineAutoscalers.items.length > 0;
  return (past.machine ? covers(machines) : isAutoscaled && machines.items.length === 0)
    ? "scaled-down"
    : "unexplained";
}
