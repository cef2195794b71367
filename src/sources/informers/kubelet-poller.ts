import type { Kubelet } from "../../cluster/inputs/kubelet.ts";
import type { Node } from "../../cluster/inputs/nodes.ts";
import { nameOf } from "../../cluster/meta.ts";
import { liveSource } from "../live/live-source.ts";
import type { Link } from "./link.ts";

const usualMs = 180_000;

interface Poll {
  kubelet: Kubelet;
  answeredAt: number;
  askedAt: number;
  isAsking: boolean;
}

/** Stats cannot be watched. They are asked for often on the nodes whose turn is near, and seldom elsewhere. */
export class KubeletPoller {
  version = 0;
  readonly #link: Link;
  readonly #soonMs: number;
  readonly #polls = new Map<string, Poll>();

  constructor(link: Link, soonMs: number) {
    this.#link = link;
    this.#soonMs = soonMs;
  }

  latest(node: Node): Kubelet {
    const shortfall = { reason: "its kubelet has not answered yet", remedy: "Wait for the next poll." };
    return this.#polls.get(nameOf(node))?.kubelet ?? { node: nameOf(node), shortfall };
  }

  /** Asks those that are due. */
  async poll(nodes: readonly Node[], soon: ReadonlySet<string>): Promise<void> {
    const names = new Set(nodes.map(nameOf));
    for (const name of this.#polls.keys()) if (!names.has(name)) this.#polls.delete(name);
    await Promise.all(nodes.map((node) => this.#pollIfDue(node, soon.has(nameOf(node)) ? this.#soonMs : usualMs)));
  }

  async #pollIfDue(node: Node, everyMs: number): Promise<void> {
    const poll = this.#polls.get(nameOf(node)) ?? {
      kubelet: this.latest(node),
      answeredAt: 0,
      askedAt: 0,
      isAsking: false,
    };
    this.#polls.set(nameOf(node), poll);
    const retryMs = poll.answeredAt < poll.askedAt ? Math.min(everyMs, 30_000) : everyMs;
    if (poll.isAsking || Date.now() - poll.askedAt < retryMs) return;
    Object.assign(poll, { isAsking: true, askedAt: Date.now() });
    const kubelet = await liveSource(this.#link.client, this.#link.groups).readKubelet(node);
    if (!kubelet.shortfall) poll.answeredAt = Date.now();
    // One lost poll does not make figures unknown that are still recent.
    if (!kubelet.shortfall || Date.now() - poll.answeredAt > 2 * everyMs) poll.kubelet = kubelet;
    poll.isAsking = false;
    this.version++;
  }
}
