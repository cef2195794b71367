// For a user who may read pods but not nodes: the part of a forecast that holds whatever the nodes are like.
import { type Node, nodes } from "../cluster/inputs/nodes.ts";
import { conditionAt } from "../cluster/meta.ts";
import { ObjectIndex } from "../cluster/object-index.ts";
import type { Context } from "../engine/check.ts";
import { type Forecast, forecastOf, type Obstacle } from "./forecast.ts";
import type { RehearsalInputs } from "./model/model.ts";
import type { OutageKind } from "./outages.ts";
import type { Stall } from "./simulation/stall.ts";

export function seesOnlyPods({ nodes: read, pods }: RehearsalInputs): boolean {
  return read.shortfall?.denied !== undefined && pods.items.length > 0;
}

export const outagesOnAnyNodes: readonly OutageKind[] = ["one-replica", "pod-lost", "data-lost", "vm-shut-down"];

const causesOnAnyNodes: readonly Stall["cause"][] = ["never", "overlap", "sync-failed"];

function placeholder(name: string): Node {
  return nodes.schema.parse({
    metadata: { name, labels: { "kubernetes.io/hostname": name, "kubernetes.io/os": "linux" } },
    status: { conditions: [{ type: "Ready", status: "True" }] },
  });
}

/** Drains the nodes that the pods name, and drops every stall that says something of room, labels or order. */
export function forecastWithoutNodes(inputs: RehearsalInputs, context: Context): Forecast {
  const names = new Set(inputs.pods.items.flatMap(({ spec }) => spec.nodeName || []));
  const placeholders = { ...inputs.nodes, items: [...names].map(placeholder) };
  // A context of its own, since forecasts are kept by context, and a hosted cluster's nodes would need their NodePools.
  const forecast = forecastOf(
    { ...inputs, nodes: placeholders, pools: { ...inputs.pools, items: [] } },
    { ...context, topology: null },
  );
  const machines = new ObjectIndex(inputs.virtualMachineInstances.items);

  function holds({ cause, node, pods }: Stall): boolean {
    // Where a replacement lands is only a guess here.
    if (!pods.some((one) => one.node === node)) return false;
    const [{ pod, vm }] = pods;
    const machine = cause === "unmigratable" && vm && machines.get(pod.metadata.namespace, vm.name);
    return machine ? !conditionAt(machine, "LiveMigratable", "True") : causesOnAnyNodes.includes(cause);
  }
  function lasting(stalls: readonly Stall[]): Stall[] {
    return stalls.flatMap((stall) => {
      const behind = lasting(stall.behind ?? []);
      return holds(stall) ? { ...stall, position: 0, poolSize: 0, unavailable: [], behind } : behind;
    });
  }
  const obstacles = forecast.obstacles.flatMap((obstacle): Obstacle[] => {
    const [first, ...others] = lasting(obstacle.stalls);
    return first ? [{ ...obstacle, stalls: [first, ...others], certain: true, met: forecast.variants }] : [];
  });
  return { ...forecast, obstacles, stallsRegardless: false };
}
