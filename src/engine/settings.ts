import { type DiskNeeds, estimatedNeeds } from "../platform/disk/need.ts";
import { type OperatorFault, usualToleranceMinutes } from "../platform/operators/health.ts";

/** What the user may tune. */
export interface Settings {
  diskNeeds: DiskNeeds;
  /** How long an updating node may stay NotReady. */
  rebootAllowanceMinutes: number;
  /** How long one node's update takes. By default each pool's last reboots tell. */
  nodeMinutes?: { low: number; high: number };
  /** How long an operator's fault lasts before it blocks. */
  operatorToleranceMinutes: Readonly<Record<OperatorFault, number>>;
}

export const defaultSettings: Settings = {
  diskNeeds: estimatedNeeds,
  rebootAllowanceMinutes: 30,
  operatorToleranceMinutes: usualToleranceMinutes,
};
