import type { Node } from "../../cluster/inputs/nodes.ts";
import type { PodSpec } from "../../cluster/inputs/pod-spec.ts";
import {
  cordonTaint,
  matchesNodeAffinity,
  reachesVolume,
  type Taint,
  tolerates,
  type VolumeTie,
} from "../../platform/nodes/node-fit.ts";

export interface ModelNode {
  index: number;
  name: string;
  object: Node;
  /** By the scene's resource indexes. */
  allocatable: number[];
  /** Those that will outlast the node's update. */
  taints: Taint[];
  attachLimits: ReadonlyMap<string, number>;
  /** `out` is cordoned or unhealthy for a reason of its own. */
  start: "serving" | "draining" | "rebooting" | "out";
}

/** The nodes that a pod's own rules allow, whatever runs on them. Pods with the same rules share one. */
export class EligibleNodes {
  /** The pod names its node, and no scheduler is asked. */
  readonly pinned: boolean;
  readonly toleratesCordon: boolean;
  readonly #all: readonly ModelNode[];
  readonly #spec: PodSpec;
  readonly #pinnedTo: string;
  readonly #ties: readonly VolumeTie[];
  // Worked out on first use: each DaemonSet pod has rules of its own, and is never placed.
  #rejections?: readonly (string | undefined)[];
  #nodes?: readonly ModelNode[];

  constructor(all: readonly ModelNode[], spec: PodSpec, pinnedTo: string, ties: readonly VolumeTie[]) {
    this.pinned = pinnedTo !== "";
    this.toleratesCordon = this.pinned || tolerates(spec.tolerations, cordonTaint);
    this.#all = all;
    this.#spec = spec;
    this.#pinnedTo = pinnedTo;
    this.#ties = ties;
  }

  /** By site index: why not, or undefined. */
  get rejections(): readonly (string | undefined)[] {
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
    return matchesNodeAffinity(
      object,
      nodeSelector,
      affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms,
    );
  }

  #rejectionBy(node: ModelNode): string | undefined {
    if (this.pinned)
      return node.name === this.#pinnedTo && this.selects(node) ? undefined : "is not the node that it names";
    const taint = node.taints.find(
      (candidate) => candidate.effect !== "PreferNoSchedule" && !tolerates(this.#spec.tolerations, candidate),
    );
    if (taint) return `has the taint ${taint.key}`;
    if (!this.selects(node)) return "does not match its node selector or affinity";
    return this.#ties.every((tie) => reachesVolume(node.object, tie)) ? undefined : "cannot reach its volume";
  }
}
