// In which hops of a route the workers are updated. They sit out as many as the kubelet skew allows.
import type { Node } from "../../cluster/inputs/nodes.ts";
import { allowedKubeletLag, behaves, kubernetesMinor, kubernetesOf, minorOf } from "./versions.ts";

export interface RebootHop {
  from: string;
  to: string;
  /** What must be done before it reboots the workers, so they cannot be paused until then. */
  needsUnpausedBefore: boolean;
  /** It is not safe with a paused pool. */
  forbidsPause: boolean;
}

/** The y of the oldest Kubernetes 1.y that a kubelet may run under this release. */
function oldestKubeletFor(version: string, hosted: boolean): number {
  const release = minorOf(version);
  if (!release) return Number.NaN;
  const nodePoolLag = behaves(version, "nodePoolsLagByThree") ? 3 : 2;
  return kubernetesMinor(release) - (hosted ? nodePoolLag : allowedKubeletLag(release));
}

/** A node that does not say counts as current. */
export function kubeletMinorOf({ status }: Node): number {
  return minorOf(status.nodeInfo.kubeletVersion)?.minor ?? Number.POSITIVE_INFINITY;
}

/** Whether workers at Kubernetes 1.`kubelet` must be updated before this hop starts. */
export function mustCatchUp(kubelet: number, hop: RebootHop, hosted: boolean): boolean {
  return hop.needsUnpausedBefore || hop.forbidsPause || kubelet < oldestKubeletFor(hop.to, hosted);
}

/** True for a hop in which, or right after which, they reboot. `kubelet` is where the oldest of them starts. */
export function workerReboots(hops: readonly RebootHop[], kubelet: number, hosted: boolean): boolean[] {
  let at = kubelet;
  return hops.map((hop, index) => {
    const next = hops[index + 1];
    const reboots = !next || hop.forbidsPause || mustCatchUp(at, next, hosted);
    if (reboots) at = kubernetesOf(hop.to);
    return reboots;
  });
}
