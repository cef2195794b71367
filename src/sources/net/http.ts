import http, { type Agent, type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import https from "node:https";
import type { Readable } from "node:stream";
import { promisify } from "node:util";
import { createGunzip, gunzip } from "node:zlib";
import { codeOf } from "../../util/errors.ts";
import { traced } from "./trace.ts";

export interface GetOptions {
  agent: Agent;
  headers: Record<string, string | string[]>;
  /** For the whole exchange, body included. */
  timeoutMs: number;
}

export interface Reply<Body = Buffer> {
  status: number;
  headers: IncomingHttpHeaders;
  body: Body;
}

export type Consumer<Body> = (body: Readable, status: number) => Promise<Body>;

export class DeadlineError extends Error {
  constructor(timeoutMs: number) {
    super(`no answer within ${timeoutMs / 1000} s`);
  }
}

export class TooLargeError extends Error {}

const tooLarge = (maxBytes: number): Error => new TooLargeError(`the reply is larger than ${maxBytes} bytes`);

export function get<Body>(url: URL, options: GetOptions, consume: Consumer<Body>): Promise<Reply<Body>> {
  return send(url, { ...options, method: "GET" }, consume);
}

/** For large replies. A compressed one is unpacked in one step into one buffer, where a stream would take two. */
export async function getWhole(url: URL, options: GetOptions, maxBytes: number): Promise<Reply> {
  const reply = await send(url, { ...options, asSent: true }, (body) => readAll(body, maxBytes));
  if (reply.headers["content-encoding"] !== "gzip") return reply;
  // Gzip ends with the length of its content. That is only a hint, and one byte more shows zlib that it is done.
  const stated = reply.body.length < 4 ? 0 : reply.body.readUInt32LE(reply.body.length - 4);
  const chunkSize = Math.min(Math.max(stated + 1, 1024), 32e6);
  try {
    return { ...reply, body: await promisify(gunzip)(reply.body, { chunkSize, maxOutputLength: maxBytes }) };
  } catch (error) {
    throw codeOf(error) === "ERR_BUFFER_TOO_LARGE" ? tooLarge(maxBytes) : error;
  }
}

/** One request. `consume` must be done with the body by the deadline; a body that breaks off makes it fail. */
export function send<Body>(
  url: URL,
  options: GetOptions & { method?: string; body?: string; alias?: string; asSent?: true },
  consume: Consumer<Body>,
): Promise<Reply<Body>> {
  const { agent, headers, method = "GET", timeoutMs } = options;
  let timer: NodeJS.Timeout | undefined;
  const exchange = new Promise<Reply<Body>>((resolve, reject) => {
    const request = (url.protocol === "https:" ? https : http).request(url, { agent, headers, method });
    const fail = (error: unknown): void => {
      reject(error);
      request.destroy();
    };
    timer = setTimeout(() => fail(new DeadlineError(timeoutMs)), timeoutMs);
    request.on("error", fail).on("response", (response) => {
      const status = response.statusCode ?? 0;
      response.on("error", fail);
      consume(method === "HEAD" || options.asSent ? response : decoded(response), status).then((body) => {
        resolve({ status, headers: response.headers, body });
        if (!response.complete) request.destroy();
      }, fail);
    });
    request.end(options.body);
  });
  return traced(method, url, exchange, options.alias).finally(() => clearTimeout(timer));
}

function decoded(response: IncomingMessage): Readable {
  if (response.headers["content-encoding"] !== "gzip") return response;
  // Each chunk is a trip to the thread pool and back, and the default is 16 KB.
  return response.pipe(createGunzip({ chunkSize: 256 * 1024 }));
}

/** The `buffer` of node:stream/consumers has no limit. */
export async function readAll(body: Readable, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of body) {
    length += chunk.length;
    if (length > maxBytes) throw tooLarge(maxBytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, length);
}
