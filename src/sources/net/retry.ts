import { setTimeout as sleep } from "node:timers/promises";
import { codeOf } from "../../util/errors.ts";
import { DeadlineError, type Reply } from "./http.ts";

const maxAttempts = 4;
const firstDelayMs = 200;
const maxDelayMs = 30_000;

export function isTlsTrustError(error: unknown): boolean {
  return /CERT|UNABLE_TO_VERIFY|SELF_SIGNED|UNABLE_TO_GET_ISSUER/.test(codeOf(error));
}

function attemptsFor(error: unknown): number {
  if (isTlsTrustError(error) || /^(ENOTFOUND|EPROTO|ERR_SSL|ERR_OSSL|ERR_INVALID)/.test(codeOf(error))) return 1;
  // Each stall costs a whole deadline.
  return error instanceof DeadlineError ? 2 : maxAttempts;
}

function retryAfterMs({ headers }: Reply<unknown>): number {
  const value = headers["retry-after"] ?? "";
  return (/^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now()) || 0;
}

/** Repeats a read after a 429, a 5xx, a reset or a stall. The last reply or error is the caller's. */
export async function withRetries<R extends Reply<unknown>>(attempt: () => Promise<R>): Promise<R> {
  for (let attempts = 1; ; attempts++) {
    let delayMs = firstDelayMs * 2 ** (attempts - 1);
    try {
      const reply = await attempt();
      if ((reply.status !== 429 && reply.status < 500) || attempts >= maxAttempts) return reply;
      delayMs = Math.max(delayMs, retryAfterMs(reply));
      if (delayMs > maxDelayMs) return reply;
    } catch (error) {
      if (attempts >= attemptsFor(error)) throw error;
    }
    await sleep(delayMs);
  }
}
