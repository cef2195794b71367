// Slows down for a server that limits its rate, and for no other.
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { Reply } from "./http.ts";

/** Quay ships with 50 requests a second for each client address. This is 40. */
const leastGapMs = 25;
const mostGapMs = 500;
/** Quay refuses manifests until a whole burst of blobs has drained. */
const restMs = 1000;
const recovery = 0.95;

/** One server's requests. After a 429 they all rest and then take turns, since retries in step are refused again. */
export class Pace {
  readonly #queue = pLimit(1);
  #gapMs = 0;
  #nextAt = 0;
  #slowdowns = 0;

  async run<R extends Reply<unknown>>(request: () => Promise<R>): Promise<R> {
    if (this.#gapMs > 0) await this.#queue(() => this.#turn());
    const slowdowns = this.#slowdowns;
    const reply = await request();
    // Those that left before the last slowdown say nothing of the present pace.
    if (slowdowns !== this.#slowdowns) return reply;
    if (reply.status === 429) {
      this.#slowdowns++;
      this.#gapMs = Math.min(mostGapMs, this.#gapMs * 2 || leastGapMs);
      this.#nextAt = performance.now() + restMs;
    } else if (this.#gapMs > 0) {
      this.#gapMs = Math.max(leastGapMs, this.#gapMs * recovery);
    }
    return reply;
  }

  async #turn(): Promise<void> {
    while (performance.now() < this.#nextAt) await sleep(Math.ceil(this.#nextAt - performance.now()));
    this.#nextAt = performance.now() + this.#gapMs;
  }
}
