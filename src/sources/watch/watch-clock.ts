// The cluster's time, for a watch. A wrong one would make a node that is rebooting look overdue, and pause its pool.
import type { Node } from "../../cluster/nodes.ts";
import { clusterTime } from "../live/clock.ts";

/** The Date header has whole seconds, and holding times must not jitter with it. */
const slackMs = 10_000;

export class WatchClock {
  readonly #local: () => number;
  #nodes: readonly Node[] = [];
  /** Each is ahead of this machine's clock by this much. */
  #offsets = { server: 0, fallback: 0, chosen: 0 };

  constructor(local: () => number = Date.now) {
    this.#local = local;
  }

  now(): number {
    return this.#local() + this.#offsets.chosen;
  }

  hearServer(date: string | undefined): void {
    const offset = Date.parse(date ?? "") - this.#local();
    if (!Number.isNaN(offset)) this.#offsets.server = offset;
    this.#choose();
  }

  hearNodes(nodes: readonly Node[]): void {
    this.#nodes = nodes;
    this.#choose();
  }

  #choose(): void {
    const [offsets, local] = [this.#offsets, this.#local()];
    const clocks = { server: local + offsets.server, local: local + offsets.fallback };
    const { time, doubt } = clusterTime(clocks, this.#nodes);
    // Heartbeats come minutes apart, so a time that was taken from them has to run on by itself.
    if (doubt) offsets.fallback = time - local;
    if (Math.abs(time - local - offsets.chosen) > slackMs) offsets.chosen = time - local;
  }
}
