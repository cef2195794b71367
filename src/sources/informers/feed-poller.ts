import type { Feed } from "../../cluster/inputs/monitoring.ts";
import { type Reading, unread } from "../../cluster/reading.ts";
import { feeds } from "../../cluster/snapshot.ts";
import { liveSource } from "../live/live-source.ts";
import { defaultThanosTimeoutMs, Thanos } from "../monitoring/thanos.ts";
import type { Link } from "./link.ts";

const everyMs = 60_000;
/** Drains move Thanos and the routers about, and one lost poll must not clear every alert. */
const keptMs = 5 * 60_000;

const notYet = { reason: "Thanos has not answered yet", remedy: "Wait for the next poll." };
const kubeletsOnly = { reason: "a watch reads disks from the kubelets alone", remedy: "Run without --watch." };

interface Poll {
  reading: Reading<unknown>;
  askedAt: number;
  answeredAt: number;
}

/** Asks Thanos in the background, so that no judgement waits for it. What it says is reported, and never pauses a pool. */
export class FeedPoller {
  readonly #link: Link;
  readonly #polls = new Map<Feed<unknown>, Poll>();

  constructor(link: Link) {
    this.#link = link;
  }

  latest<T>(feed: Feed<T>): Reading<T> {
    // The guard cannot pause on these figures, so they must not make the disk check look watched.
    if (feed.input === feeds.filesystems.input) return unread(feed.input, kubeletsOnly);
    const poll = this.#polls.get(feed) ?? { reading: unread(feed.input, notYet), askedAt: 0, answeredAt: 0 };
    this.#polls.set(feed, poll);
    if (Date.now() - poll.askedAt >= everyMs) void this.#ask(feed, poll);
    // It was read with this feed's schema.
    return poll.reading as Reading<T>;
  }

  async #ask(feed: Feed<unknown>, poll: Poll): Promise<void> {
    poll.askedAt = Date.now();
    // Made anew each time: the token may have been renewed, and the ingress CA rotated.
    const { client, groups, connection } = this.#link;
    const reading = await new Thanos(liveSource(client, groups), groups, connection, defaultThanosTimeoutMs).read(feed);
    if (!reading.shortfall) poll.answeredAt = Date.now();
    if (!reading.shortfall || Date.now() - poll.answeredAt > keptMs) poll.reading = reading;
  }
}
