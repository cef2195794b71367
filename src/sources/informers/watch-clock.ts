// The cluster's time, for a watch. A wrong one would make a node that is rebooting look overdue, and pause its pool.
import type { Node } from "../../cluster/inputs/nodes.ts";
import { clusterTime } from "../live/clock.ts";

/** The Date header has whole seconds, and holding times must not jitter with it. */
const slackMs = 10_000;

/**
 * Either the server's clock or this machine's. The choice stands until one of them is set anew: heartbeats grow old
 * in every outage, and a clock that followed them back and forth would skip holding times.
 */
export class WatchClock {
  readonly #local: () => number;
  #serverAheadMs = 0;
  #nodes?: readonly Node[];
  #trustsServer = true;

  constructor(local: () => number = Date.now) {
    this.#local = local;
  }

  now(): number {
    return this.#local() + (this.#trustsServer ? this.#serverAheadMs : 0);
  }

  hearServer(date: string | undefined): void {
    const aheadMs = Date.parse(date ?? "") - this.#local();
    if (!(Math.abs(aheadMs - this.#serverAheadMs) > slackMs)) return;
    this.#serverAheadMs = aheadMs;
    this.#choose();
  }

  hearNodes(nodes: readonly Node[]): void {
    const isFirst = !this.#nodes;
    this.#nodes = nodes;
    if (isFirst) this.#choose();
  }

  #choose(): void {
    const local = this.#local();
    this.#trustsServer = clusterTime({ server: local + this.#serverAheadMs, local }, this.#nodes ?? []).time !== local;
  }
}
