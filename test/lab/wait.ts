import { setTimeout as sleep } from "node:timers/promises";

type Falsy = false | null | undefined | 0 | "";
export type Predicate<T> = () => T | Falsy | Promise<T | Falsy>;

export interface WaitOptions {
  timeoutMs?: number;
  /** Throws when waiting has become pointless, such as when the server has died. */
  abortIf?: () => void;
}

/** Polls until the predicate gives something truthy, and returns that. A predicate that throws means "not yet". */
export async function waitFor<T>(description: string, predicate: Predicate<T>, options: WaitOptions = {}): Promise<T> {
  const { timeoutMs = 60_000, abortIf } = options;
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    abortIf?.();
    let detail = "";
    try {
      const value = await predicate();
      if (value) return value;
    } catch (error) {
      detail = `: ${(error as Error).message}`;
    }
    if (Date.now() > deadline) throw new Error(`Waited ${timeoutMs / 1000} s in vain for ${description}${detail}`);
    await sleep(100);
  }
}
