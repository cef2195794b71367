// Compressing a long list costs the API server about as much as reading it. That pays on a slow link only.

/** For a new connection and its first reply, which is three round trips. */
const nearMs = 80;
const fastBytesPerMs = 50_000;
/** For a server that pauses now and then. */
const slackMs = 200;

export class LinkGauge {
  #isNear = false;
  #creditMs = slackMs;

  /** Once it has been slow, it stays so. */
  get isFast(): boolean {
    return this.#isNear && this.#creditMs >= 0;
  }

  noteFirstReply(ms: number): void {
    this.#isNear = ms < nearMs;
  }

  /** An uncompressed page may be just what misses its deadline. */
  noteFailure(): void {
    this.#creditMs = -1;
  }

  /** `waitedMs` leaves out the time in which this process was too busy to take more. */
  noteUncompressed(bytes: number, waitedMs: number): void {
    if (this.isFast) this.#creditMs += bytes / fastBytesPerMs - waitedMs;
  }
}
