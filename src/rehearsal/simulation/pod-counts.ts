// Where the pods of one selector are, by node and by topology domain.
import { cached } from "../../util/collections.ts";
import type { SimNode } from "./cluster-state.ts";
import { type Topology, tally } from "./topology.ts";

/** Pods on fewer nodes than this are counted anew each time, which is cheaper than keeping their counts. */
const worthKeeping = 16;

interface Kept {
  domains: Map<number, number>;
  /** By node index: what it has added to its domain. */
  added: number[];
  /** How many changes of pods, and of nodes, it holds. */
  seen: { pods: number; nodes: number };
}

export class PodCounts {
  readonly byHost = new Map<SimNode, number>();
  /** Goes up with every change. */
  version = 0;
  /** A selector may match thousands of pods, so its counts are kept, and catch up on the changes when asked for. */
  #history?: { changes: SimNode[]; kept: Map<Topology, Kept> };

  add(host: SimNode, change: number): void {
    tally(this.byHost, host, change);
    this.version++;
    this.#history?.changes.push(host);
  }

  /** Of the nodes that count. It holds only until the next change. */
  byDomain(topology: Topology): ReadonlyMap<number, number> {
    if (this.byHost.size >= worthKeeping) return this.#keptFor(topology);
    const domains = new Map<number, number>();
    for (const [host, amount] of this.byHost)
      if (topology.counts(host)) tally(domains, topology.domainOf(host), amount);
    return domains;
  }

  #keptFor(topology: Topology): Map<number, number> {
    this.#history ??= { changes: [], kept: new Map() };
    const { changes, kept } = this.#history;
    const now = { pods: changes.length, nodes: topology.changes.length };
    const last = kept.get(topology);
    if (last && now.pods - last.seen.pods + now.nodes - last.seen.nodes > this.byHost.size) kept.delete(topology);
    const own = cached(kept, topology, () => {
      const fresh: Kept = { domains: new Map(), added: [], seen: now };
      for (const host of this.byHost.keys()) this.#recount(fresh, topology, host);
      return fresh;
    });
    for (const host of changes.slice(own.seen.pods)) this.#recount(own, topology, host);
    for (const host of topology.changes.slice(own.seen.nodes)) this.#recount(own, topology, host);
    own.seen = now;
    return own.domains;
  }

  #recount({ domains, added }: Kept, topology: Topology, host: SimNode): void {
    const amount = topology.counts(host) ? (this.byHost.get(host) ?? 0) : 0;
    const change = amount - (added[host.node.index] ?? 0);
    if (change === 0) return;
    added[host.node.index] = amount;
    tally(domains, topology.domainOf(host), change);
  }
}
