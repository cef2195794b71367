// Where the pods of one selector are, by node and by topology domain.
import type { SimNode } from "./cluster-state.ts";

/** A count of zero leaves the map, whose keys are then what is present. */
export function tally<Key>(counts: Map<Key, number>, key: Key, change: number): void {
  const total = (counts.get(key) ?? 0) + change;
  if (total === 0) counts.delete(key);
  else counts.set(key, total);
}

export function domainOf(host: SimNode, topologyKey: string): string | undefined {
  return host.node.object.metadata.labels[topologyKey];
}

/** Which nodes count. Rules with the same `key` and `version` are for one topology key, and agree on every node. */
export interface NodeRule {
  key: string;
  version: number;
  counts(host: SimNode): boolean;
}

const everyNode: NodeRule = { key: "", version: 0, counts: () => true };

/** Pods on fewer nodes than this are counted anew each time, which is cheaper than keeping their counts. */
const worthKeeping = 16;

interface Kept {
  domains: Map<string, number>;
  version: number;
  /** How many of the changes it holds. */
  seen: number;
}

export class PodCounts {
  readonly byHost = new Map<SimNode, number>();
  /** Goes up with every change. */
  version = 0;
  /** A selector may match thousands of pods, so its counts are kept, and catch up on the changes when asked for. */
  #history?: { changes: [SimNode, number][]; kept: Map<string, Kept> };

  add(host: SimNode, change: number): void {
    tally(this.byHost, host, change);
    this.version++;
    this.#history?.changes.push([host, change]);
  }

  /** By the value of a node label. Nodes without it are in no domain. It holds only until the next change. */
  byDomain(topologyKey: string, rule = everyNode): ReadonlyMap<string, number> {
    const count = (domains: Map<string, number>, pods: Iterable<[SimNode, number]>): Map<string, number> => {
      for (const [host, amount] of pods) {
        const domain = domainOf(host, topologyKey);
        if (domain !== undefined && rule.counts(host)) tally(domains, domain, amount);
      }
      return domains;
    };
    if (this.byHost.size < worthKeeping) return count(new Map(), this.byHost);
    this.#history ??= { changes: [], kept: new Map() };
    const { changes, kept } = this.#history;
    const key = rule.key || topologyKey;
    const last = kept.get(key);
    const domains =
      last?.version === rule.version && changes.length - last.seen < this.byHost.size
        ? count(last.domains, changes.slice(last.seen))
        : count(new Map(), this.byHost);
    kept.set(key, { domains, version: rule.version, seen: changes.length });
    return domains;
  }
}
