import type { IncomingMessage } from "node:http";
import { Agent, get } from "node:https";
import { send } from "./http.ts";

export interface ApiReply<T = unknown> {
  status: number;
  /** Parsed when it is JSON. */
  body: T;
}

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const hasStatus = (error: unknown, status: number) => error instanceof ApiError && error.status === status;

/** The tests' own client. The product's client is under test, so the lab does not lean on it. */
export class Api {
  private readonly agent: Agent;

  constructor(private readonly connection: { server: string; ca: string; token: string; socketPath?: string }) {
    this.agent = new Agent({ ca: connection.ca, keepAlive: true, maxSockets: 16 });
  }

  /** Gives any status. A PATCH is a JSON patch when the body is an array, and a merge patch otherwise. */
  async request<T = unknown>(method: string, path: string, body?: unknown): Promise<ApiReply<T>> {
    const { server, token, socketPath } = this.connection;
    const patchType = Array.isArray(body) ? "application/json-patch+json" : "application/merge-patch+json";
    const headers = {
      authorization: `Bearer ${token}`,
      "content-type": method === "PATCH" ? patchType : "application/json",
      "user-agent": "lab",
    };
    const payload = body === undefined ? undefined : JSON.stringify(body);
    const reply = await send(server + path, { method, headers, socketPath, agent: this.agent }, payload);
    const isJson = reply.headers["content-type"]?.includes("json");
    return { status: reply.status, body: isJson ? JSON.parse(reply.text) : reply.text };
  }

  /** Gives the body of a success, and throws on anything else. */
  async call<T = unknown>(method: string, path: string, body?: unknown): Promise<T> {
    const reply = await this.request<T>(method, path, body);
    if (reply.status < 300) return reply.body;
    const reason = (reply.body as { message?: string }).message ?? reply.body;
    throw new ApiError(reply.status, `${method} ${path}: ${reply.status} ${reason}`);
  }

  /** The events of a watch, until the server ends it. It has a connection of its own, so it holds up no request. */
  async *watch<T>(path: string, signal: AbortSignal): AsyncGenerator<{ type: string; object: T }> {
    const { server, ca, token, socketPath } = this.connection;
    const options = { ca, socketPath, signal, agent: false, headers: { authorization: `Bearer ${token}` } };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      get(server + path, options, resolve).on("error", reject);
    });
    if (response.statusCode !== 200) {
      response.destroy();
      throw new ApiError(response.statusCode ?? 0, `WATCH ${path}: ${response.statusCode}`);
    }
    let rest = "";
    for await (const chunk of response.setEncoding("utf8")) {
      const lines = (rest + chunk).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) yield JSON.parse(line);
    }
  }

  close(): void {
    this.agent.destroy();
  }
}
