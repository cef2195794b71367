import pLimit from "p-limit";
import * as z from "zod";
import { struct, text } from "../../cluster/fields.ts";
import { parseJson } from "../../util/json.ts";
import { excerpt } from "../../util/wording.ts";
import { discard } from "../memory.ts";
import { getWhole, type Reply } from "../net/http.ts";
import { withRetries } from "../net/retry.ts";
import type { Connection } from "./connection.ts";
import { Envelope, protobufType } from "./protobuf/envelope.ts";
import { withoutPodDetails } from "./stats-text.ts";

const maxReplyBytes = 500e6;

export const metadataListKind = "PartialObjectMetadataList";

type Lane = "api" | "kubelet";

const statusBody = z.object({ kind: z.literal("Status"), message: text, details: struct({ name: text }) });

/** A proxy that refuses a request may quote it. */
const quotedToken = /(?<=\b(Bearer|Basic) )[\w.~+/=-]{12,}|sha256~[\w-]{20,}|eyJ[\w-]+\.[\w.-]+/g;

/** A reply other than 200. */
export class ApiError extends Error {
  readonly status: number;
  /** The object that the API server's own Status names. A load balancer's error page names none. */
  readonly objectName: string;

  constructor({ status, body }: Reply<unknown>) {
    const own = statusBody.safeParse(body instanceof Envelope ? body.asStatus() : body).data;
    super(own?.message ? `HTTP ${status}: ${excerpt(own.message.replace(quotedToken, "…"))}` : `HTTP ${status}`);
    this.status = status;
    this.objectName = own?.details.name ?? "";
  }
}

export function hasStatus(error: unknown, status: number): error is ApiError {
  return error instanceof ApiError && error.status === status;
}

/** A whole reply whose objects are not of the shape that is read. Asking again would give the same. */
export class ShapeError extends Error {}

/**
 * Whether a read failed for want of the server's considered answer. Discovery has already accepted the credentials, so a
 * 401 is an authenticator that is away, or a token that has just expired.
 */
export function isTransient(error: unknown): boolean {
  if (error instanceof ApiError) return error.status >= 500 || [401, 408, 410, 429].includes(error.status);
  return !(error instanceof ShapeError);
}

/** Reads from the API server. It has no way to write. */
export class ApiClient {
  readonly server: string;
  readonly #connection: Connection;
  readonly #timeoutMs: number;
  // Apart, so that dead kubelets cannot hold up the lists.
  readonly #lanes = { api: pLimit(16), kubelet: pLimit(16) };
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

  get(path: string): Promise<unknown> {
    return this.#read(path, "api", "application/json");
  }

  getFromKubelet(path: string): Promise<unknown> {
    return this.#read(path, "kubelet", "application/json");
  }

  /** An `Envelope`, or JSON from a server that has no protobuf. */
  getProtobuf(path: string): Promise<unknown> {
    return this.#read(path, "api", `${protobufType}, application/json`);
  }

  /** With no other type accepted, a server that cannot cut its objects down refuses to send them. */
  listMetadata(path: string): Promise<unknown> {
    return this.#read(path, "api", `application/json;as=${metadataListKind};g=meta.k8s.io;v=v1`);
  }

  async #read(path: string, lane: Lane, accept: string): Promise<unknown> {
    const ask = (): Promise<Reply<unknown>> => withRetries(() => this.#lanes[lane](() => this.#attempt(path, accept)));
    let reply = await ask();
    // Only a continue token can be gone for good, and then its list starts again.
    if (reply.status === 410 && !path.includes("continue=")) reply = await ask();
    if (reply.status !== 200) throw new ApiError(reply);
    return reply.body;
  }

  async #attempt(path: string, accept: string): Promise<Reply<unknown>> {
    const { agent, headers } = this.#connection;
    const options = { agent, headers: { ...headers, accept }, timeoutMs: this.#timeoutMs };
    const reply = await getWhole(new URL(this.server + path), options, maxReplyBytes);
    const isProtobuf = reply.headers["content-type"]?.startsWith(protobufType);
    const text = path.endsWith("/stats/summary") ? withoutPodDetails(reply.body) : reply.body;
    const body = isProtobuf ? new Envelope(reply.body) : parseJson(text);
    if (!isProtobuf) discard(reply.body);
    if (reply.status === 200 && body === undefined)
      throw new Error("the reply is not JSON; a proxy or load balancer may have answered");
    // Discovery is small, so its Date header is as good as the time of arrival.
    if (path === "/apis") this.#clockOffsetMs = Date.parse(reply.headers.date ?? "") - Date.now() || 0;
    return { ...reply, body };
  }
}
