// Posts messages in order, beside whatever else is going on. The URL is a credential: no part of it is ever told.
import type { Agent } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { proxyFor, proxyFromEnvironment } from "../platform/release/proxy.ts";
import { agentFor } from "../sources/net/agents.ts";
import { DeadlineError, send } from "../sources/net/http.ts";
import { withRetries } from "../sources/net/retry.ts";
import { codeOf, UserError } from "../util/errors.ts";
import { count } from "../util/wording.ts";
import type { Message } from "./message.ts";

const timeoutMs = 10_000;
/** How long the process stays, once its work is done, for what is still on its way. */
const lingerMs = 5000;
const mostWaiting = 100;

export class Webhook {
  readonly #url: URL;
  readonly #agent: Agent;
  readonly #warn: (line: string) => void;
  readonly #waiting: Message[] = [];
  #posting?: Promise<void>;
  #undelivered = 0;
  #lastFault?: string;

  constructor(address: string, warn: (line: string) => void) {
    const url = URL.canParse(address) ? new URL(address) : undefined;
    if (url?.protocol !== "https:" && url?.protocol !== "http:")
      throw new UserError("--notify or UPGRADE_PREFLIGHT_NOTIFY is not an http(s) URL. Give the webhook's whole URL.");
    this.#url = url;
    this.#agent = agentFor(url, {}, proxyFor(url, proxyFromEnvironment(process.env)));
    this.#warn = warn;
  }

  /** Returns at once. While the receiver is away, the oldest messages give way. */
  post(message: Message): void {
    this.#undelivered++;
    if (this.#waiting.push(message) > mostWaiting) this.#waiting.shift();
    this.#posting ??= this.#postAll();
  }

  async close(): Promise<void> {
    await Promise.race([this.#posting, sleep(lingerMs)]);
    if (this.#undelivered === 0) return;
    const why = this.#posting ? (this.#lastFault ?? `no answer within ${lingerMs / 1000} s`) : this.#lastFault;
    this.#warn(`${count(this.#undelivered, "notification was", "notifications were")} not delivered (${why}).`);
  }

  async #postAll(): Promise<void> {
    for (let message = this.#waiting.shift(); message; message = this.#waiting.shift()) {
      const fault = await this.#faultIn(JSON.stringify(message));
      if (!fault) this.#undelivered--;
      else if (fault !== this.#lastFault) this.#warn(`The --notify receiver failed (${fault}). Check it and its URL.`);
      this.#lastFault = fault ?? this.#lastFault;
    }
    this.#posting = undefined;
  }

  /** An error's message names the host, and a reply may quote the path, so only their codes are used. */
  async #faultIn(body: string): Promise<string | undefined> {
    const headers = { "content-type": "application/json", "user-agent": "upgrade-preflight" };
    const options = { method: "POST", agent: this.#agent, headers, body, timeoutMs, alias: "the --notify receiver" };
    try {
      const { status } = await withRetries(() => send(this.#url, options, async (reply) => void reply.resume()));
      return status < 300 ? undefined : `HTTP ${status}`;
    } catch (error) {
      return error instanceof DeadlineError ? error.message : codeOf(error) || "no connection";
    }
  }
}
