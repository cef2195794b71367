// The figures that the page draws, besides the report.
import type { DiskAssessment } from "../../platform/disk/room.ts";
import type { Estimate, PoolPlan } from "../../report/plan.ts";

export interface NodeDisks {
  node: string;
  /** Empty if it was not measured. */
  disks: DiskAssessment[];
}

/** Without the largest `maxUnavailable`, which would take more rehearsals. */
export type PoolTimeline = Omit<PoolPlan, "largestMaxUnavailable">;

export interface Rollout {
  pools: PoolTimeline[];
  duration: Estimate | null;
  /** The nodes whose stall no likely choice avoids. */
  certainStalls: ReadonlySet<string>;
  /** By node, the codes of blockers that are about the node itself. */
  blockers: ReadonlyMap<string, string[]>;
  /** Something that the rehearsal depends on was not read. */
  partial: boolean;
}

export interface Charts {
  disks: NodeDisks[];
  rollout?: Rollout;
}
