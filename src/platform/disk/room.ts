// Whether an update fits above a node's eviction thresholds.
import type { Kubelet } from "../../cluster/inputs/kubelet.ts";
import type { Node } from "../../cluster/inputs/nodes.ts";
import type { Pod } from "../../cluster/inputs/pods.ts";
import { isMaster } from "../nodes/nodes.ts";
import { type Disk, disksOf, type Gauge, headroom } from "./eviction-thresholds.ts";
import { pulledBytes, reclaimableBytes } from "./images.ts";
import { type DiskNeeds, inodesPerByte, osImageBytes, type Range } from "./need.ts";

export interface DiskAssessment {
  mount: Disk["mount"];
  unit: "bytes" | "inodes";
  gauge: Gauge;
  headroom: number;
  /** What image collection could free. Undefined if the images, or the pods that use them, are not known. */
  reclaimable?: Range;
  need: Range;
  fit: "yes" | "after-collection" | "maybe" | "no" | "past-threshold";
  /** Knowing what is reclaimable would decide it. */
  dependsOnReclaim: boolean;
  /** Some other figure of this node was not measured. */
  partial: boolean;
}

const nothing: Range = { low: 0, high: 0 };

/** `pods` are the node's own, or undefined if they were not read. */
export function assessDisks(
  node: Node,
  kubelet: Kubelet,
  pods: readonly Pod[] | undefined,
  needs: DiskNeeds,
  updateStartedAt?: string,
): DiskAssessment[] {
  const { stats, config } = kubelet;
  if (!stats) return [];
  const unused = reclaimableBytes(node, kubelet, pods);
  const knowsUnused = pods !== undefined && Number.isFinite(unused.high);
  const pulled = pods && updateStartedAt ? pulledBytes(node, kubelet, pods, updateStartedAt) : nothing;
  const whole = isMaster(node) ? needs.master : needs.worker;
  const disks = disksOf(stats, config);
  const partial = disks.some((disk) => !disk.bytes || !disk.inodes);

  return disks.flatMap(({ mount, ...gauges }) =>
    (["bytes", "inodes"] as const).flatMap((unit) => {
      const gauge = gauges[unit];
      // Some filesystems have no fixed number of inodes, and report none.
      if (!gauge || (unit === "inodes" && gauge.capacity === 0)) return [];
      const scale = (bytes: number): number => Math.round(unit === "bytes" ? bytes : bytes * inodesPerByte);
      const need = {
        low: scale(shareOf(mount, whole.low, pulled.high)),
        high: scale(shareOf(mount, whole.high, pulled.low)),
      };
      const { low, high } = mount === "nodefs" ? nothing : unused;
      const used = gauge.capacity - gauge.available;
      const freed = { low: Math.min(used, scale(low)), high: Math.min(used, scale(high)) };
      const room = headroom(gauge);
      const fit = fitOf(room, freed, need);
      const reclaimable = knowsUnused || mount === "nodefs" ? freed : undefined;
      const dependsOnReclaim = fit === "maybe" && !reclaimable;
      return { mount, unit, gauge, headroom: room, reclaimable, need, fit, dependsOnReclaim, partial };
    }),
  );
}

function shareOf(mount: Disk["mount"], need: number, pulled: number): number {
  const os = Math.min(need, osImageBytes);
  const images = Math.max(0, need - os - pulled);
  return { shared: os + images, nodefs: os, imagefs: images }[mount];
}

function fitOf(room: number, freed: Range, need: Range): DiskAssessment["fit"] {
  if (room < 0) return "past-threshold";
  if (need.high <= room) return "yes";
  if (need.low > room + freed.high) return "no";
  return need.high > room + freed.low ? "maybe" : "after-collection";
}
