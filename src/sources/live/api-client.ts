import pLimit from "p-limit";
import * as z from "zod";
import { struct, text } from "../../cluster/fields.ts";
import { parseJson } from "../../json.ts";
import { get, type Reply, readAll } from "../../net/http.ts";
import { withRetries } from "../../net/retry.ts";
import { excerpt } from "../../wording.ts";
import type { Connection } from "./connection.ts";

const maxReplyBytes = 500e6;

const statusBody = z.object({ kind: z.literal("Status"), message: text, details: struct({ name: text }) });

/** A reply other than 200. */
export class ApiError extends Error {
  readonly status: number;
  /** The object that the API server's own Status names. A load balancer's error page names none. */
  readonly objectName: string;

  constructor({ status, body }: Reply<unknown>) {
    const own = statusBody.safeParse(body).data;
    super(own?.message ? `HTTP ${status}: ${excerpt(own.message)}` : `HTTP ${status}`);
    this.status = status;
    this.objectName = own?.details.name ?? "";
  }
}

export function hasStatus(error: unknown, status: number): error is ApiError {
  return error instanceof ApiError && error.status === status;
}

/** Reads JSON from the API server. It has no way to write. */
export class ApiClient {
  readonly server: string;
  readonly #connection: Connection;
  readonly #timeoutMs: number;
  // Apart, so that dead kubelets cannot hold up the lists.
  readonly #lanes = { api: pLimit(8), kubelet: pLimit(16) };
  #clockOffsetMs = 0;

  constructor(connection: Connection, timeoutMs: number) {
    this.server = connection.server;
    this.#connection = connection;
    this.#timeoutMs = timeoutMs;
  }

  /** By the cluster's clock, which wrote the timestamps that ages count from. */
  now(): number {
    return Date.now() + this.#clockOffsetMs;
  }

  async get(path: string, lane: "api" | "kubelet" = "api"): Promise<unknown> {
    const reply = await withRetries(() => this.#lanes[lane](() => this.#attempt(path)));
    if (reply.status !== 200) throw new ApiError(reply);
    return reply.body;
  }

  async #attempt(path: string): Promise<Reply<unknown>> {
    const options = { ...this.#connection, timeoutMs: this.#timeoutMs };
    const reply = await get(new URL(this.server + path), options, (body) => readAll(body, maxReplyBytes));
    const body = parseJson(reply.body);
    if (reply.status === 200 && body === undefined)
      throw new Error("the reply is not JSON; a proxy or load balancer may have answered");
    // Discovery is small, so its Date header is as good as the time of arrival.
    if (path === "/apis") this.#clockOffsetMs = Date.parse(reply.headers.date ?? "") - Date.now() || 0;
    return { ...reply, body };
  }
}
