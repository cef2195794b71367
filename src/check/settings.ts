import { type DiskNeeds, estimatedNeeds } from "../platform/disk-need.ts";

/** What the user may tune. */
export interface Settings {
  diskNeeds: DiskNeeds;
  /** How long an updating node may stay NotReady. */
  rebootAllowanceMinutes: number;
}

export const defaultSettings: Settings = { diskNeeds: estimatedNeeds, rebootAllowanceMinutes: 30 };
