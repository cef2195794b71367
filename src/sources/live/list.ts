import * as z from "zod";
import { describeMismatch, list, struct, text } from "../../cluster/fields.ts";
import type { KubeObject } from "../../cluster/meta.ts";
import { apiPath, type Resource } from "../../cluster/resource.ts";
import { type ApiClient, hasStatus } from "./api-client.ts";

const pageSize = 500;
const maxRestarts = 2;

/** Cuts a reply to the fields that are kept. */
export function project<T>(schema: z.ZodType<T>, body: unknown): T {
  const result = schema.safeParse(body);
  if (!result.success) throw new Error(`unexpected reply (${describeMismatch(result.error)})`);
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

async function listPages<T extends KubeObject>(
  client: ApiClient,
  resource: Resource<T>,
  namespace?: string,
): Promise<Listing<T>> {
  const pageSchema = z.object({
    kind: z.literal(`${resource.kind}List`),
    metadata: struct({ continue: text, resourceVersion: text }),
    items: list(resource.schema),
  });
  const query = new URLSearchParams({
    limit: String(pageSize),
    ...selectorsOf(resource),
  });
  const items: T[] = [];
  for (;;) {
    const page = project(pageSchema, await client.get(`${apiPath(resource, namespace)}?${query}`));
    for (const item of page.items) items.push(item);
    if (!page.metadata.continue) return { items, resourceVersion: page.metadata.resourceVersion };
    if (page.metadata.continue === query.get("continue")) throw new Error("the server keeps sending the same page");
    query.set("continue", page.metadata.continue);
  }
}
