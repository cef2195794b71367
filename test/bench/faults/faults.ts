// The ways in which one request can go wrong. Each works before the API server and before a registry alike.
import type { IncomingMessage, ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { type Intercept, refuse } from "../../lab/registry-front.ts";

const isForRegistry = ({ url }: IncomingMessage) => url?.startsWith("/v2/");

/** Error pages like to quote the request, credentials and all. */
const echo = ({ headers }: IncomingMessage) => `Authorization: ${headers.authorization}`;

const bare =
  (status: number): Intercept =>
  (_, response) =>
    response.writeHead(status, status === 429 ? { "retry-after": "1" } : {}).end();

const page =
  (status: number): Intercept =>
  (request, response) =>
    response.writeHead(status, { "content-type": "text/html" }).end(`<html>Sorry.<pre>${echo(request)}</pre></html>`);

/** In the format of the server that was asked. */
const worded =
  (status: number, code: string): Intercept =>
  (request, response) => {
    const message = `${code} for ${echo(request)}`;
    if (isForRegistry(request)) return refuse(response, status, code, message);
    response
      .writeHead(status, { "content-type": "application/json" })
      .end(JSON.stringify({ kind: "Status", apiVersion: "v1", status: "Failure", message, code: status }));
  };

/** Changes the real reply's body. */
function tampering(send: (body: Buffer, reply: IncomingMessage, response: ServerResponse) => void): Intercept {
  return (_, response, forward) =>
    forward((reply) =>
      buffer(reply).then(
        (body) => send(body, reply, response),
        () => response.destroy(),
      ),
    );
}

function halfSent(then: (response: ServerResponse) => void): Intercept {
  return tampering((body, { statusCode = 502, headers }, response) => {
    if (body.length === 0) return then(response);
    response.writeHead(statusCode, headers).write(body.subarray(0, body.length >> 1), () => then(response));
  });
}

/** One of these, once, must not change the answer. */
export const passingFaults: Record<string, Intercept> = {
  "410": bare(410),
  "410 worded": worded(410, "Expired"),
  "429": bare(429),
  "500 worded": worded(500, "UNKNOWN"),
  "502 page": page(502),
  "503": bare(503),
  "504": bare(504),
  reset: ({ socket }) => socket.destroy(),
  stall: () => {},
  "stall in the body": halfSent(() => {}),
  cut: halfSent((response) => response.destroy()),
  // A proxy that loses its upstream may end the reply as if it were whole.
  "cut cleanly": tampering((body, { statusCode = 502, headers }, response) => {
    const { "content-length": _, ...others } = headers;
    response.writeHead(statusCode, others).end(body.subarray(0, body.length >> 1));
  }),
};

/** From a registry these are evidence, when they are heard twice. */
export const wordedRefusals: Record<string, Intercept> = {
  "401 worded": worded(401, "UNAUTHORIZED"),
  "403 worded": worded(403, "DENIED"),
  "404 worded": worded(404, "MANIFEST_UNKNOWN"),
};

export const faults: Record<string, Intercept> = {
  ...passingFaults,
  ...wordedRefusals,
  "401": bare(401),
  "403 page": page(403),
  "404": bare(404),
  "404 page": page(404),
  "200 page": page(200),
  "200 empty": bare(200),
  "200 other JSON": (_, response) => response.writeHead(200, { "content-type": "application/json" }).end("{}"),
};

/** As a load balancer whose clock is wrong. */
export function dated(skewMs: number): Intercept {
  return (_, response, forward) =>
    forward((reply) => {
      const date = new Date(Date.now() + skewMs).toUTCString();
      response.writeHead(reply.statusCode ?? 502, { ...reply.headers, date }).flushHeaders();
      reply.pipe(response);
    });
}

/** Discovery as it is while a group's server is away. */
export function without(group: string): Intercept {
  return tampering((body, _, response) => {
    const discovery = JSON.parse(body.toString());
    discovery.groups = discovery.groups.filter(({ name }) => name !== group);
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(discovery));
  });
}
