// A pool's nodes, and the MachineConfigs that it is rendered from.
import { roleLabel } from "../../../cluster/inputs/machine-configs.ts";
import type { Node } from "../../../cluster/inputs/nodes.ts";
import type { Pool } from "../../../cluster/inputs/pools.ts";
import { nameOf } from "../../../cluster/meta.ts";
import { membershipOf } from "../../nodes/pools.ts";
import type { HazardInputs } from "./hazard.ts";

export function nodesIn(pool: Pool, { nodes, pools }: HazardInputs): Node[] {
  return nodes.items.filter((node) => membershipOf(node, pools.items).pool === pool);
}

export function hasNodes(pool: Pool, inputs: HazardInputs): boolean {
  return Boolean(pool.status.machineCount) || nodesIn(pool, inputs).length > 0;
}

export function runsLinux10({ status }: Node): boolean {
  return /CoreOS 10\./.test(status.nodeInfo.osImage);
}

/** In the order of merging, in which the last wins: by name, and the worker pool's before a custom pool's own. */
export function configNamesOf(pool: Pool, { machineConfigs }: HazardInputs): string[] {
  const roles = new Map(machineConfigs.items.map((config) => [nameOf(config), config.metadata.labels[roleLabel]]));
  const labelled = [...roles].flatMap(([name, role]) => (role === nameOf(pool) ? [name] : []));
  const isOwn = (name: string): number => Number(roles.get(name) !== "worker");
  const names = new Set([...pool.spec.configuration.source.map(({ name }) => name), ...labelled]);
  return [...names].sort().sort((a, b) => isOwn(a) - isOwn(b));
}
