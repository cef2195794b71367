import { code, type Observation } from "../../src/engine/codes.ts";
import type { Gauge } from "../../src/platform/disk/eviction-thresholds.ts";
import type { DiskAssessment } from "../../src/platform/disk/room.ts";

interface Shortage extends Gauge, Pick<DiskAssessment, "unit" | "mount" | "headroom"> {
  reclaimable: number | null;
  needLow: number;
  needHigh: number;
  heaviestPods: { pod: string; usedBytes: number }[];
}
type Partition = { mount: string; capacity: number; available: number; need: number };

export const codes = {
  "disk/past-eviction-line": code<Shortage>(),
  "disk/no-room": code<Shortage>(),
  "disk/tight": code<Shortage>(),
  "disk/needs-collection": code<Shortage>(),
  "disk/boot-tight": code<Partition>(),
  "disk/sysroot-full": code<Partition & { headroom: number }>(),
  "disk/os-update-failed": code<Record<string, never>>(),
};
export type Found = Observation<typeof codes>;
