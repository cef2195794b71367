// One reply of an update service, from the wire or from a file.
import type { Readable } from "node:stream";
import { checked } from "../../cluster/fields.ts";
import { type GraphReply, graphReply } from "../../platform/release/graph/graph.ts";
import { UserError } from "../../util/errors.ts";
import { parseJson } from "../../util/json.ts";
import { excerpt } from "../../util/wording.ts";
import { readAll, TooLargeError } from "../net/http.ts";
import { decodeText } from "../text-file.ts";

/** A channel of a hundred releases takes about 0.2 MB. */
const maxReplyBytes = 50e6;

/** Undefined if it is too large. That is no error yet, as it would be fetched again. */
export function readReply(body: Readable): Promise<Buffer | undefined> {
  return readAll(body, maxReplyBytes).catch((error) => {
    if (error instanceof TooLargeError) return undefined;
    throw error;
  });
}

/** `origin` starts the error's sentence, and `remedy` follows it. */
export function parseReply(bytes: Buffer | undefined, origin: string, remedy: string): GraphReply {
  const refuse = (fault: string): UserError => new UserError(`${origin} is no update graph: ${fault}. ${remedy}`);
  if (!bytes) throw refuse(`it is larger than ${maxReplyBytes / 1e6} MB`);
  const text = decodeText(bytes);
  const value = parseJson(text);
  if (value === undefined) throw refuse(text.trim() ? "it is not JSON, or is cut off" : "it is empty");
  const result = checked(graphReply, value);
  if ("data" in result) return result.data;
  const complaint = complaintIn(value);
  throw refuse(complaint ? `it is the service's error (${complaint})` : result.mismatch);
}

/** Such as `missing_params: channel`. */
export function complaintIn(reply: unknown): string | undefined {
  const isError = reply instanceof Object && "kind" in reply && "value" in reply;
  return isError ? excerpt(`${reply.kind}: ${reply.value}`, 120) : undefined;
}
