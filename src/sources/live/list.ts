import { setImmediate as nextTurn } from "node:timers/promises";
import * as z from "zod";
import { describeMismatch, list, struct, text } from "../../cluster/fields.ts";
import type { KubeObject } from "../../cluster/meta.ts";
import { apiPath, type Resource } from "../../cluster/resource.ts";
import { discard } from "../memory.ts";
import { type ApiClient, hasStatus, metadataListKind, ShapeError } from "./api-client.ts";
import { itemsDecoder } from "./protobuf/decoder.ts";
import { Envelope, fieldsIn, malformed, textIn } from "./protobuf/envelope.ts";

const pageSize = 500;
const maxRestarts = 2;

/** Cuts a reply to the fields that are kept. */
export function project<T>(schema: z.ZodType<T>, body: unknown): T {
  const result = schema.safeParse(body);
  if (!result.success) throw new ShapeError(`unexpected reply (${describeMismatch(result.error)})`);
  return result.data;
}

export interface Listing<T> {
  items: T[];
  /** Where a watch would go on from. */
  resourceVersion: string;
}

export function selectorsOf({ fieldSelector, labelSelector }: Resource): Record<string, string> {
  return { ...(fieldSelector && { fieldSelector }), ...(labelSelector && { labelSelector }) };
}

/** Every object, or an error: never a part. */
export async function listAll<T extends KubeObject>(
  client: ApiClient,
  resource: Resource<T>,
  namespace?: string,
): Promise<Listing<T>> {
  for (let restarts = 0; ; restarts++) {
    try {
      return await listPages(client, resource, namespace);
    } catch (error) {
      // The continue token has expired. Going on with the one that the error offers could skip objects.
      if (!hasStatus(error, 410) || restarts === maxRestarts) throw error;
    }
  }
}

/** For a kind without namespaces. The objects that are not wanted keep only their metadata. */
export async function listSomeWhole<T extends KubeObject>(
  client: ApiClient,
  resource: Resource<T>,
  isWanted: (object: KubeObject) => boolean,
): Promise<T[]> {
  async function whole({ metadata: { name } }: T): Promise<T[]> {
    try {
      return [project(resource.schema, await client.get(apiPath({ ...resource, name: encodeURIComponent(name) })))];
    } catch (error) {
      // It was deleted in between.
      if (hasStatus(error, 404) && error.objectName === name) return [];
      throw error;
    }
  }
  const { items } = await listAll(client, { ...resource, metadataOnly: true });
  return (await Promise.all(items.map((item) => (isWanted(item) ? whole(item) : [item])))).flat();
}

async function listPages<T extends KubeObject>(
  client: ApiClient,
  resource: Resource<T>,
  namespace?: string,
): Promise<Listing<T>> {
  const decode = itemsDecoder(resource);
  const query = new URLSearchParams({ limit: String(pageSize), ...selectorsOf(resource) });
  async function fetchPage(): Promise<Page<T>> {
    const path = `${apiPath(resource, namespace)}?${query}`;
    if (resource.metadataOnly) return jsonPage(resource, await client.listMetadata(path));
    const body = await (decode ? client.getProtobuf(path) : client.get(path));
    return decode && body instanceof Envelope ? protobufPage(resource, body, decode) : jsonPage(resource, body);
  }

  const items: T[] = [];
  for (let coming = fetchPage(); ; ) {
    const page = await coming;
    if (page.continue) {
      if (page.continue === query.get("continue")) throw new Error("the server keeps sending the same page");
      query.set("continue", page.continue);
      // The server prepares the next page while this one is decoded. Its failure is met when it is awaited.
      coming = fetchPage();
      coming.catch(() => {});
      await nextTurn();
    }
    for (const item of page.items()) items.push(item);
    if (!page.continue) return { items, resourceVersion: page.resourceVersion };
  }
}

interface Page<T> {
  continue: string;
  resourceVersion: string;
  /** To be called once. */
  items(): T[];
}

const jsonList = z.object({ kind: text, metadata: struct({ continue: text, resourceVersion: text }) });

function jsonPage<T extends KubeObject>(resource: Resource<T>, body: unknown): Page<T> {
  const { kind, metadata } = project(jsonList, body);
  requireListOf(resource, kind);
  return { ...metadata, items: () => project(z.object({ items: list(resource.schema) }), body).items };
}

function protobufPage<T>(resource: Resource, { kind, message }: Envelope, decode: (list: Buffer) => T[]): Page<T> {
  requireListOf(resource, kind);
  const [metadata] = fieldsIn(message, 1);
  if (!metadata) throw malformed();
  function items(): T[] {
    const decoded = decode(message);
    discard(message);
    return decoded;
  }
  return { resourceVersion: textIn(metadata, 2), continue: textIn(metadata, 3), items };
}

function requireListOf(resource: Resource, kind: string): void {
  const expected = resource.metadataOnly ? metadataListKind : `${resource.kind}List`;
  if (kind !== expected) throw new Error(`unexpected reply (kind: expected ${expected})`);
}
