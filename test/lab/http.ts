import { request as httpRequest, type IncomingHttpHeaders, type IncomingMessage } from "node:http";
import { request as httpsRequest, type RequestOptions } from "node:https";
import { text } from "node:stream/consumers";

export interface HttpReply {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

/** Node 20's `fetch` takes neither a private CA nor a Unix socket. */
export async function send(url: string, options: RequestOptions = {}, body?: string | Buffer): Promise<HttpReply> {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    // Without a length, Node sends the body of a DELETE unframed.
    const headers = { ...options.headers, "content-length": Buffer.byteLength(body ?? "") };
    const request = (url.startsWith("https:") ? httpsRequest : httpRequest)(url, { ...options, headers }, resolve);
    request.setTimeout(60_000, () => request.destroy(new Error(`${url} did not answer`)));
    request.on("error", reject).end(body);
  });
  return { status: response.statusCode ?? 0, headers: response.headers, text: await text(response) };
}
