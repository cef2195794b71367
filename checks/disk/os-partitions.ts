// The two filesystems that an OS update needs and that the kubelet does not see.

import type { Filesystem } from "../../src/cluster/inputs/metrics.ts";
import type { Node } from "../../src/cluster/inputs/nodes.ts";
import { nameOf } from "../../src/cluster/meta.ts";
import { ref } from "../../src/engine/check.ts";
import { manual } from "../../src/engine/fixes.ts";
import { kubeletRoot, mountOf } from "../../src/platform/disk/exported-disks.ts";
import { osImageBytes } from "../../src/platform/disk/need.ts";
import { oc } from "../../src/platform/oc.ts";
import { size } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";

/** Two sets of kernel and initramfs fit the stock 384 MiB partition, so one takes no more than half of it. */
const largestKernelBytes = 192 * 2 ** 20;
/** ostree's `min-free-space-percent`. */
const ostreeReserve = 0.03;

/** Whether Prometheus has fresh figures for the node, and for whichever of the two it has. */
export function areOsPartitionsMeasured(filesystems: readonly Filesystem[]): boolean {
  const own = filesystems.filter(({ mountpoint }) => mountpoint === "/boot" || mountpoint === "/sysroot");
  const paths = own.length > 0 ? own.map(({ mountpoint }) => mountpoint) : [kubeletRoot];
  return paths.every((path) => mountOf(filesystems, path));
}

export function tightBoot(node: Node, filesystems: readonly Filesystem[]): Found | undefined {
  const boot = mountOf(filesystems, "/boot");
  if (boot?.mountpoint !== "/boot") return undefined;
  // Root writes the kernel, and may use the blocks that are reserved for it.
  const free = boot.freeBytes ?? boot.availableBytes;
  const need = Math.min(boot.capacityBytes - free, largestKernelBytes);
  if (free >= need) return undefined;
  return {
    code: "disk/boot-tight",
    severity: "warning",
    objects: [ref("Node", node)],
    message: `/boot on ${nameOf(node)} has ${size(free)} free, and a second kernel may take ${size(need)}. The update may fail at shutdown, and the node would boot its old OS.`,
    remedy: [
      manual(
        "Drop the rollback deployment, and look at what else is there",
        oc`debug node/${nameOf(node)} -- chroot /host sh -c ${"rpm-ostree cleanup -r; du -sh /boot/*"}`,
      ),
    ],
    evidence: { mount: "/boot", capacity: boot.capacityBytes, available: free, need },
  };
}

export function fullSysroot(node: Node, filesystems: readonly Filesystem[], capped: boolean): Found | undefined {
  const sysroot = mountOf(filesystems, "/sysroot");
  if (sysroot?.mountpoint !== "/sysroot") return undefined;
  // On the kubelet's own disk the eviction threshold comes first, and has been judged.
  if (sysroot.device !== "" && sysroot.device === mountOf(filesystems, kubeletRoot)?.device) return undefined;
  const { capacityBytes: capacity, availableBytes: available } = sysroot;
  const headroom = available - Math.floor(capacity * ostreeReserve);
  if (headroom >= osImageBytes) return undefined;
  return {
    code: "disk/sysroot-full",
    severity: capped ? "warning" : "blocker",
    objects: [ref("Node", node)],
    message: `/sysroot on ${nameOf(node)} has ${size(Math.max(0, headroom))} above the 3% that ostree keeps free, and the new OS needs about ${size(osImageBytes)}. It could not be staged, and the node would degrade.`,
    remedy: [
      manual(
        "Grow the root partition, or drop old deployments",
        oc`debug node/${nameOf(node)} -- chroot /host rpm-ostree cleanup -r -b -m`,
      ),
    ],
    evidence: { mount: "/sysroot", capacity, available, headroom, need: osImageBytes },
  };
}
