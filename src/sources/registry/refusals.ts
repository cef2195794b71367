// What a registry's "no" proves.
import * as z from "zod";
import { text } from "../../cluster/fields.ts";
import type { Answer, PullOutcome } from "../../cluster/inputs/payload.ts";
import { messageOf } from "../../util/errors.ts";
import { parseJson } from "../../util/json.ts";
import { excerpt } from "../../util/wording.ts";
import type { Reply } from "../net/http.ts";
import { isTlsTrustError } from "../net/retry.ts";

const errorBody = z.object({ errors: z.array(z.object({ code: z.string(), message: text })).min(1) });

/** An answer other than what was asked for. */
export class RegistryError extends Error {
  readonly outcome: PullOutcome;
  readonly status: number;

  constructor(outcome: PullOutcome, message: string, status = 200) {
    super(message);
    this.outcome = outcome;
    this.status = status;
  }
}

/** A confined request was pointed to another address. */
export class ReferralError extends RegistryError {
  constructor() {
    super("unreachable", "it refers to another address, which was not followed");
  }
}

export function answerOf(error: unknown): Answer {
  const outcome = error instanceof RegistryError ? error.outcome : isTlsTrustError(error) ? "untrusted" : "unreachable";
  return { outcome, detail: excerpt(messageOf(error)) };
}

/**
 * Only the registry's own error body is evidence: a bare status may come from a proxy that nodes never meet.
 * The body may echo what was sent, so `secrets` are cut out of it.
 */
export function refusalIn(reply: Reply & { redirectedTo?: string }, secrets: readonly string[]): RegistryError {
  const { status, body, redirectedTo } = reply;
  const own = redirectedTo ? undefined : errorBody.safeParse(parseJson(body)).data?.errors[0];
  const said = secrets.reduce((clean, secret) => clean.replaceAll(secret, "…"), own ? own.message || own.code : "");
  const detail = `HTTP ${status}${redirectedTo ? ` from ${redirectedTo}` : ""}${said && `, ${excerpt(said, 120)}`}`;
  let outcome: PullOutcome = "unreachable";
  if (status === 429) outcome = "rate-limited";
  else if (own && status === 404) outcome = "missing";
  else if (own && (status === 401 || status === 403)) outcome = "unauthorized";
  return new RegistryError(outcome, detail, status);
}

const maxAsks = 4;

/** A refusal can block the upgrade, so it has to be heard twice running. */
export async function confirmed<T>(ask: () => Promise<T>): Promise<T> {
  let last: RegistryError | undefined;
  for (let asks = 1; ; asks++) {
    try {
      return await ask();
    } catch (error) {
      // The transport has already repeated whatever is not the server's considered answer.
      if (!(error instanceof RegistryError) || error.status === 429 || error.status >= 500) throw error;
      if (error.outcome === last?.outcome) throw error;
      if (asks === maxAsks)
        throw new RegistryError("unreachable", `its answers differ: ${last?.message}, then ${error.message}`);
      last = error;
    }
  }
}
