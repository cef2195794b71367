import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

/** The background work of one stand-in. Once it is stopped, every wait in that work throws. */
export class Lifetime {
  private readonly controller = new AbortController();
  private readonly tasks = new Set<Promise<void>>();
  private readonly failures: unknown[] = [];
  readonly signal = this.controller.signal;

  constructor() {
    setMaxListeners(0, this.signal);
  }

  sleep(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.signal });
  }

  async until(predicate: () => unknown): Promise<void> {
    while (!predicate()) await this.sleep(25);
  }

  /** Tries until it works, since the API server may be restarting or another writer may have come first. */
  async insist<T>(attempt: () => Promise<T>): Promise<T> {
    for (;;) {
      this.signal.throwIfAborted();
      try {
        return await attempt();
      } catch (error) {
        if (error instanceof TypeError) throw error;
        await this.sleep(100);
      }
    }
  }

  spawn(work: () => Promise<void>): void {
    const task = work()
      .catch((error) => {
        if (this.signal.aborted) return;
        console.error(`lab: a stand-in failed: ${error}`);
        this.failures.push(error);
      })
      .finally(() => this.tasks.delete(task));
    this.tasks.add(task);
  }

  /** Calls `reconcile` again and again. It should read the view, and write only what differs. */
  repeat(reconcile: () => Promise<unknown>): void {
    this.spawn(async () => {
      for (;;) {
        await this.insist(reconcile);
        await this.sleep(40);
      }
    });
  }

  readonly stop = async (): Promise<void> => {
    this.controller.abort();
    // A task may be waiting on a hook or a dead server. It writes nothing more when it wakes.
    await Promise.race([Promise.all(this.tasks), sleep(2000, undefined, { ref: false })]);
    if (this.failures.length > 0) throw this.failures[0];
  };
}
