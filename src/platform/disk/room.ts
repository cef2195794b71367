// Whether an update fits above a node's eviction thresholds.
import type { Kubelet } from "../../cluster/inputs/kubelet.ts";
import type { Node } from "../../cluster/inputs/nodes.ts";
import type { Pod } from "../../cluster/inputs/pods.ts";
import { isMaster } from "../nodes/nodes.ts";
import { type Disk, disksOf, type Gauge, headroom } from "./eviction-thresholds.ts";
import { type DiskNeeds, inodesPerByte, osImageBytes, pulledBytes, type Range, reclaimableBytes } from "./need.ts";

export interface DiskAssessment {
  mount: Disk["mount"];
  unit: "bytes" | "inodes";
  gauge: Gauge;
  headroom: number;
  /** Undefined if it is not known which images are in use. */
  reclaimable?: number;
  need: Range;
  fit: "yes" | "after-collection" | "maybe" | "no" | "over-line";
  /** Knowing what is reclaimable would decide it. */
  dependsOnReclaim: boolean;
  /** Some other figure of this node was not measured. */
  partial: boolean;
}

/** `pods` are the node's own, or undefined if they were not read. */
export function assessDisks(
  node: Node,
  { stats, config }: Kubelet,
  pods: readonly Pod[] | undefined,
  needs: DiskNeeds,
  updateStartedAt?: string,
): DiskAssessment[] {
  if (!stats) return [];
  const imageStore = stats.node.runtime.imageFs.usedBytes;
  const knowsUse =
    pods !== undefined && imageStore !== undefined && (node.status.images.length > 0 || imageStore === 0);
  const reclaimable = knowsUse ? reclaimableBytes(node, pods, imageStore) : undefined;
  const pulled = pods && updateStartedAt ? pulledBytes(node, pods, updateStartedAt) : 0;
  const whole = isMaster(node) ? needs.master : needs.worker;
  const disks = disksOf(stats, config);
  const partial = disks.some((disk) => !disk.bytes || !disk.inodes);

  return disks.flatMap(({ mount, ...gauges }) =>
    (["bytes", "inodes"] as const).flatMap((unit) => {
      const gauge = gauges[unit];
      // Some filesystems have no fixed number of inodes, and report none.
      if (!gauge || (unit === "inodes" && gauge.capacity === 0)) return [];
      const scale = (bytes: number): number => Math.round(unit === "bytes" ? bytes : bytes * inodesPerByte);
      const need = { low: scale(shareOf(mount, whole.low, pulled)), high: scale(shareOf(mount, whole.high, pulled)) };
      const freed = mount === "nodefs" ? 0 : reclaimable;
      const [least, most] = [scale(freed ?? 0), scale(freed ?? imageStore ?? Number.POSITIVE_INFINITY)];
      const room = headroom(gauge);
      const fit = fitOf(room, least, most, need);
      const dependsOnReclaim = fit === "maybe" && freed === undefined;
      const known = freed === undefined ? undefined : least;
      return { mount, unit, gauge, headroom: room, reclaimable: known, need, fit, dependsOnReclaim, partial };
    }),
  );
}

function shareOf(mount: Disk["mount"], need: number, pulled: number): number {
  const os = Math.min(need, osImageBytes);
  const images = Math.max(0, need - os - pulled);
  return { shared: os + images, nodefs: os, imagefs: images }[mount];
}

function fitOf(room: number, leastFreed: number, mostFreed: number, need: Range): DiskAssessment["fit"] {
  if (room < 0) return "over-line";
  if (need.high <= room) return "yes";
  if (need.low > room + mostFreed) return "no";
  return need.high > room + leastFreed ? "maybe" : "after-collection";
}
