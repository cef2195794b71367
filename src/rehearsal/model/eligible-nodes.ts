import type { Node } from "../../cluster/inputs/nodes.ts";
import type { PodSpec } from "../../cluster/inputs/pod-spec.ts";
import {
  cordonTaint,
  matchesNodeAffinity,
  reachesVolume,
  type Taint,
  tolerates,
  type VolumeTie,
  waitingTaint,
} from "../../platform/nodes/node-fit.ts";
import type { NodePool } from "../../platform/nodes/node-pools.ts";
import type { Rejection } from "./reasons.ts";

export interface ModelNode {
  index: number;
  name: string;
  object: Node;
  /** By the model's resource indexes. */
  allocatable: number[];
  /** Those that will outlast the node's update. */
  taints: Taint[];
  attachLimits: ReadonlyMap<string, number>;
  /** `out` is cordoned or unhealthy for a reason of its own. A `future` node joins when its predecessor's turn comes. */
  start: "serving" | "draining" | "rebooting" | "out" | "future";
  /** On a hosted cluster. */
  nodePool?: NodePool;
  /** The node that takes its place, if it is destroyed rather than rebooted. */
  successor?: ModelNode;
}

/** Pods with the same `selection` select the same nodes, and those with the same `tolerance` bear the same taints. */
export interface Signature {
  selection: number;
  tolerance: number;
}

/** The nodes that a pod's own rules allow, whatever runs on them. Pods with the same rules share one. */
export class EligibleNodes {
  /** The pod names its node, and no scheduler is asked. */
  readonly pinned: boolean;
  readonly toleratesCordon: boolean;
  readonly prefersUpdated: boolean;
  readonly signature: Signature;
  readonly #all: readonly ModelNode[];
  readonly #spec: PodSpec;
  readonly #pinnedTo: string;
  readonly #ties: readonly VolumeTie[];
  // Worked out on first use: each DaemonSet pod has rules of its own, and is never placed.
  #rejections?: readonly (Rejection | undefined)[];
  #nodes?: readonly ModelNode[];

  constructor(
    all: readonly ModelNode[],
    spec: PodSpec,
    pinnedTo: string,
    ties: readonly VolumeTie[],
    signature: Signature = { selection: -1, tolerance: -1 },
  ) {
    this.signature = signature;
    this.pinned = pinnedTo !== "";
    this.toleratesCordon = this.pinned || tolerates(spec.tolerations, cordonTaint);
    this.prefersUpdated = !tolerates(spec.tolerations, waitingTaint);
    this.#all = all;
    this.#spec = spec;
    this.#pinnedTo = pinnedTo;
    this.#ties = ties;
  }

  /** By node index: why not, or undefined. */
  get rejections(): readonly (Rejection | undefined)[] {
    this.#rejections ??= this.#all.map((node) => this.#rejectionBy(node));
    return this.#rejections;
  }

  get nodes(): readonly ModelNode[] {
    this.#nodes ??= this.#all.filter(({ index }) => this.rejections[index] === undefined);
    return this.#nodes;
  }

  /** It meets the node selector and affinity, which is what makes a node count for a spread. */
  selects({ object }: ModelNode): boolean {
    const { nodeSelector, affinity } = this.#spec;
    const required = affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution;
    return matchesNodeAffinity(object, nodeSelector, required?.nodeSelectorTerms);
  }

  #rejectionBy(node: ModelNode): Rejection | undefined {
    if (this.pinned) return node.name === this.#pinnedTo && this.selects(node) ? undefined : { kind: "node-name" };
    const taint = node.taints.find(
      (candidate) => candidate.effect !== "PreferNoSchedule" && !tolerates(this.#spec.tolerations, candidate),
    );
    if (taint) return { kind: "taint", name: taint.key };
    if (!this.selects(node)) return { kind: "node-affinity" };
    return this.#ties.every((tie) => reachesVolume(node.object, tie)) ? undefined : { kind: "volume-affinity" };
  }
}
