// The domains of one topology key, numbered, and the nodes that count in them.
import { cached } from "../../util/collections.ts";
import type { SimNode } from "./cluster-state.ts";

/** Which nodes count. Rules with the same `key` are for one topology key, and agree on every node. */
export interface NodeRule {
  key: string;
  /** Otherwise it changes its mind only when a node joins or goes. */
  heedsTaints: boolean;
  counts(host: SimNode): boolean;
}

/** Of a node that lacks the label. */
export const noDomain = -1;

/** A count of zero leaves the map, whose keys are then what is present. */
export function tally<Key>(counts: Map<Key, number>, key: Key, change: number): void {
  const total = (counts.get(key) ?? 0) + change;
  if (total === 0) counts.delete(key);
  else counts.set(key, total);
}

/** By node index. */
export function domainsOf(hosts: readonly SimNode[], topologyKey: string): Int32Array {
  const numbers = new Map<string, number>();
  return Int32Array.from(hosts, ({ node }) => {
    const value = node.object.metadata.labels[topologyKey];
    return value === undefined ? noDomain : cached(numbers, value, () => numbers.size);
  });
}

export class Topology {
  /** Each node that began or ceased to count, in order. */
  readonly changes: SimNode[] = [];
  readonly #domains: Int32Array;
  readonly #rule: Pick<NodeRule, "counts">;
  readonly #counted: Uint8Array;
  readonly #sizes = new Map<number, number>();
  #seen = 0;

  constructor(hosts: readonly SimNode[], domains: Int32Array, rule: Pick<NodeRule, "counts">) {
    this.#domains = domains;
    this.#rule = rule;
    this.#counted = new Uint8Array(hosts.length);
    for (const host of hosts) this.#judge(host);
    this.changes.length = 0;
  }

  /** How many domains have a node that counts. */
  get size(): number {
    return this.#sizes.size;
  }

  domainOf({ node }: SimNode): number {
    return this.#domains[node.index] ?? noDomain;
  }

  counts({ node }: SimNode): boolean {
    return this.#counted[node.index] === 1;
  }

  /** `changed` is always the same list, which only grows. */
  catchUp(changed: readonly SimNode[]): this {
    while (this.#seen < changed.length) this.#judge(changed[this.#seen++] as SimNode);
    return this;
  }

  #judge(host: SimNode): void {
    const counts = this.domainOf(host) !== noDomain && this.#rule.counts(host);
    if (counts === this.counts(host)) return;
    this.#counted[host.node.index] = Number(counts);
    tally(this.#sizes, this.domainOf(host), counts ? 1 : -1);
    this.changes.push(host);
  }
}
