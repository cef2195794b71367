import type { Node } from "../../src/cluster/inputs/nodes.ts";
import type { Pool } from "../../src/cluster/inputs/pools.ts";
import type { Causes } from "../../src/cluster/pause-record.ts";
import { code, type Observation } from "../../src/engine/codes.ts";
import type { Links } from "../../src/engine/faults.ts";
import { eachNode } from "../../src/engine/subjects.ts";

type Capacity = { maxUnavailable: number; used: number; free: number; nodes: string[] };
const short: Links = { shows: ["pool-short-of-capacity"], symptomOf: ["node-unavailable"], parts: eachNode };

export const codes = {
  "pools/degraded": code<{ conditions: string[]; since?: string }>({
    shows: ["pool-degraded", "pool-stopped"],
    symptomOf: ["node-degraded"],
  }),
  "pools/paused": code<{ nodes: number; since?: string | null; people?: Causes["people"] }>({
    shows: ["pool-stopped"],
  }),
  "pools/pause-first": code<{ nodes: number }>(),
  "pools/left-paused": code<{ since: string | null } & Causes>(),
  "pools/invalid-max-unavailable": code<{ maxUnavailable: Pool["spec"]["maxUnavailable"] }>(),
  "pools/no-capacity": code<Capacity>({ ...short, shows: ["pool-short-of-capacity", "pool-stopped"] }),
  "pools/update-stuck": code<{ minutes: number | null; nodesLeft: number }>({
    symptomOf: ["pool-stopped", "pool-short-of-capacity"],
  }),
  "pools/capacity-reduced": code<Capacity>(short),
  "pools/master-endangers-quorum": code<{ maxUnavailable: number; members: number; quorum: number }>(),
  "pools/all-nodes-at-once": code<{ maxUnavailable: number; nodes: number }>(),
  "pools/invalid-node-selector": code<{ key: string; operator: string; values: string[] }>({ shows: ["pool-stopped"] }),
  "pools/empty-node-selector": code<{ machineCount: number | null }>({ shows: ["pool-stopped"] }),
  "pools/nodes-uncounted": code<{ machineCount: number; nodes: number }>(),
  "pools/node-in-two-pools": code<{ pools: string[] }>(),
  "pools/node-in-no-pool": code<{ pools: string[] }>(),
  "pools/master-in-custom-pool": code<{ pools: string[] }>(),
};
export type Found = Observation<typeof codes>;

export interface PoolState {
  pool: Pool;
  members: Node[];
  size: number;
  /** Undefined if the pool's value is invalid. */
  maxUnavailable: number | undefined;
}
