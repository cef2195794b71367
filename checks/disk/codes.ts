import { code, type Observation } from "../../src/engine/codes.ts";
import type { Gauge } from "../../src/platform/disk/eviction-thresholds.ts";
import type { DiskAssessment } from "../../src/platform/disk/room.ts";

interface Shortage extends Gauge, Pick<DiskAssessment, "unit" | "mount" | "headroom"> {
  reclaimable: number | null;
  reclaimableHigh: number | null;
  needLow: number;
  needHigh: number;
  heaviestPods: { pod: string; usedBytes: number }[];
}
type Partition = { mount: string; capacity: number; available: number; need: number };

export const codes = {
  "disk/past-eviction-line": code<Shortage>({ shows: ["past-eviction-threshold", "disk-full"] }),
  "disk/no-room": code<Shortage>({ shows: ["disk-full"] }),
  "disk/tight": code<Shortage>({ shows: ["disk-full"] }),
  "disk/needs-collection": code<Shortage>(),
  "disk/boot-tight": code<Partition>({ shows: ["boot-full"] }),
  "disk/sysroot-full": code<Partition & { headroom: number }>({ shows: ["disk-full"] }),
  "disk/os-update-failed": code<Record<string, never>>(),
};
export type Found = Observation<typeof codes>;
