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

export interface Site {
  index: number;
  name: string;
  node: Node;
  /** By the scene's resource indexes. */
  allocatable: number[];
  /** Those that will outlast the node's update. */
  taints: Taint[];
  attachLimits: ReadonlyMap<string, number>;
  /** `out` is cordoned or unhealthy for a reason of its own. */
  start: "serving" | "draining" | "rebooting" | "out";
}

/** The nodes that a pod's own rules allow, whatever runs on them. Pods with the same rules share one. */
export class Reach {
  /** The pod names its node, and no scheduler is asked. */
  readonly pinned: boolean;
  readonly toleratesCordon: boolean;
  readonly #all: readonly Site[];
  readonly #spec: PodSpec;
  readonly #pinnedTo: string;
  readonly #ties: readonly VolumeTie[];
  // Worked out on first use: each DaemonSet pod has rules of its own, and is never placed.
  #objections?: readonly (string | undefined)[];
  #sites?: readonly Site[];

  constructor(all: readonly Site[], spec: PodSpec, pinnedTo: string, ties: readonly VolumeTie[]) {
    this.pinned = pinnedTo !== "";
    this.toleratesCordon = this.pinned || tolerates(spec.tolerations, cordonTaint);
    this.#all = all;
    this.#spec = spec;
    this.#pinnedTo = pinnedTo;
    this.#ties = ties;
  }

  /** By site index: why not, or undefined. */
  get objections(): readonly (string | undefined)[] {
    this.#objections ??= this.#all.map((site) => this.#objectionTo(site));
    return this.#objections;
  }

  get sites(): readonly Site[] {
    this.#sites ??= this.#all.filter(({ index }) => this.objections[index] === undefined);
    return this.#sites;
  }

  /** It meets the node selector and affinity, which is what makes a node count for a spread. */
  selects({ node }: Site): boolean {
    const { nodeSelector, affinity } = this.#spec;
    return matchesNodeAffinity(
      node,
      nodeSelector,
      affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms,
    );
  }

  #objectionTo(site: Site): string | undefined {
    if (this.pinned)
      return site.name === this.#pinnedTo && this.selects(site) ? undefined : "is not the node that it names";
    const taint = site.taints.find(
      (candidate) => candidate.effect !== "PreferNoSchedule" && !tolerates(this.#spec.tolerations, candidate),
    );
    if (taint) return `has the taint ${taint.key}`;
    if (!this.selects(site)) return "does not match its node selector or affinity";
    return this.#ties.every((tie) => reachesVolume(site.node, tie)) ? undefined : "cannot reach its volume";
  }
}
